package sieve

import (
	"context"
	"errors"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"driftline/probe/internal/embedded"
)

// A drawnSide streams integers in parts and batches of any size. A negative one must be kept.
type drawnSide struct {
	rows []int64
	seed uint64
	// fault ends the stream's last part, if it is set.
	fault error

	mu         sync.Mutex
	told, kept []int64
	held       int // batches that have not been released
	mostHeld   int
}

type drawnBatch struct {
	of   *drawnSide
	rows []int64
}

func (b drawnBatch) Len() int { return len(b.rows) }
func (b drawnBatch) Release() { b.of.hold(-1) }

func (b drawnBatch) Columns() []embedded.Vector {
	mustKeep := make([]bool, len(b.rows))
	for i, row := range b.rows {
		mustKeep[i] = row < 0
	}
	return []embedded.Vector{embedded.VectorOf(mustKeep, nil), embedded.VectorOf(b.rows, nil)}
}

func (b drawnBatch) Keep(rows []bool) error {
	b.of.mu.Lock()
	defer b.of.mu.Unlock()
	b.of.told = append(b.of.told, b.rows...)
	for i, row := range b.rows {
		if rows[i] {
			b.of.kept = append(b.of.kept, row)
		}
	}
	return nil
}

func (s *drawnSide) hold(batches int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held += batches
	s.mostHeld = max(s.mostHeld, s.held)
}

func (s *drawnSide) stream(yield func(embedded.Part, error) bool) {
	random := rand.New(rand.NewPCG(s.seed, 2))
	for rest := s.rows; len(rest) > 0; {
		var batches []drawnBatch
		for range random.IntN(20) {
			n := min(random.IntN(40), len(rest))
			batches, rest = append(batches, drawnBatch{s, rest[:n]}), rest[n:]
		}
		fails := len(rest) == 0 && s.fault != nil
		part := func(only []int) iter.Seq2[embedded.Batch, error] {
			return func(yield func(embedded.Batch, error) bool) {
				for _, batch := range s.narrowed(batches, only) {
					if s.hold(1); !yield(batch, nil) {
						return
					}
				}
				if fails {
					yield(nil, s.fault)
				}
			}
		}
		if !yield(part, nil) {
			return
		}
	}
}

func (s *drawnSide) narrowed(batches []drawnBatch, only []int) []drawnBatch {
	if only == nil {
		return batches
	}
	var all, wanted []int64
	for _, batch := range batches {
		all = append(all, batch.rows...)
	}
	for _, position := range only {
		wanted = append(wanted, all[position])
	}
	return []drawnBatch{{s, wanted}}
}

// discarded counts the copies of each row that were not kept.
func (s *drawnSide) discarded() map[int64]int {
	copies := map[int64]int{}
	for _, row := range s.rows {
		copies[row]++
	}
	for _, row := range s.kept {
		copies[row]--
	}
	maps.DeleteFunc(copies, func(_ int64, n int) bool { return n == 0 })
	return copies
}

func twinsOf(source, target *drawnSide) *embedded.Twins {
	return &embedded.Twins{
		Source: source.stream, Target: target.stream, Widths: []int{8}, MostRows: int64(len(source.rows)),
	}
}

func drawSides(seed uint64) (source, target *drawnSide) {
	random := rand.New(rand.NewPCG(seed, 1))
	source, target = &drawnSide{seed: seed}, &drawnSide{seed: ^seed}
	distinct := []int64{3, 200, 1 << 40}[random.IntN(3)]
	for range random.IntN(3000) {
		row := random.Int64N(distinct) - 1
		source.rows, target.rows = append(source.rows, row), append(target.rows, row)
		if random.IntN(100) == 0 {
			longer := []*drawnSide{source, target}[random.IntN(2)]
			for range 1 << random.IntN(8) {
				longer.rows = append(longer.rows, random.Int64N(distinct))
			}
		}
	}
	if random.IntN(5) == 0 {
		slices.Reverse(target.rows)
	}
	return source, target
}

type twinSifter func(context.Context, *embedded.Twins) (int64, error)

var twinSifters = map[string]twinSifter{"walk": Walk, "shake": Shake}

func TestBothTwinsDiscardTheSameRows(t *testing.T) {
	for name, sift := range twinSifters {
		var allPairs, allRows int64
		for seed := range uint64(150) {
			source, target := drawSides(seed)
			pairs, err := sift(t.Context(), twinsOf(source, target))
			gone := source.discarded()
			if err != nil || !maps.Equal(gone, target.discarded()) || gone[-1] != 0 ||
				pairs != int64(len(source.rows)-len(source.kept)) || len(target.told) != len(target.rows) ||
				source.held+target.held != 0 {
				t.Fatalf("%s, seed %d: %d pairs of %d and %d rows, with %d and %d kept: %v", name, seed, pairs,
					len(source.rows), len(target.rows), len(source.kept), len(target.kept), err)
			}
			allPairs, allRows = allPairs+pairs, allRows+int64(len(source.rows))
		}
		if allPairs < allRows/2 {
			t.Errorf("%s paired only %d of %d rows", name, allPairs, allRows)
		}
	}
}

func TestAFaultOrAStopNeverLooksLikeTheEndOfTwins(t *testing.T) {
	fault := errors.New("a damaged page")
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for name, sift := range twinSifters {
		for seed := range uint64(20) {
			source, target := drawSides(seed)
			if _, err := sift(stopped, twinsOf(source, target)); !errors.Is(err, context.Canceled) {
				t.Errorf("%s, seed %d, stopped: %v", name, seed, err)
			}
			source, target = drawSides(seed)
			[]*drawnSide{source, target}[seed%2].fault = fault
			if _, err := sift(t.Context(), twinsOf(source, target)); !errors.Is(err, fault) {
				t.Errorf("%s, seed %d: %v", name, seed, err)
			}
		}
	}
}

func TestRowsThatMoveBetweenTwoReadsAreNotProven(t *testing.T) {
	source, target := &drawnSide{rows: []int64{1, 2, 3}}, &drawnSide{rows: []int64{1, 2}}
	twins := twinsOf(source, target)
	twins.Target = func(yield func(embedded.Part, error) bool) {
		slices.Reverse(source.rows)
		target.stream(yield)
	}
	if _, err := Shake(t.Context(), twins); !errors.Is(err, ErrUnproven) {
		t.Errorf("it kept %v, and gave %v", source.kept, err)
	}
}

func TestAWalkHoldsFewLongRows(t *testing.T) {
	mostHeld := func(rowSize int64) int {
		source, target := new(drawnSide), new(drawnSide)
		for row := range int64(fairTrial) {
			source.rows, target.rows = append(source.rows, row), append(target.rows, fairTrial+row)
		}
		twins := twinsOf(source, target)
		twins.RowSize = rowSize
		if _, err := Walk(t.Context(), twins); err != nil {
			t.Fatal(err)
		}
		return source.mostHeld
	}
	if short, long := mostHeld(100), mostHeld(1<<20); long > short/4 {
		t.Errorf("it held %d batches of long rows, and %d of short ones", long, short)
	}
}
