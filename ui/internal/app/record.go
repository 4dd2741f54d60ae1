package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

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
	// Constraints also keeps those of each table, and NewTables the list of tables under
	// each "#*". An entry that keeps either goes on doing so.
	Constraints, NewTables bool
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
	Before model.Recording
	After  model.Schema
	// Declarations are those kept now.
	Declarations   model.Declarations
	Added, Removed bool
}

// Changed reports whether the source's recording is not what it was.
func (s RecordedSource) Changed() bool {
	return s.Added || s.Removed || !s.Before.Schema.Equal(s.After) ||
		!slices.Equal(s.Before.Declarations, s.Declarations) || (s.Before.Declarations == nil) != (s.Declarations == nil)
}

// Record writes the live schemas of an entry's sources. If one cannot be read, it writes nothing.
func (a *App) Record(ctx context.Context, req RecordRequest) (Recorded, error) {
	read, err := a.readForRecording(ctx, req)
	if err == nil {
		err = probe.CheckOutput(ctx, read.Path)
	}
	if err != nil {
		return Recorded{}, err
	}
	return read.Recorded, read.draft.Save(read.schemas)
}

// RecordEdit returns what [App.Record] would write.
func (a *App) RecordEdit(ctx context.Context, req RecordRequest) (catalog.Edit, error) {
	read, err := a.readForRecording(ctx, req)
	if err != nil {
		return nil, err
	}
	return read.draft.Edit(read.schemas)
}

// An unsaved entry has the live schemas of its sources, by their positions in the draft.
type unsaved struct {
	Recorded
	draft   *catalog.Draft
	schemas map[int]model.Schema
}

func (a *App) readForRecording(ctx context.Context, req RecordRequest) (unsaved, error) {
	draft, err := catalog.OpenDraft(req.Project, req.Name)
	switch {
	case err != nil:
		return unsaved{}, err
	case draft.Exists() && !req.Update:
		return unsaved{}, fmt.Errorf("%s exists; add --update to record it again, or choose another name",
			draft.Path())
	case !draft.Exists() && len(req.Sources) == 0:
		return unsaved{}, fmt.Errorf("%s does not exist; name its sources to record it", draft.Path())
	}
	result := Recorded{Name: req.Name, Path: draft.Path(), Created: !draft.Exists()}
	named, skipped, err := a.include(ctx, draft, req)
	if err != nil {
		return unsaved{}, err
	}
	asksConstraints := func(r model.Recording) bool { return r.Request.Constraints }
	if req.Constraints || slices.ContainsFunc(draft.Recordings(), asksConstraints) {
		draft.KeepConstraints()
	}
	if req.Constraints && !slices.ContainsFunc(draft.Recordings(), asksConstraints) {
		return unsaved{}, errors.New("--constraints needs a table of a database, since a file or a query declares none")
	}
	seen, err := a.observe(ctx, draft.Recordings(), named)
	if err != nil {
		return unsaved{}, fmt.Errorf("%s was not written, because %w", draft.Path(), err)
	}
	schemas := map[int]model.Schema{}
	for i, before := range draft.Recordings() {
		after, kept := seen[i]
		if kept {
			schemas[i] = after.Schema
			draft.Declare(i, after.Declarations)
		}
		result.Sources = append(result.Sources, RecordedSource{
			Before: before, After: after.Schema, Declarations: after.Declarations, Added: before.Line == 0, Removed: !kept,
		})
	}
	result.Skipped = skipped
	return unsaved{result, draft, schemas}, nil
}

// include adds a request's sources to a draft, and returns their positions. If it names
// none, that adds the new tables under each "#*" that the entry remembers, and returns none.
func (a *App) include(
	ctx context.Context, draft *catalog.Draft, req RecordRequest,
) (named []int, skipped []model.Table, err error) {
	var locators, sources []catalog.Locator
	remembers := req.NewTables
	for i, recording := range draft.Recordings() {
		remembers = remembers || recording.Kind == model.TableList
		if recording.Kind == model.TableList && recording.Fault == nil && len(req.Sources) == 0 {
			locators = append(locators, draft.TableList(i))
		}
	}
	for _, text := range req.Sources {
		locator, err := catalog.ParseLocator(text)
		if err != nil {
			return nil, nil, err
		}
		locators = append(locators, locator)
	}
	if req.NewTables && !slices.ContainsFunc(locators, catalog.Locator.AllTables) {
		return nil, nil, errors.New("--new-tables needs a source that ends in #* or #schema.*, " +
			"as in: driftline record --update --new-tables shop 'shop.sqlite#*'")
	}
	for _, locator := range locators {
		if !locator.AllTables() {
			sources = append(sources, locator)
			continue
		}
		tables, unreadable, err := a.expand(ctx, locator)
		if err != nil {
			return nil, nil, err
		}
		if remembers {
			sources = append(sources, locator)
		}
		sources, skipped = append(sources, tables...), append(skipped, unreadable...)
	}
	named, err = draft.Include(sources)
	if len(req.Sources) == 0 {
		named = nil
	}
	return named, skipped, err
}

// expand lists the tables under a "#*".
func (a *App) expand(
	ctx context.Context, locator catalog.Locator,
) (sources []catalog.Locator, skipped []model.Table, _ error) {
	database := locator.Source().Connection
	tables, err := a.prober.TablesIn(ctx, database, locator.Schema())
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", database, err)
	}
	for _, table := range tables {
		switch {
		case !locator.Covers(table):
		case table.Fault != nil:
			skipped = append(skipped, table)
		default:
			sources = append(sources, locator.Table(table.Name))
		}
	}
	if len(sources) > 0 {
		return sources, skipped, nil
	}
	for _, table := range tables {
		if _, schema, _ := table.Name.Parts(); schema != locator.Schema() && strings.EqualFold(schema, locator.Schema()) {
			return nil, nil, fmt.Errorf("%s has no readable table there; names match in their stored letter case, "+
				"so did you mean #%s.*?", database, model.TableName{schema})
		}
	}
	return nil, nil, fmt.Errorf("%s has no readable table there", database)
}

// observe reads the named recordings, or all if none is named. Only in the
// second case is a source that has gone accepted, by leaving it out.
func (a *App) observe(
	ctx context.Context, recordings []model.Recording, named []int,
) (map[int]model.Observation, error) {
	var positions []int
	var wanted model.Entry
	for i, recording := range recordings {
		if len(named) == 0 || slices.Contains(named, i) {
			recording.Declarations = nil // what this user can read is what is kept
			positions = append(positions, i)
			wanted.Recordings = append(wanted.Recordings, recording)
		}
	}
	checked, err := a.CheckEntries(ctx, []model.Entry{wanted}, nil)
	if err != nil {
		return nil, err
	}

	seen := map[int]model.Observation{}
	for i, judgement := range checked[0].Judgements {
		switch fault := judgement.Live.Fault; {
		case fault == nil:
			seen[positions[i]] = judgement.Live
		case fault.Verdict != model.TableMissing || len(named) > 0:
			return nil, fmt.Errorf("%s could not be read: %w", wanted.Recordings[i].Request.Source, fault)
		}
	}
	if len(seen) == 0 {
		return nil, errors.New("none of its sources is left; name new ones, or delete the file")
	}
	return seen, nil
}
