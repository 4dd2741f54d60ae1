// Package board keeps what the explorer knows of entries and their sources,
// while checks of them come and go. Only the explorer's goroutine may use a Board.
package board

import (
	"slices"
	"strings"

	"driftline/catalog"
	"driftline/model"
	"driftline/model/report"
	"driftline/ui/internal/app"
)

// An Order is a way of sorting the lists.
type Order int

// The orders.
const (
	WorstFirst Order = iota
	ByName
	NewestFirst
	orderCount
)

func (o Order) String() string { return [...]string{"worst first", "by name", "newest drift first"}[o] }

// A Board lists the entries of some catalogs, and the sources that they read.
type Board struct {
	Entries, Sources []*Group
	Order            Order
	Tally            Tally
	// HistoryError says why there are no timelines.
	HistoryError error
	// Notes say what bears on a whole dbt project, such as an artifact that is out of date.
	Notes []string
	// Version grows with every change.
	Version int

	app     *app.App
	project catalog.Project
	policy  report.Policy
	shorten func(path string) string
	entries map[string]*Group
	sources map[string]*Group
	checks  []*Check
	isDBT   map[string]bool // by a catalog's path
	// hasNewDBT is set from when a dbt project is found until a check starts.
	hasNewDBT bool
	// ungrouped is set while the sources' lists of readings are out of date.
	ungrouped bool
}

// A Tally counts for the status bar.
type Tally struct {
	// Entries counts the entries of each standing.
	Entries [NoSources + 1]int
	// Answered of the Sources that can be probed await no result.
	Answered, Sources int
	UncheckedSources  int
	// Incomplete is set while some entry or source has no verdict.
	Incomplete bool
	ExitCode   int
}

// New returns a board that has read nothing yet. Files are listed by the names that shorten gives.
func New(a *app.App, project catalog.Project, policy report.Policy, shorten func(path string) string) *Board {
	return &Board{
		app:     a,
		project: project,
		isDBT:   map[string]bool{},
		policy:  policy,
		shorten: shorten,
		entries: map[string]*Group{},
		sources: map[string]*Group{},
	}
}

// FromReport returns a board that shows a saved report.
func FromReport(saved report.Report, shorten func(path string) string) *Board {
	b := New(nil, catalog.Project{}, saved.Policy, shorten)
	for _, catalog := range saved.Sources {
		entries := catalog.Entries
		b.isDBT[catalog.Path], b.Notes = catalog.DBT, append(b.Notes, catalog.Notes...)
		if catalog.Error != "" {
			entries = append(entries, unopened(catalog.Path, catalog.Error).Unjudged())
		}
		for _, checked := range entries {
			entry := b.entry(entryName{catalog.Path, checked.Name})
			b.load(entry, prepare(checked.Entry))
			for i, judgement := range checked.Judgements {
				entry.Readings[i].observe(i, judgement)
				entry.Readings[i].setHistory(judgement.History)
			}
		}
	}
	b.refresh()
	b.sort()
	return b
}

// Failed lists the entries of which some part could not be checked.
func (b *Board) Failed() []*Group {
	return slices.DeleteFunc(slices.Clone(b.Entries), func(entry *Group) bool {
		return !entry.Standing.Failed() && !slices.ContainsFunc(entry.Readings, func(r *Reading) bool {
			return r.Standing().Failed()
		})
	})
}

// Judged returns a copy of each entry of a catalog that has a verdict, for another goroutine.
func (b *Board) Judged(catalog string) (judged []model.CheckedEntry) {
	for _, entry := range b.Entries {
		if checked := entry.Checked; entry.Catalog == catalog && entry.loaded && checked.Verdict() != "" {
			checked.Judgements = slices.Clone(checked.Judgements)
			judged = append(judged, checked)
		}
	}
	return judged
}

// NextOrder sorts the lists in another way.
func (b *Board) NextOrder() {
	b.Order = (b.Order + 1) % orderCount
	b.sort()
}

func (b *Board) sort() {
	compare := func(x, y *Group) int {
		order := 0
		if b.Order == NewestFirst {
			order = y.Since.Compare(x.Since)
		}
		if order == 0 && b.Order != ByName {
			order = int(x.Standing - y.Standing)
		}
		if order == 0 {
			order = strings.Compare(x.Name, y.Name)
		}
		if order != 0 {
			return order
		}
		return strings.Compare(x.ID, y.ID)
	}
	slices.SortFunc(b.Entries, compare)
	slices.SortFunc(b.Sources, compare)
	b.regroup()
	b.Version++
}

// regroup lists each source's readings in the order of their entries.
func (b *Board) regroup() {
	b.ungrouped = false
	for _, source := range b.Sources {
		source.Readings = make([]*Reading, 0, len(source.Readings)) // panes may still hold the old list
	}
	for _, entry := range b.Entries {
		for _, reading := range entry.Readings {
			reading.Source.Readings = append(reading.Source.Readings, reading)
		}
	}
	b.Sources = slices.DeleteFunc(b.Sources, func(source *Group) bool {
		if len(source.Readings) == 0 {
			delete(b.sources, source.ID)
		}
		return len(source.Readings) == 0
	})
}

// refresh works out the standings that have changed, and the tally. It leaves the order alone.
func (b *Board) refresh() {
	if b.ungrouped {
		b.regroup()
	}
	var tally Tally
	for _, entry := range b.Entries {
		if entry.summarize() {
			entry.exitCode = b.policy.EntryExitCode(entry.Checked)
			entry.unchecked = entry.Checked.UncheckedCount()
		}
		tally.Entries[entry.Standing]++
		tally.UncheckedSources += entry.unchecked
		tally.Incomplete = tally.Incomplete || !entry.loaded || entry.unjudged
		tally.ExitCode = max(tally.ExitCode, entry.exitCode)
	}
	for _, source := range b.Sources {
		source.summarize()
		if source.Standing == Unchecked && source.Readings[0].unchecked {
			continue
		}
		tally.Sources++
		if !source.unjudged && source.Awaited.IsZero() {
			tally.Answered++
		}
	}
	b.Tally = tally
	b.Version++
}
