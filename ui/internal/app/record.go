package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"driftline/catalog"
	"driftline/model"
	"driftline/probe"
)

// A RecordRequest asks for an entry to be written.
type RecordRequest struct {
	Project, Name string
	// Sources are locators. Under Update, none means those that the entry has.
	Sources []string
	Update  bool
}

// Recorded says what recording did to an entry.
type Recorded struct {
	Name, Path string
	Created    bool
	Sources    []RecordedSource
	// Skipped has the tables under a "#*" whose columns could not be read.
	Skipped []model.Table
}

// A RecordedSource is one source of an entry, as it was and as it is now.
type RecordedSource struct {
	Before         model.Recording
	After          model.Schema
	Added, Removed bool
}

// Changed reports whether the source's recording is not what it was.
func (s RecordedSource) Changed() bool {
	return s.Added || s.Removed || !s.Before.Schema.Equal(s.After)
}

// Record writes the live schemas of an entry's sources. If one cannot be read, it writes nothing.
func (a *App) Record(ctx context.Context, req RecordRequest) (Recorded, error) {
	draft, err := catalog.OpenDraft(req.Project, req.Name)
	switch {
	case err != nil:
		return Recorded{}, err
	case draft.Exists() && !req.Update:
		return Recorded{}, fmt.Errorf("%s exists; add --update to record it again, or choose another name",
			draft.Path())
	case !draft.Exists() && len(req.Sources) == 0:
		return Recorded{}, fmt.Errorf("%s does not exist; name its sources to record it", draft.Path())
	}
	result := Recorded{Name: req.Name, Path: draft.Path(), Created: !draft.Exists()}
	sources, skipped, err := a.expand(ctx, req.Sources)
	if err != nil {
		return Recorded{}, err
	}
	named, err := draft.Include(sources)
	if err != nil {
		return Recorded{}, err
	}
	schemas, err := a.liveSchemas(ctx, draft.Recordings(), named)
	if err != nil {
		return Recorded{}, fmt.Errorf("%s was not written, because %w", draft.Path(), err)
	}
	for i, before := range draft.Recordings() {
		after, kept := schemas[i]
		result.Sources = append(result.Sources, RecordedSource{
			Before:  before,
			After:   after,
			Added:   before.Line == 0,
			Removed: !kept,
		})
	}
	result.Skipped = skipped
	if err := probe.CheckOutput(ctx, draft.Path()); err != nil {
		return Recorded{}, err
	}
	return result, draft.Save(schemas)
}

// expand parses locators, and replaces each "#*" with its tables.
func (a *App) expand(ctx context.Context, texts []string) (sources []catalog.Locator, skipped []model.Table, _ error) {
	for _, text := range texts {
		locator, err := catalog.ParseLocator(text)
		if err != nil {
			return nil, nil, err
		}
		if !locator.AllTables() {
			sources = append(sources, locator)
			continue
		}
		database := locator.Source().Connection
		tables, err := a.prober.Tables(ctx, database)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", database, err)
		}
		before := len(sources)
		for _, table := range tables {
			switch {
			case !locator.Covers(table):
			case table.Fault != nil:
				skipped = append(skipped, table)
			default:
				sources = append(sources, locator.Table(table.Name))
			}
		}
		if len(sources) == before {
			return nil, nil, fmt.Errorf("%s has no readable table there", database)
		}
	}
	return sources, skipped, nil
}

// liveSchemas reads the named recordings, or all if none is named. Only in the
// second case is a source that has gone accepted, by leaving it out.
func (a *App) liveSchemas(
	ctx context.Context, recordings []model.Recording, named []int,
) (map[int]model.Schema, error) {
	var positions []int
	var wanted model.Entry
	for i, recording := range recordings {
		if len(named) == 0 || slices.Contains(named, i) {
			positions = append(positions, i)
			wanted.Recordings = append(wanted.Recordings, recording)
		}
	}
	checked, err := a.CheckEntries(ctx, []model.Entry{wanted}, nil)
	if err != nil {
		return nil, err
	}

	schemas := map[int]model.Schema{}
	for i, judgement := range checked[0].Judgements {
		switch fault := judgement.Live.Fault; {
		case fault == nil:
			schemas[positions[i]] = judgement.Live.Schema
		case fault.Verdict != model.TableMissing || len(named) > 0:
			return nil, fmt.Errorf("%s could not be read: %w", wanted.Recordings[i].Request.Source, fault)
		}
	}
	if len(schemas) == 0 {
		return nil, errors.New("none of its sources is left; name new ones, or delete the file")
	}
	return schemas, nil
}
