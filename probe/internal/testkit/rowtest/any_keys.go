package rowtest

import (
	"slices"
	"strconv"

	"driftline/model/compare"
)

// WithAnyKeys returns the case with few ids, so that they repeat, and for an even seed with no key at all.
func (c Case) WithAnyKeys(seed uint64) Case {
	c.Settings.AnyKeys = true
	id := c.Source.Schema.Index("id")
	for _, table := range []*Table{&c.Source, &c.Target} {
		table.Rows = slices.Clone(table.Rows)
		for i, row := range table.Rows {
			if row[id] != nil {
				n, _ := strconv.Atoi(*row[id])
				table.Rows[i] = slices.Replace(slices.Clone(row), id, id+1, new(strconv.Itoa(n/3)))
			}
		}
	}
	if seed%2 == 0 {
		c.Settings.PrimaryKeys = nil
	}
	return c
}

// WithoutLossy leaves out the counts that depend on which of several equal rows pair.
func (r Result) WithoutLossy() Result {
	r.Lossy = nil
	return r
}

// cancelRows is the result where equal rows pair first, and then the last two rows of a key.
func cancelRows(source, target [][]value, plan compare.Plan) Result {
	keys := len(plan.Keys)
	result := Result{
		SourceRows: int64(len(source)),
		TargetRows: int64(len(target)),
		Mismatches: make([]int64, len(plan.Compared)),
	}
	left := map[string]*[2][][]value{}
	leave := func(side int, row []value) {
		key := identify(row[:keys])
		if left[key] == nil {
			left[key] = new([2][][]value)
		}
		left[key][side] = append(left[key][side], row)
	}
	for _, row := range source {
		if i := slices.IndexFunc(target, func(other []value) bool { return areEqual(plan, row, other) }); i >= 0 {
			target = slices.Delete(target, i, i+1)
		} else {
			leave(0, row)
		}
	}
	for _, row := range target {
		leave(1, row)
	}
	for _, rows := range left {
		removed, added := rows[0], rows[1]
		if keys == 0 || len(removed) != 1 || len(added) != 1 || slices.ContainsFunc(added[0][:keys], isNull) {
			result.Removed += int64(len(removed))
			result.Added += int64(len(added))
			continue
		}
		var changed int64
		for i, column := range plan.Compared {
			if !matches(column, removed[0][keys+i], added[0][keys+i]) {
				result.Mismatches[i]++
				changed = 1
			}
		}
		result.Changed += changed
	}
	return result
}

func isNull(v value) bool { return v == nil }

// areEqual applies no tolerance and no similarity.
func areEqual(plan compare.Plan, source, target []value) bool {
	keys := len(plan.Keys)
	for i, column := range plan.Compared {
		column.Match.AbsoluteTolerance, column.Match.RelativeTolerance = 0, 0
		column.Match.MaxLevenshteinDistance, column.Match.MinJaroWinklerSimilarity = 0, 0
		if !matches(column, source[keys+i], target[keys+i]) {
			return false
		}
	}
	return identify(source[:keys]) == identify(target[:keys])
}
