package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"driftline/catalog"
	"driftline/model"
)

// AcceptDrift returns the edit that records some sources of an own entry as they are now, and leaves its
// others alone. A source that has gone is taken out, and the entry itself if that was its last.
func (a *App) AcceptDrift(ctx context.Context, dir, name string, sources []model.Request) (catalog.Edit, error) {
	draft, err := catalog.OpenDraft(dir, name)
	if err != nil {
		return nil, err
	}
	positions, err := a.positionsOf(ctx, draft, sources)
	if err != nil {
		return nil, err
	}
	recordings := draft.Recordings()
	schemas := map[int]model.Schema{}
	for i, recording := range recordings {
		schemas[i] = recording.Schema
	}
	var wanted model.Entry
	for _, i := range positions {
		recordings[i].Declarations = nil // what this user can read is what is kept
		wanted.Recordings = append(wanted.Recordings, recordings[i])
	}
	checked, err := a.CheckEntries(ctx, []model.Entry{wanted}, nil)
	if err != nil {
		return nil, err
	}
	for nth, i := range positions {
		switch live := checked[0].Judgements[nth].Live; {
		case live.Fault == nil:
			schemas[i] = live.Schema
			draft.Declare(i, live.Declarations)
		case live.Fault.Verdict == model.TableMissing:
			delete(schemas, i)
		default:
			return nil, fmt.Errorf("%s could not be read: %w", recordings[i].Request.Source, live.Fault)
		}
	}
	return draft.Edit(schemas)
}

// positionsOf finds sources in a draft. A list of tables brings in those that are new, as record --update does.
func (a *App) positionsOf(ctx context.Context, draft *catalog.Draft, sources []model.Request) (found []int, _ error) {
	known, positionOf := draft.Recordings(), map[string]int{}
	for i, recording := range known {
		positionOf[recording.Request.Key()] = i
	}
	for _, source := range sources {
		i, ok := positionOf[source.Key()]
		if !ok {
			return nil, fmt.Errorf("%s no longer has %s; check it again", draft.Path(), source.Source)
		}
		found = append(found, i)
		if known[i].Kind != model.TableList {
			continue
		}
		tables, _, err := a.expand(ctx, draft.TableList(i))
		if err == nil {
			_, err = draft.Include(tables)
		}
		if err != nil {
			return nil, err
		}
	}
	for added := range len(draft.Recordings()) - len(known) {
		found = append(found, len(known)+added)
	}
	if slices.ContainsFunc(known, func(r model.Recording) bool { return r.Request.Constraints }) {
		draft.KeepConstraints()
	}
	return found, nil
}

// AcceptDBTDrift returns the edit that pins some sources of a dbt project as they are now.
func (a *App) AcceptDBTDrift(
	ctx context.Context, project catalog.Project, path string, names ...string,
) (catalog.Edit, error) {
	d, checked, err := a.readDBT(ctx, project, path, names)
	if err != nil {
		return nil, err
	}
	schemas := map[string]model.Schema{}
	for _, entry := range checked {
		schemas[entry.ID] = entry.Judgements[0].Live.Schema
	}
	return d.PinEdit(schemas)
}

// A DBTAdoption is what would make a dbt table's YAML say what is live.
type DBTAdoption struct {
	// Edit does what is safe to do in place, and Left says what it does not.
	Edit catalog.Edit
	Left []string
	// YAML declares every live column.
	YAML string
}

// AdoptDBT reads one table of a dbt project. It writes nothing.
func (a *App) AdoptDBT(ctx context.Context, project catalog.Project, path, name string) (DBTAdoption, error) {
	var adoption DBTAdoption
	d, checked, err := a.readDBT(ctx, project, path, []string{name})
	if err == nil {
		adoption.YAML, err = d.Declare(checked)
	}
	if err == nil {
		adoption.Edit, adoption.Left, err = d.AdoptionEdit(checked[0])
	}
	return adoption, err
}

// readDBT probes some entries of a dbt project. It is an error if one cannot be read.
func (a *App) readDBT(
	ctx context.Context, project catalog.Project, path string, names []string,
) (*catalog.DBTProject, []model.CheckedEntry, error) {
	d, err := project.OpenDBT(path)
	if err != nil {
		return nil, nil, err
	}
	checked, err := a.CheckEntries(ctx, LoadEntries(ctx, d.Catalog(), names), nil)
	for _, entry := range checked {
		if entry.Fault != nil {
			return nil, nil, errors.New(entry.Fault.Message)
		}
		if fault := entry.Judgements[0].Live.Fault; fault != nil {
			return nil, nil, fmt.Errorf("%s could not be read: %w", entry.Name, fault)
		}
	}
	return d, checked, err
}
