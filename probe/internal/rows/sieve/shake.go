package sieve

import (
	"context"
	"errors"
	"runtime"

	"golang.org/x/sync/errgroup"

	"driftline/model/redact"
	"driftline/probe/internal/embedded"
)

// ErrUnproven says that the rows which were discarded may not be equal after all.
var ErrUnproven = redact.Errorf("the sums of the discarded rows differ")

// Shake passes twins through a [Bag], whatever their order, and counts the pairs of rows that it discards.
// It takes [Size] of the source's rows in memory. It gives [ErrUseless] once it is clear that most rows differ.
func Shake(ctx context.Context, twins *embedded.Twins) (pairs int64, _ error) {
	bag, err := NewBag(twins.MostRows, twins.Widths)
	if err != nil {
		return 0, err
	}
	defer bag.Close()
	err = eachBatch(ctx, twins.Source, func(batch embedded.Batch, kept []bool) error {
		return bag.Remember(batch.Columns(), kept)
	})
	if err != nil {
		return 0, err
	}
	err = eachBatch(ctx, twins.Target, keeping(func(columns []embedded.Vector, kept []bool) error {
		if bag.mostDiffer() {
			return ErrUseless
		}
		return bag.SiftTarget(columns, kept)
	}))
	if err != nil {
		return 0, err
	}
	if unpaired, some := bag.SourceSifter(); some {
		if err := eachBatch(ctx, twins.Source, keeping(unpaired)); err != nil {
			return 0, err
		}
	}
	if !bag.Proven() {
		return 0, ErrUnproven
	}
	return bag.target.rows, nil
}

// A batchUser is given room for a choice of the batch's rows.
type batchUser func(batch embedded.Batch, kept []bool) error

// keeping keeps the rows that a predicate passes.
func keeping(passes embedded.Predicate) batchUser {
	return func(batch embedded.Batch, kept []bool) error {
		if err := passes(batch.Columns(), kept); err != nil {
			return err
		}
		return batch.Keep(kept)
	}
}

// workers is how many parts are read at once. More would mostly wait for memory, and each holds a page of every column.
func workers() int { return min(runtime.GOMAXPROCS(0), 8) }

// eachBatch reads a stream's parts at the same time.
func eachBatch(ctx context.Context, stream embedded.Stream, use batchUser) error {
	readers, running := errgroup.WithContext(ctx)
	readers.SetLimit(workers())
	for part, err := range stream {
		if err != nil || running.Err() != nil {
			return errors.Join(err, readers.Wait(), ctx.Err())
		}
		readers.Go(func() error {
			for batch, err := range part {
				if err != nil {
					return err
				}
				err = use(batch, make([]bool, batch.Len()))
				batch.Release()
				if err != nil {
					return err
				}
				if err := running.Err(); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return readers.Wait()
}
