package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"

	"driftline/catalog"
	"driftline/model"
	"driftline/probe"
)

// ErrNoHistory is what an App without a history answers when asked for one.
var ErrNoHistory = errors.New("history is off")

// NewWithHistory is [New] for an App that logs every sweep, unless history is "".
func NewWithHistory(opts probe.Options, history catalog.History) *App {
	a := &App{history: history, historyFailure: new(atomic.Pointer[error])}
	if history != "" {
		opts.Witness = func(ctx context.Context, reqs []model.Request, seen []model.Observation) {
			if err := a.appendHistory(ctx, reqs, seen); err != nil && ctx.Err() == nil {
				a.historyFailure.Store(&err)
			}
		}
	}
	a.prober = probe.New(opts)
	return a
}

func (a *App) appendHistory(ctx context.Context, reqs []model.Request, seen []model.Observation) error {
	if err := probe.CheckOutput(ctx, string(a.history)); err != nil {
		return fmt.Errorf("cannot use the history, whose place $XDG_STATE_HOME sets: %w", err)
	}
	return a.history.Append(ctx, reqs, seen)
}

// HistoryFailure says why a sweep was not logged, if one was not. No verdict depends on it.
func (a *App) HistoryFailure() error {
	if err := a.historyFailure.Load(); err != nil {
		return *err
	}
	return nil
}

// Timelines returns what has been seen of the source of each recording of
// entries, in one query. A sweep is in it once its channel has closed.
func (a *App) Timelines(ctx context.Context, entries []model.Entry) (map[SourceRef]model.Timeline, error) {
	if a.history == "" {
		return nil, ErrNoHistory
	}
	var refs []SourceRef
	var reqs []model.Request
	for e, entry := range entries {
		for r, recording := range entry.Recordings {
			if recording.Fault == nil {
				refs = append(refs, SourceRef{e, r})
				reqs = append(reqs, recording.Request)
			}
		}
	}
	timelines, err := a.history.Timelines(ctx, reqs)
	if err != nil {
		return nil, err
	}
	byRef := make(map[SourceRef]model.Timeline, len(refs))
	for i, ref := range refs {
		byRef[ref] = timelines[i]
	}
	return byRef, nil
}

// keptPeriods bounds the history of one source in a report.
const keptPeriods = 20

// AddHistory gives each drifted source its timeline, so that a report can say
// since when. Without a usable history it adds none.
func (a *App) AddHistory(ctx context.Context, checked []model.CheckedEntry) {
	drifted := make([]model.Entry, len(checked))
	if !model.WorstVerdict(checked).Drifted() {
		return
	}
	for i, entry := range checked {
		if entry.Verdict().Drifted() {
			drifted[i] = entry.Entry
		}
	}
	timelines, _ := a.Timelines(ctx, drifted)
	for ref, timeline := range timelines {
		judgement := &checked[ref.Entry].Judgements[ref.Recording]
		if !judgement.Verdict.Drifted() {
			continue
		}
		// Drop the periods before the last equal one. Always keep the first changed one, which dates the drift.
		lastEqual, _ := timeline.Drift(checked[ref.Entry].Recordings[ref.Recording].Schema)
		for len(timeline) > keptPeriods && timeline[0].Last.Before(lastEqual) {
			timeline = timeline[1:]
		}
		if extra := len(timeline) - keptPeriods; extra > 0 {
			timeline = append(timeline[:2:2], timeline[2+extra:]...)
		}
		judgement.History = timeline
	}
}

// A SourceHistory is what has been seen of one source.
type SourceHistory struct {
	Entry    string       // that reads it, if it was found through one
	Recorded model.Schema // by that entry
	Source   string
	Timeline model.Timeline
}

// EntryHistories returns the history of each source of entries.
func (a *App) EntryHistories(ctx context.Context, entries []model.Entry) ([]SourceHistory, error) {
	timelines, err := a.Timelines(ctx, entries)
	var histories []SourceHistory
	for e, entry := range entries {
		for r, recording := range entry.Recordings {
			source := recording.Name
			if recording.Fault == nil {
				source = recording.Request.Source.String()
			}
			histories = append(histories, SourceHistory{
				entry.Name, recording.Schema, source, timelines[SourceRef{e, r}],
			})
		}
	}
	return histories, err
}

// SourceHistories returns the history of every logged source whose name ends
// with the table, file or path called name. Every source matches "".
func (a *App) SourceHistories(ctx context.Context, name string) ([]SourceHistory, error) {
	if a.history == "" {
		return nil, ErrNoHistory
	}
	names, timelines, err := a.history.Sources(ctx)
	absolute, _ := filepath.Abs(name)
	var histories []SourceHistory
	for i, source := range names {
		before, ends := strings.CutSuffix(source, name)
		if name == "" || source == absolute ||
			ends && (before == "" || strings.ContainsAny(before[len(before)-1:], `#./\`)) {
			histories = append(histories, SourceHistory{Source: source, Timeline: timelines[i]})
		}
	}
	return histories, err
}
