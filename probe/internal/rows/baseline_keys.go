package rows

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"driftline/model"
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
	if !slices.Equal(baseline.PrimaryKeys, c.summary.Keys) {
		return a, &compare.ConfigError{
			Message: fmt.Sprintf("the baseline names rows by %q, and this comparison's primary keys are %q; "+
				"save it anew", baseline.PrimaryKeys, c.summary.Keys),
		}
	}
	var err error
	add := func(kind compare.RowKind, entry compare.AcceptedChange) {
		if len(entry.Key) != len(c.plan.Keys) {
			err = &compare.ConfigError{Message: "a key in the baseline does not have one value for each primary key"}
			return
		}
		id := a.identify(kind, entry.Key)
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
	id := a.identify(row.kind, row.key)
	entries, isListed := a.entries[id]
	for _, cell := range row.cells {
		name := a.plan.Compared[cell.column].Name
		lists := func(entry compare.AcceptedChange) bool { return slices.Contains(entry.Columns, name) }
		accepts := func(entry compare.AcceptedChange) bool {
			digest, isPinned := entry.Digests[name]
			return lists(entry) &&
				(!isPinned || digest == cell.digest ||
					slices.Contains(a.fetched[id], differingCell{cell.column, digest}))
		}
		if slices.ContainsFunc(entries, accepts) {
			columns = append(columns, cell.column)
		} else if slices.ContainsFunc(entries, lists) {
			pinnedOtherwise++
		}
	}
	return columns, pinnedOtherwise, isListed
}

func (a *acceptance) identify(kind compare.RowKind, key []compare.Value) string {
	id := []byte(kind)
	for i, value := range key {
		id = append(id, ',')
		if !value.Null {
			id = strconv.AppendQuote(id, canonical(value.Text, a.stored.Key(i).Type))
		}
	}
	return string(id)
}

// canonical gives one text for all the ways in which a value of a type may be
// written, as by Veridelta or by hand. Nothing is rounded, so no two values share one.
func canonical(text string, t model.Type) string {
	const longestNumber = 400 // with its exponent, which big.Rat would spell out
	switch kind := t.Kind; {
	case kind.IsFloat():
		bits := map[bool]int{true: 64, false: 32}[kind == model.Float64]
		if number, err := strconv.ParseFloat(text, bits); err == nil {
			return strconv.FormatFloat(number+0, 'g', -1, bits)
		}
	case kind.IsNumeric():
		if _, err := strconv.ParseFloat(text, 64); err == nil && len(text) < longestNumber &&
			!strings.ContainsAny(text, "xX_") {
			if number, ok := new(big.Rat).SetString(text); ok {
				return number.RatString()
			}
		}
	case kind == model.Date, kind == model.Timestamp, kind == model.Time:
		for _, layout := range []string{
			"2006-01-02T15:04:05Z07:00", "2006-01-02T15:04:05", time.DateOnly, time.TimeOnly,
		} {
			if instant, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
				return instant.UTC().Format(time.RFC3339Nano)
			}
		}
	}
	return text
}

// fetchPinned gets the values of the rows that the baseline pins, if the table of differences lacks them.
// They go into hashes, and into no output.
func (a *acceptance) fetchPinned(ctx context.Context) error {
	pinned, err := a.site.fetchCells(ctx, a.Comparison, func(row difference) bool {
		return slices.ContainsFunc(a.entries[a.identify(row.kind, row.key)], func(entry compare.AcceptedChange) bool {
			return len(entry.Digests) > 0
		})
	})
	if err != nil || pinned == nil {
		return err
	}
	a.fetched = map[string][]differingCell{}
	return a.eachDifference(ctx, *pinned, func(row difference) { a.fetched[a.identify(row.kind, row.key)] = row.cells })
}
