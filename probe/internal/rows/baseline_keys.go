package rows

import (
	"context"
	"fmt"
	"slices"

	"driftline/model/compare"
)

// An acceptance finds a baseline's entries by a row's kind and key.
type acceptance struct {
	*Comparison
	entries map[string][]compare.AcceptedChange
	// fetched has the cells of the pinned rows, where a server holds the values.
	fetched map[string][]differingCell
}

func (c *Comparison) newAcceptance(baseline compare.Baseline) (*acceptance, error) {
	a := &acceptance{Comparison: c, entries: map[string][]compare.AcceptedChange{}}
	if !slices.Equal(baseline.PrimaryKeys, c.identityNames()) {
		return a, &compare.ConfigError{
			Message: fmt.Sprintf("the baseline names rows by %q, and this comparison's primary keys are %q; "+
				"save it anew", baseline.PrimaryKeys, c.identityNames()),
		}
	}
	var err error
	add := func(kind compare.RowKind, entry compare.AcceptedChange) {
		if len(entry.Key) != len(c.identityNames()) {
			err = &compare.ConfigError{Message: "a key in the baseline does not have one value for each primary key"}
			return
		}
		id := a.entryID(kind, entry.Key)
		a.entries[id] = append(a.entries[id], entry)
	}
	for _, key := range baseline.Added {
		add(compare.Added, compare.AcceptedChange{Key: key})
	}
	for _, key := range baseline.Removed {
		add(compare.Removed, compare.AcceptedChange{Key: key})
	}
	for _, change := range baseline.Changed {
		add(compare.Changed, change)
	}
	return a, err
}

// of returns the differing columns of a row that are accepted, and counts those that are listed with another digest.
func (a *acceptance) of(row difference) (columns []int, pinnedOtherwise int64, isListed bool) {
	id := a.entryID(row.kind, row.key)
	entries := a.entries[id]
	isListed = len(entries) > 0
	if isListed && row.kind != compare.Changed { // an entry accepts one copy of a row
		a.entries[id] = entries[1:]
	}
	pinned := row.cells
	if a.fetched != nil { // the row's own cells hold no values
		pinned = a.fetched[id]
	}
	for _, cell := range row.cells {
		name := a.plan.Compared[cell.column].Name
		lists := func(entry compare.AcceptedChange) bool { return slices.Contains(entry.Columns, name) }
		accepts := func(entry compare.AcceptedChange) bool {
			digest, isPinned := entry.Digests[name]
			return lists(entry) && (!isPinned || slices.Contains(pinned, differingCell{cell.column, digest}))
		}
		if slices.ContainsFunc(entries, accepts) {
			columns = append(columns, cell.column)
		} else if slices.ContainsFunc(entries, lists) {
			pinnedOtherwise++
		}
	}
	return columns, pinnedOtherwise, isListed
}

func (a *acceptance) entryID(kind compare.RowKind, key []compare.Value) string {
	return string(kind) + a.identify(key)
}

// fetchPinned gets the values of the rows that the baseline pins, if the table of differences lacks them.
// They go into hashes, and into no output.
func (a *acceptance) fetchPinned(ctx context.Context) error {
	pinned, err := a.site.fetchCells(ctx, a.Comparison, func(row difference) bool {
		return slices.ContainsFunc(a.entries[a.entryID(row.kind, row.key)], func(entry compare.AcceptedChange) bool {
			return len(entry.Digests) > 0
		})
	})
	if err != nil || pinned == nil {
		return err
	}
	a.fetched = map[string][]differingCell{}
	return a.eachDifference(ctx, *pinned, func(row difference) { a.fetched[a.entryID(row.kind, row.key)] = row.cells })
}
