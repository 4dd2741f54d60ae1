package digest

import (
	"context"
	"errors"
	"fmt"

	"driftline/probe/internal/embedded"
)

// ErrChanged says that a table is no longer as it was digested.
var ErrChanged = errors.New("changed between two reads")

// Fetch loads the rows of one side that a split leaves unproven.
//
// A live table may have changed since it was digested, and a mix of its two states could hide a difference.
// So its rows come with their hashes, which must add up to what the digests left for them.
func (p Pair) Fetch(ctx context.Context, engine *embedded.Engine, split Split, side int) (embedded.Relation, error) {
	q, want := p.Queries[side], split.toFetch[side]
	var words []string
	if q.table.IsLive {
		words = []string{q.table.Word(q.rowHash(), 0), q.table.Word(q.rowHash(), 1)}
	}
	loaded, err := p.Snapshots[side].Load(ctx, engine, q.Within(split), words)
	if err != nil {
		return loaded, err
	}
	got := sum{loaded.Rows, want.words}
	if q.table.IsLive {
		own := len(loaded.Columns) - len(words)
		numbers := numberReader{engine: q.table.Engine}
		statement := fmt.Sprintf("SELECT coalesce(sum(%s), 0), coalesce(sum(%s), 0) FROM %s",
			loaded.Columns[own].SQL, loaded.Columns[own+1].SQL, loaded.From)
		err = Embedded{engine}.Each(ctx, statement, func(row []string) {
			got.words = [2]uint64{numbers.word(row[0]), numbers.word(row[1])}
		})
		loaded.Columns, err = loaded.Columns[:own], q.failure(err, numbers)
	}
	if err == nil && got != want {
		err = ErrChanged
	}
	return loaded, err
}
