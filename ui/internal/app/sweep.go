package app

import (
	"context"
	"time"

	"driftline/model"
)

// A SourceRef points at one recording in a list of entries.
type SourceRef struct{ Entry, Recording int }

// Judged is the verdict on one recording.
type Judged struct {
	SourceRef
	model.Judgement
}

// Sweep judges every recording of entries, earlier ones first, and streams the
// verdicts as they come. The channel has room for all of them and closes when
// the sweep ends. After ctx is cancelled, the rest get no verdict.
func (a *App) Sweep(ctx context.Context, entries []model.Entry) <-chan Judged {
	total := 0
	for _, entry := range entries {
		total += len(entry.Recordings)
	}
	verdicts := make(chan Judged, total)
	go func() {
		defer close(verdicts)
		refs, reqs := make([]SourceRef, 0, total), make([]model.Request, 0, total)
		for e, entry := range entries {
			for r, recording := range entry.Recordings {
				if recording.Fault != nil {
					verdicts <- Judged{
						SourceRef{e, r},
						recording.Judge(model.Observation{Fault: recording.Fault, At: time.Now()}),
					}
					continue
				}
				refs = append(refs, SourceRef{e, r})
				reqs = append(reqs, recording.Request)
			}
		}
		for result := range a.prober.Sweep(ctx, reqs) {
			ref := refs[result.Index]
			verdicts <- Judged{ref, entries[ref.Entry].Recordings[ref.Recording].Judge(result.Observation)}
		}
	}()
	return verdicts
}
