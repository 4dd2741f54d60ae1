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

// fill takes the next rows of a row group.
func (b *batch) fill(chunks []chunk, rows int) error {
	return b.fillEach(chunks, rows, func(from *chunk, to *column) error { return from.read(to, 0, rows) })
}

// pick takes the rows at some positions of a row group, of which so many rows have gone by.
func (b *batch) pick(chunks []chunk, passed int, positions []int) error {
	return b.fillEach(chunks, len(positions), func(from *chunk, to *column) error {
		next := passed
		for row, position := range positions {
			if err := from.skip(position - next); err != nil {
				return err
			}
			if err := from.read(to, row, 1); err != nil {
				return err
			}
			next = position + 1
		}
		return nil
	})
}

func (b *batch) fillEach(chunks []chunk, rows int, read func(from *chunk, to *column) error) (err error) {
	defer arrowrows.Recover(&err)
	b.rows = rows
	for i := range chunks {
		b.columns[i].reset(chunks[i].width, rows)
		if err := read(&chunks[i], &b.columns[i]); err != nil {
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
