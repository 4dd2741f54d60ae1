package sieve

import (
	"context"
	"errors"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"driftline/model/redact"
	"driftline/probe/internal/embedded"
)

// ErrUnproven says that the rows which were discarded may not be equal after all.
var ErrUnproven = redact.Errorf("the sums of the discarded rows differ")

// ShakeSize is how many bytes [Shake] takes for a source of this many rows.
func ShakeSize(rows int64) int64 { return Size(rows) + 4*rows }

// Shake passes twins through a [Bag], whatever their order, and counts the pairs of rows that it discards.
// It gives [ErrUseless] once it is clear that most rows differ.
func Shake(ctx context.Context, twins *embedded.Twins) (pairs int64, _ error) {
	bag, err := NewBag(twins.MostRows, twins.Widths)
	if err != nil {
		return 0, err
	}
	defer bag.Close()
	s := &shaker{Bag: bag}
	if err := eachPart(ctx, twins.Source, s.rememberPart); err != nil {
		return 0, err
	}
	if err := eachPart(ctx, twins.Target, s.siftPart); err != nil {
		return 0, err
	}
	if s.left = bag.leftTags(); bag.keepsAny(s.left) {
		if err := eachPart(ctx, twins.Source, s.fetchFromPart); err != nil {
			return 0, err
		}
	}
	if !bag.Proven() {
		return 0, ErrUnproven
	}
	return bag.target.rows, nil
}

// A shaker notes where each source row was, so that it need decode again only those that may be left in the bag.
type shaker struct {
	*Bag
	// notes has a [][]note for the number of each part of the source: a list for each batch.
	notes sync.Map
	left  *tagSet
}

func (s *shaker) rememberPart(ctx context.Context, number int, part embedded.Part) error {
	var notes [][]note
	defer func() { s.notes.Store(number, notes) }()
	return eachBatch(ctx, part, nil, func(batch embedded.Batch) error {
		notes = append(notes, make([]note, batch.Len()))
		return s.remember(batch.Columns(), notes[len(notes)-1])
	})
}

func (s *shaker) siftPart(ctx context.Context, _ int, part embedded.Part) error {
	return eachBatch(ctx, part, nil, keeping(func(columns []embedded.Vector, kept []bool) error {
		if s.mostDiffer() {
			return ErrUseless
		}
		return s.SiftTarget(columns, kept)
	}))
}

// fetchFromPart trusts no position: a row that is left and is not found spoils the proof.
func (s *shaker) fetchFromPart(ctx context.Context, number int, part embedded.Part) error {
	stored, _ := s.notes.LoadAndDelete(number)
	batches, _ := stored.([][]note)
	wanted, start := []int{}, 0
	for _, notes := range batches {
		for row, note := range notes {
			if note.mayBeIn(s.left) {
				wanted = append(wanted, start+row)
			}
		}
		start += len(notes)
	}
	return eachBatch(ctx, part, wanted, keeping(s.sourceSifter(s.left)))
}

// keeping keeps the rows that a predicate passes.
func keeping(passes embedded.Predicate) func(embedded.Batch) error {
	var kept []bool
	return func(batch embedded.Batch) error {
		kept = resized(kept, batch.Len())
		if err := passes(batch.Columns(), kept); err != nil {
			return err
		}
		return batch.Keep(kept)
	}
}

// workers is how many parts are read at once. More would mostly wait for memory, and each holds a page of every column.
func workers() int { return min(runtime.GOMAXPROCS(0), 8) }

// eachPart reads a stream's parts at the same time.
func eachPart(
	ctx context.Context, stream embedded.Stream, read func(ctx context.Context, number int, part embedded.Part) error,
) error {
	readers, running := errgroup.WithContext(ctx)
	readers.SetLimit(workers())
	parts := 0
	for part, err := range stream {
		if err != nil || running.Err() != nil {
			return errors.Join(err, readers.Wait(), ctx.Err())
		}
		number := parts
		readers.Go(func() error { return read(running, number, part) })
		parts++
	}
	return readers.Wait()
}

func eachBatch(ctx context.Context, part embedded.Part, only []int, use func(embedded.Batch) error) error {
	for batch, err := range part(only) {
		if err != nil {
			return err
		}
		err = use(batch)
		batch.Release()
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}
