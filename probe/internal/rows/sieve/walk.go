package sieve

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"driftline/probe/internal/embedded"
)

// Walk reads twins side by side, once, and counts the pairs of equal rows that it discards. It keeps
// whatever does not line up. With the source a, b, c, d, e and the target a, x, c, e:
//
//	a = a   discard both
//	b ≠ x   the nearest equal rows are c and c, so keep b and x
//	c = c   discard both
//	d ≠ e   the nearest are e and e, so keep d
//
// Rows are equal if their 128-bit hashes are. It gives [ErrUseless] once it is clear
// that most rows are kept, as they are if the sides have different orders.
func Walk(ctx context.Context, twins *embedded.Twins) (pairs int64, _ error) {
	if len(twins.Widths) > widest {
		return 0, ErrUseless
	}
	group, ctx := errgroup.WithContext(ctx)
	hasher := newHasher(twins.Widths, nil)
	settled := make(chan *hashed, workers())
	for range workers() {
		group.Go(func() error { return keepAll(settled) })
	}
	w := walker{
		source:  &lane{ctx: ctx, batches: hashInOrder(ctx, group, hasher, twins.Source, 0), settled: settled},
		target:  &lane{ctx: ctx, batches: hashInOrder(ctx, group, hasher, twins.Target, 1), settled: settled},
		longest: min(LongestReach, cellsInReach/len(twins.Widths), int(bytesInReach/max(1, twins.RowSize))),
	}
	group.Go(func() error {
		defer close(settled)
		return w.walk(ctx)
	})
	err := group.Wait()
	return w.pairs, err
}

func keepAll(settled <-chan *hashed) error {
	for batch := range settled {
		if err := batch.Keep(batch.kept); err != nil {
			return err
		}
		batch.release()
	}
	return nil
}

// widest is the most columns that are walked. To see a first row takes a page of each, so on
// a wider table it costs too much to find that the orders differ.
const widest = 100

// LongestReach is the most rows by which one side can be ahead of the other in a walk.
const LongestReach = 1 << 14

// The rows within reach are held in memory, so more columns and longer rows make it shorter.
const cellsInReach, bytesInReach = 1 << 20, 16 << 20

type walker struct {
	source, target *lane
	// longest is how far ahead to look for rows that line up again.
	longest     int
	pairs, kept int64
	places      map[fingerprint]int
}

func (w *walker) walk(ctx context.Context) error {
	for ctx.Err() == nil {
		source, target := w.source.ahead(1), w.target.ahead(1)
		if len(source)+len(target) == 0 {
			break
		}
		equal := 0
		for equal < min(len(source), len(target)) && source[equal] == target[equal] {
			equal++
		}
		if equal > 0 {
			w.source.pass(equal, false)
			w.target.pass(equal, false)
			w.pairs += int64(equal)
			continue
		}
		inSource, inTarget := w.lineUp()
		w.source.pass(inSource, true)
		w.target.pass(inTarget, true)
		w.kept += int64(min(inSource, inTarget)) // rows that one side has more of would be kept in any order
		if w.kept > max(fairTrial, w.pairs/2) {
			return ErrUseless
		}
	}
	return ctx.Err()
}

// lineUp counts the rows that stand before the nearest equal pair. If there is none within reach,
// it counts half of those that it saw.
func (w *walker) lineUp() (inSource, inTarget int) {
	for reach := 4; ; reach *= 4 {
		source, target := w.source.ahead(reach), w.target.ahead(reach)
		if len(source) == 0 || len(target) == 0 {
			return len(source), len(target)
		}
		source, target = source[:min(reach, len(source))], target[:min(reach, len(target))]
		if inSource, inTarget, ok := w.nearestPair(source, target); ok {
			return inSource, inTarget
		}
		if reach >= w.longest || max(len(source), len(target)) < reach {
			return (len(source) + 1) / 2, (len(target) + 1) / 2
		}
	}
}

func (w *walker) nearestPair(source, target []fingerprint) (inSource, inTarget int, ok bool) {
	if len(w.places) > 64 || w.places == nil { // a large map is slow to clear
		w.places = map[fingerprint]int{}
	}
	clear(w.places)
	for i, row := range slices.Backward(source) {
		w.places[row] = i
	}
	for j, row := range target {
		if ok && j >= inSource+inTarget {
			break
		}
		if i, found := w.places[row]; found && (!ok || i+j < inSource+inTarget) {
			inSource, inTarget, ok = i, j, true
		}
	}
	return inSource, inTarget, ok
}
