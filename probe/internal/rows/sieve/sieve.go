// Package sieve sets aside the pairs of rows that are certainly equal, so that the engine need join only the rest.
//
// It remembers eight bytes of each source row, which is enough to guess which target rows are equal.
// No verdict rests on that guess. Each side's discarded rows are also summed as 128-bit hashes, AES of
// a universal hash under secrets drawn for this run, and the guess stands only if the two sums agree.
//
// With the source (1, a), (2, b), (3, c) and the target (1, a), (2, x), (4, d):
//
//	Remember     notes a short hash of each source row under its key, and sums all three rows
//	SiftTarget   discards (1, a), whose short hash agrees, and sums it; it keeps (2, x) and (4, d)
//	SourceSifter keeps (2, b) and (3, c), whose keys no discarded row had
//	Deduct       takes those two off the source's sum
//	Proven       finds that both sums are that of (1, a)
//
// Had the short hashes of (2, b) and (2, x) agreed by chance, the sums would differ, and every row would be joined.
package sieve

import (
	"sync/atomic"

	"driftline/probe/internal/embedded"
)

// A Sieve is used in four passes, in the order of its methods. Each pass takes columns in one order:
// whether the row must be kept whatever it holds, then the key's parts, then the values.
// Once it is proven, no row that was kept shares its key with one that was discarded.
type Sieve struct {
	*hasher
	proof
	slots slots
	// hasOddKey is whether two source rows may share a key, or one had to be kept.
	hasOddKey atomic.Bool
}

// Size is how many bytes a sieve or a bag for this many source rows takes.
func Size(rows int64) int64 { return 8 * slotsFor(rows) }

// New returns a sieve for a source of this many rows, whose columns have these [embedded.Width]s. Close it.
func New(rows int64, keyWidths, valueWidths []int) (*Sieve, error) {
	slots, err := allocate(slotsFor(rows))
	return &Sieve{hasher: newHasher(keyWidths, valueWidths), slots: slots}, err
}

// Close frees the sieve's memory. No pass may be running.
func (s *Sieve) Close() {
	s.slots.free()
	s.slots = nil
}

// KeysAreUnique reports, after Remember, that no two rows share a key and that none had to be kept.
// False is not certain.
func (s *Sieve) KeysAreUnique() bool { return !s.hasOddKey.Load() && !s.GaveUp() }

// Remember takes every source row, and passes none.
func (s *Sieve) Remember(columns []embedded.Vector, passes []bool) error {
	b := s.hash(columns, len(passes))
	defer batches.Put(b)
	mustKeep := embedded.Values[bool](columns[0])
	for row, key := range s.slots.approach(b.keys) {
		isNew, fits := s.slots.insert(key, b.seals[row].high, mustKeep[row])
		if !fits {
			return s.giveUp() // the source has grown since it was counted
		}
		if !isNew || mustKeep[row] {
			s.hasOddKey.Store(true)
		}
	}
	clear(passes)
	s.addSource(b.total(passes))
	return nil
}

// SiftTarget takes every target row, and passes those that must be kept. It
// gives up if a key may repeat, or once it is clear that most rows differ.
func (s *Sieve) SiftTarget(columns []embedded.Vector, passes []bool) error {
	b := s.hash(columns, len(passes))
	defer batches.Put(b)
	mustKeep := embedded.Values[bool](columns[0])
	for row, key := range s.slots.approach(b.keys) {
		equal, again := s.slots.visit(key, b.seals[row].high, mustKeep[row])
		if again {
			return s.giveUp()
		}
		passes[row] = !equal
	}
	s.addTarget(b.total(passes), len(passes))
	if s.mostDiffer() {
		return s.giveUp()
	}
	return nil
}

// SourceSifter returns a predicate that takes the source rows again, without their
// values, and passes those that must be kept. If there are none, the source need not be read.
func (s *Sieve) SourceSifter() (_ embedded.Predicate, some bool) {
	unpaired := s.slots.unpairedTags()
	return func(columns []embedded.Vector, passes []bool) error {
		b := s.hash(columns, len(passes))
		defer batches.Put(b)
		for row, key := range b.keys {
			passes[row] = unpaired.mayHold(entryFor(key, 0)) && !s.slots.isPaired(key)
		}
		return nil
	}, *unpaired != tagSet{}
}

// Deduct takes the source rows that were kept, and passes none.
func (s *Sieve) Deduct(columns []embedded.Vector, passes []bool) error {
	b := s.hash(columns, len(passes))
	defer batches.Put(b)
	clear(passes)
	s.addSource(b.total(passes).negated())
	return nil
}
