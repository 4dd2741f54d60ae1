package caveat

import (
	"slices"
	"strings"

	"driftline/model/compare"
	"driftline/model/report"
	"driftline/ui/internal/output/plain"
)

// OfMigration lists what a migration did not prove, as a whole and in its tables.
// A caveat that several tables share is listed once.
func OfMigration(m report.Migration) List { return append(OfScope(m), ofTables(m, Of)...).sorted() }

// NotesOf lists what the readers of a migration's tables took for granted.
// Like a caveat, a note that several tables share is listed once.
func NotesOf(m report.Migration) List {
	return ofTables(m, func(s compare.Summary) (l List) {
		for _, note := range s.Notes {
			l.add("", "Note", note)
		}
		return l
	})
}

func ofTables(m report.Migration, of func(compare.Summary) List) (l List) {
	type listed struct {
		at      int
		subject string
	}
	seen, isListed := map[string]int{}, map[listed]bool{}
	for _, table := range m.Tables {
		if table.Summary == nil {
			continue
		}
		for _, c := range of(*table.Summary) {
			identity := c.Label
			if c.Kind != Pairing { // a way of pairing is listed once, with the columns of all the tables
				identity += "\x00" + strings.Join(c.Subjects, "\x00")
			}
			at, shared := seen[identity]
			if !shared {
				at = len(l)
				seen[identity] = at
				l = append(l, Caveat{Kind: c.Kind, Label: c.Label, forgiven: c.forgiven})
			}
			for _, subject := range c.Subjects {
				if key := (listed{at, subject}); !isListed[key] {
					isListed[key] = true
					l[at].Subjects = append(l[at].Subjects, subject)
				}
			}
			l[at].Tables = append(l[at].Tables, plain.Name(table.Path))
		}
	}
	return l
}

// OfScope lists the caveats of a migration that belong to none of the tables that it compared.
func OfScope(m report.Migration) (l List) {
	l.add(Lost, "View lost", names(m.LostViews)...)
	if m.Incomplete {
		l.add(Partial, "Incomplete", "the run stopped before it had compared every table")
	}
	l.add(Partial, "Tables not reached", tablesIn(m, report.Skipped)...)
	if m.RecheckOf != "" {
		l.add(Partial, "Rechecked only", "what differed in "+m.RecheckOf)
	}
	l.add(Partial, "Tables not rechecked", names(m.NotRechecked)...)
	l.add(LeftOut, "Tables that could not be compared", tablesIn(m, report.Failed)...)
	onlyInSource, onlyInTarget := "Tables only in the source", "Tables only in the target"
	if m.Build != nil {
		onlyInSource, onlyInTarget = "Removed models", "New models, with nothing to compare to"
	}
	l.add(LeftOut, onlyInSource, names(m.SourceOnly)...)
	l.add(LeftOut, onlyInTarget, names(m.TargetOnly)...)
	l.add(LeftOut, "Tables left out as asked", names(m.Excluded)...)
	isLost := func(view string) bool { return slices.Contains(m.LostViews, view) }
	l.add(LeftOut, "Views, not compared", names(slices.DeleteFunc(slices.Clone(m.Views), isLost))...)
	l.add(NotChecked, "Not checked", m.NotChecked...)
	if m.Build != nil {
		l.addBuild(m)
	}
	l.addPairings("Tables paired", m.Pairings)
	return l
}

func tablesIn(m report.Migration, state report.State) (tables []string) {
	for _, table := range m.Tables {
		if table.State() == state {
			tables = append(tables, plain.Name(table.Path))
		}
	}
	return tables
}

func (l *List) addBuild(m report.Migration) {
	var notBuilt, stale []string
	for _, model := range m.Build.Models {
		switch {
		case slices.Contains(m.Excluded, model.Name):
		case model.NotBuilt != "":
			notBuilt = append(notBuilt, model.Name)
		case model.Stale:
			stale = append(stale, model.Name)
		}
	}
	l.add(Partial, "Models not built", names(notBuilt)...)
	l.add(Partial, "Compared as an earlier run left them, which may be from older code", names(stale)...)
	for _, note := range m.Build.Notes {
		l.add(Partial, "Artifacts", note)
	}
}
