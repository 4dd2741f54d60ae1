package app

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"driftline/catalog"
	"driftline/model"
)

// LoadEntries reads the named entries on every core, and returns them in the
// same order. If ctx is cancelled first, it returns none.
func LoadEntries(ctx context.Context, cat *catalog.Catalog, names []string) []model.Entry {
	entries := make([]model.Entry, len(names))
	var next atomic.Int64
	var loading sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(names)) {
		loading.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(names) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				entries[i] = cat.Entry(names[i])
			}
		})
	}
	loading.Wait()
	if ctx.Err() != nil {
		return nil
	}
	return entries
}

// CheckEntries sweeps entries and returns them judged. If progress is not nil,
// it sees them all whenever verdicts have arrived, before the wait for more.
func (a *App) CheckEntries(
	ctx context.Context, entries []model.Entry, progress func([]model.CheckedEntry),
) ([]model.CheckedEntry, error) {
	checked := make([]model.CheckedEntry, len(entries))
	for i, entry := range entries {
		checked[i] = entry.Unjudged()
	}
	if progress != nil {
		progress(checked)
	}
	verdicts := a.Sweep(ctx, entries)
	for judged := range verdicts {
		checked[judged.Entry].Judgements[judged.Recording] = judged.Judgement
		if progress != nil && len(verdicts) == 0 {
			progress(checked)
		}
	}
	return checked, ctx.Err()
}
