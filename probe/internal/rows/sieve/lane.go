package sieve

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"driftline/probe/internal/embedded"
)

// A fingerprint is the hash of a row.
type fingerprint struct {
	seal
	// loner is not 0 for a row that must be kept. It differs between the sides, so that the row equals no other.
	loner uint64
}

// A hashed batch waits for its rows to be kept or discarded.
type hashed struct {
	embedded.Batch
	prints []fingerprint
	kept   []bool
}

var hashedBatches = sync.Pool{New: func() any { return new(hashed) }}

func (h *hasher) fingerprint(batch embedded.Batch, side int) *hashed {
	columns := batch.Columns()
	hashes := h.hash(columns, batch.Len())
	defer batches.Put(hashes)
	out := hashedBatches.Get().(*hashed)
	out.Batch, out.prints, out.kept = batch, out.prints[:0], out.kept[:0]
	for row, mustKeep := range embedded.Values[bool](columns[0]) {
		one := fingerprint{seal: hashes.seals[row]}
		if mustKeep {
			one.loner = uint64(1 + side)
		}
		out.prints = append(out.prints, one)
	}
	return out
}

func (b *hashed) release() {
	b.Release()
	b.Batch = nil
	hashedBatches.Put(b)
}

// batchesAhead is how far the reader of a part may run ahead of the walk.
const batchesAhead = 8

// hashInOrder hashes a stream's parts at the same time, and gives a channel of batches for each, in order.
func hashInOrder(
	ctx context.Context, group *errgroup.Group, hasher *hasher, stream embedded.Stream, side int,
) <-chan chan *hashed {
	parts := make(chan chan *hashed, workers()/2)
	group.Go(func() error {
		for part, err := range stream {
			out := make(chan *hashed, batchesAhead)
			if err != nil || !send(ctx, parts, out) {
				return err
			}
			group.Go(func() error {
				for batch, err := range part(nil) {
					if err != nil || !send(ctx, out, hasher.fingerprint(batch, side)) {
						return err
					}
				}
				close(out) // only now, so that a fault never looks like the end
				return nil
			})
		}
		close(parts)
		return nil
	})
	return parts
}

func send[T any](ctx context.Context, to chan<- T, value T) bool {
	select {
	case to <- value:
		return true
	case <-ctx.Done():
		return false
	}
}

func receive[T any](ctx context.Context, from <-chan T) (value T, ok bool) {
	select {
	case value, ok = <-from:
	case <-ctx.Done():
	}
	return value, ok
}

// A lane is one side of a walk. Once its context is done, it has no more rows.
type lane struct {
	ctx     context.Context //nolint:containedctx // it lives for one call of Walk
	batches <-chan chan *hashed
	settled chan<- *hashed

	part chan *hashed
	// open has the batches whose rows are not all passed. Of their prints, those from next on are not.
	open   []*hashed
	prints []fingerprint
	next   int
}

// ahead gives the rows that come next: at least n, unless the side ends first.
func (l *lane) ahead(n int) []fingerprint {
	for len(l.prints)-l.next < n {
		batch, ok := l.nextBatch()
		if !ok {
			break
		}
		l.prints = append(l.prints[:copy(l.prints, l.prints[l.next:])], batch.prints...)
		l.open, l.next = append(l.open, batch), 0
		l.pass(0, false) // the batch may be empty
	}
	return l.prints[l.next:]
}

func (l *lane) nextBatch() (batch *hashed, ok bool) {
	for {
		if l.part == nil {
			if l.part, ok = receive(l.ctx, l.batches); !ok {
				return nil, false
			}
		}
		if batch, ok = receive(l.ctx, l.part); ok || l.ctx.Err() != nil {
			return batch, ok
		}
		l.part = nil
	}
}

// pass keeps or discards the next n rows, and hands on each batch that it completes.
func (l *lane) pass(n int, keep bool) {
	l.next += n
	for len(l.open) > 0 {
		batch := l.open[0]
		for ; n > 0 && len(batch.kept) < len(batch.prints); n-- {
			batch.kept = append(batch.kept, keep)
		}
		if len(batch.kept) < len(batch.prints) {
			return
		}
		l.open = l.open[1:]
		send(l.ctx, l.settled, batch)
	}
}
