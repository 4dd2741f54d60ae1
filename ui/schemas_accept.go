package ui

import (
	"context"
	"path/filepath"
	"slices"

	"driftline/catalog"
	"driftline/model"
	"driftline/model/dbt"
	"driftline/themes"
	"driftline/ui/internal/board"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/screen"
)

// accept proposes to record what has drifted as it is now: all that is under the selected row of the list,
// or from another pane the one reading that it shows.
func (p *schemasPage) accept() {
	e, drifted := p.e, p.driftedSelection()
	acceptable := slices.DeleteFunc(slices.Clone(drifted), func(r *board.Reading) bool { return whyNotAccept(r) != "" })
	var notes []screen.Line
	for _, r := range drifted {
		if why := whyNotAccept(r); why != "" {
			notes = append(notes, screen.Text(themes.Unchecked, why))
		}
	}
	notes = slices.CompactFunc(notes, func(a, b screen.Line) bool { return a.String() == b.String() })
	switch {
	case !e.online():
	case len(acceptable) > 0:
		e.proposeAccepting(p.group.Name, acceptable, notes)
	case p.showsTree() && p.reading.Verdict != model.TableMissing:
		e.showDeclaration(p.group.Catalog, p.group.Name, notes...)
	case len(drifted) > 0:
		e.showProse("Accept", notes...)
	default:
		e.say(p.whyNothingToAccept())
	}
}

// whyNothingToAccept denies drift only where a check has shown that there is none.
func (p *schemasPage) whyNothingToAccept() string {
	if p.group == nil {
		return "nothing is selected"
	}
	standing := p.group.Standing
	if p.reading != nil && p.focus != nil && p.focus != &p.list {
		standing = p.reading.Standing()
	}
	switch {
	case standing.Failed():
		return "it could not be read, so there is nothing to accept; " + p.e.key(keys.Recheck) + " tries again"
	case standing == board.Unchecked:
		return "it was not checked, so there is nothing to accept"
	case standing == board.Pending:
		return "wait for its answer"
	}
	return "nothing has drifted here"
}

func (p *schemasPage) driftedSelection() []*board.Reading {
	if p.reading == nil {
		return nil
	}
	readings := []*board.Reading{p.reading}
	if p.focus == nil || p.focus == &p.list {
		readings = slices.Clone(p.group.Readings)
	}
	return slices.DeleteFunc(readings, func(r *board.Reading) bool { return !r.Verdict.Drifted() })
}

func isOwn(entry *board.Group) bool {
	folder, _ := filepath.Abs(filepath.Dir(entry.Checked.File))
	return !entry.DBT && filepath.Base(folder) == catalog.OwnFolder
}

// whyNotAccept says what to do instead, where driftline does not keep the recording. Otherwise it is "".
func whyNotAccept(r *board.Reading) string {
	name := plain.Name(r.Entry.Name)
	switch {
	case isOwn(r.Entry):
		return ""
	case !r.Entry.DBT:
		return name + " is in a xorq catalog, which driftline only reads. To accept its drift, run: xorq catalog -p " +
			shellWord(r.Entry.Catalog) + " rebase " + shellWord(r.Entry.Name)
	case r.Kind != string(dbt.Source):
		return "dbt records the columns of " + name + ". Once it is built as it should be, run: dbt docs generate"
	case r.Verdict == model.TableMissing:
		return "The table of " + name + " is gone. Take the source out of its YAML, and run: dbt parse"
	}
	return ""
}

func (e *explorer) proposeAccepting(subject string, readings []*board.Reading, notes []screen.Line) {
	type entryName struct{ catalog, name string }
	var entries []entryName
	var projects []string
	sources, pins := map[entryName][]model.Request{}, map[string][]string{}
	for _, r := range readings {
		entry := entryName{r.Entry.Catalog, r.Entry.Name}
		if r.Entry.DBT {
			projects, pins[entry.catalog] = append(projects, entry.catalog), append(pins[entry.catalog], entry.name)
		} else {
			entries, sources[entry] = append(entries, entry), append(sources[entry], r.Request)
		}
	}
	slices.Sort(projects)
	launched := e.opts
	e.propose("Accept", subject, func(ctx context.Context) (proposal, error) {
		p := proposal{notes: notes, done: "accepted the drift in " + plain.Name(subject)}
		for _, entry := range slices.Compact(entries) {
			edit, err := launched.App.AcceptDrift(ctx, entry.catalog, entry.name, sources[entry])
			if err != nil {
				return p, err
			}
			if edit[0].After == nil {
				p.notes = append(p.notes, screen.Text(themes.Unchecked,
					"No source of "+plain.Name(entry.name)+" is left, so this deletes the entry."))
			}
			p.edit = append(p.edit, edit...)
		}
		for _, path := range slices.Compact(projects) {
			edit, err := launched.App.AcceptDBTDrift(ctx, launched.Project, path, pins[path]...)
			if err != nil {
				return p, err
			}
			p.edit = append(p.edit, edit...)
		}
		return p, nil
	})
}

func (p *schemasPage) words(action keys.Action) string {
	switch {
	case action != keys.Adopt:
		return ""
	case len(p.driftedSelection()) == 0:
		return "declare"
	case p.focus == nil || p.focus == &p.list:
		return "accept drift"
	}
	return "accept this one"
}

func (p *contractsPage) words(action keys.Action) string {
	if action == keys.Adopt {
		return "adopt"
	}
	return ""
}
