package sieve

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"driftline/probe/internal/embedded"
)

// A Bag is a sieve for rows that have no key to be found by. It counts the copies of each source row,
// and each equal target row takes one copy out. With the source a, a, b and the target a, b, c:
//
//	Remember     counts a: 2, b: 1
//	SiftTarget   takes out an a and the b, and keeps c
//	SourceSifter keeps one a, for the copy that is left
//
// Each pass takes whether the row must be kept whatever it holds, and then the row's values.
type Bag struct {
	*hasher
	proof
	// A slot that is not 0 holds 40 bits of a row's hash, and then the number of its copies.
	slots    slots
	mustKeep atomic.Bool // whether any source row must be kept
}

const countMask = 1<<24 - 1

// NewBag returns a bag for a source of this many rows, whose columns have these [embedded.Width]s. Close it.
func NewBag(rows int64, widths []int) (*Bag, error) {
	slots, err := allocate(slotsFor(rows))
	return &Bag{hasher: newHasher(widths, nil), slots: slots}, err
}

// Close frees the bag's memory. No pass may be running.
func (b *Bag) Close() {
	b.slots.free()
	b.slots = nil
}

// bagTag takes other bits of the hash than those that choose the slot.
func bagTag(key uint64) uint64 { return (key | 1) << bits.OnesCount(countMask) }

// put counts one more copy of a row. It fails if there is no room for the row, or for its count.
func (b *Bag) put(key uint64) bool {
	for {
		switch slot, entry := b.slots.search(key, bagTag(key), countMask); {
		case slot == nil, entry&countMask == countMask:
			return false
		case slot.CompareAndSwap(entry, (entry|bagTag(key))+1):
			return true
		}
	}
}

// take takes one copy of a row out, if one is left.
func (b *Bag) take(key uint64) bool {
	for {
		switch slot, entry := b.slots.search(key, bagTag(key), countMask); {
		case entry&countMask == 0:
			return false
		case slot.CompareAndSwap(entry, entry-1):
			return true
		}
	}
}

// A note is the first bits of a row's tag, or 0 if the row must be kept.
type note uint32

func (n note) mayBeIn(left *tagSet) bool { return n == 0 || left.mayHold(uint64(n)<<32) }

// Remember takes every source row, and passes none.
func (b *Bag) Remember(columns []embedded.Vector, passes []bool) error {
	clear(passes)
	return b.remember(columns, make([]note, len(passes)))
}

// remember fills in the note of each row.
func (b *Bag) remember(columns []embedded.Vector, notes []note) error {
	batch := b.hash(columns, len(notes))
	defer batches.Put(batch)
	mustKeep := embedded.Values[bool](columns[0])
	if slices.Contains(mustKeep, true) {
		b.mustKeep.Store(true)
	}
	for row, key := range b.slots.approach(batch.keys) {
		if mustKeep[row] {
			continue
		}
		if !b.put(key) {
			return b.giveUp()
		}
		notes[row] = note(bagTag(key) >> 32)
	}
	b.addSource(batch.total(mustKeep))
	return nil
}

// SiftTarget takes every target row, and passes those that must be kept. It goes on
// however many differ, since each equal row that it left would have to be sorted.
func (b *Bag) SiftTarget(columns []embedded.Vector, passes []bool) error {
	batch := b.hash(columns, len(passes))
	defer batches.Put(batch)
	mustKeep := embedded.Values[bool](columns[0])
	for row, key := range b.slots.approach(batch.keys) {
		passes[row] = mustKeep[row] || !b.take(key)
	}
	b.addTarget(batch.total(passes), len(passes))
	return nil
}

// SourceSifter returns a predicate that takes every source row again, and passes those that must be kept.
// If there are none, the source need not be read.
func (b *Bag) SourceSifter() (_ embedded.Predicate, some bool) {
	left := b.leftTags()
	return b.sourceSifter(left), b.keepsAny(left)
}

func (b *Bag) keepsAny(left *tagSet) bool { return b.mustKeep.Load() || *left != tagSet{} }

// leftTags are those of the rows of which a copy is left.
func (b *Bag) leftTags() *tagSet {
	left := new(tagSet)
	for i := range b.slots {
		if entry := b.slots[i].Load(); entry&countMask != 0 {
			left.add(entry)
		}
	}
	return left
}

func (b *Bag) sourceSifter(left *tagSet) embedded.Predicate {
	return func(columns []embedded.Vector, passes []bool) error {
		batch := b.hash(columns, len(passes))
		defer batches.Put(batch)
		var taken total
		for row, mustKeep := range embedded.Values[bool](columns[0]) {
			key := batch.keys[row]
			isLeft := !mustKeep && left.mayHold(bagTag(key)) && b.take(key)
			if isLeft {
				taken.add(total{1, batch.seals[row]})
			}
			passes[row] = mustKeep || isLeft
		}
		b.addSource(taken.negated())
		return nil
	}
}
