package files

import (
	"context"

	"driftline/probe/internal/embedded"
)

// mayHaveTwin reports whether the side may be read as it is stored: all of its files' rows, and nothing else.
func (j *job) mayHaveTwin(inputs []input) bool {
	addsColumns := j.pathColumn != "" || j.indexColumn != "" || j.partitionsOf(inputs) != nil
	return j.depth == everyRow && j.mayBeStored && j.limit == unlimited && !addsColumns
}

// Whole implements part of [embedded.Stored].
func (j *job) Whole(ctx context.Context) (embedded.Relation, error) {
	if j.readWhole != nil {
		return j.readWhole(ctx)
	}
	return j.whole, nil
}

// narrowedTo gives the whole side's notes and losses to some of its rows.
func (j *job) narrowedTo(d dataset) embedded.Relation {
	narrowed := j.whole
	narrowed.From, narrowed.Columns, narrowed.Rows, narrowed.Stored = d.From, d.Columns, d.rows(), nil
	return narrowed
}
