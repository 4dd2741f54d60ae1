package files

import (
	"slices"

	"driftline/probe/internal/embedded"
)

// mayHaveTwin reports whether the side may be read as it is stored: all of its files' rows, and nothing else.
func (j *job) mayHaveTwin(inputs []input) bool {
	addsColumns := j.pathColumn != "" || j.indexColumn != "" || j.partitionsOf(inputs) != nil
	return j.depth == everyRow && j.mayBeStored && j.limit == unlimited && !addsColumns
}

// remainderOf gives the relation of some of a twin's rows.
func (j *job) remainderOf(d dataset) embedded.Relation {
	d.Rows, d.Untyped, d.Notes = d.rows(), false, slices.Concat(j.notes, d.Notes)
	return d.Relation
}
