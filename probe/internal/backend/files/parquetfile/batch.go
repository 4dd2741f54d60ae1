package parquetfile

import (
	"driftline/probe/internal/backend/arrowrows"
	"driftline/probe/internal/embedded"
)

// A batch is some rows of a row group. It implements [embedded.Batch].
type batch struct {
	side    *Side
	rows    int
	columns []column
	// none is false for each row, since no row must be kept whatever it holds.
	none []bool
}

func (b *batch) fill(chunks []chunk) (err error) {
	defer arrowrows.Recover(&err)
	for i := range chunks {
		if err := chunks[i].read(&b.columns[i], b.rows); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) Len() int { return b.rows }

func (b *batch) Columns() []embedded.Vector {
	if len(b.none) < b.rows {
		b.none = make([]bool, b.rows)
	}
	vectors := make([]embedded.Vector, 0, 1+len(b.side.paired))
	vectors = append(vectors, embedded.VectorOf(b.none[:b.rows], nil))
	for _, i := range b.side.paired {
		vectors = append(vectors, b.columns[i].vector())
	}
	return vectors
}

func (b *batch) Keep(rows []bool) error {
	var kept []int
	for row, isKept := range rows {
		if isKept {
			kept = append(kept, row)
		}
	}
	if kept == nil {
		return nil
	}
	return b.side.keep(b, kept)
}

func (b *batch) Release() { b.side.batches.Put(b) }
