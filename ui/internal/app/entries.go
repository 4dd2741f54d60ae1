package app

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"driftline/catalog"
	"driftline/model"
)

// LoadEntries reads the named entries on every core, and returns them in the
// same order. If ctx is cancelled first, it returns none.
func LoadEntries(ctx context.Context, cat *catalog.Catalog, names []string) []model.Entry {
	entries := make([]model.Entry, len(names))
	var loading errgroup.Group
	loading.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		loading.Go(func() error {
			if ctx.Err() == nil {
				entries[i] = cat.Entry(name)
			}
			return ctx.Err()
		})
	}
	if loading.Wait() != nil {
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
