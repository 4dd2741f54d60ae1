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

// Remember takes every source row, and passes none.
func (b *Bag) Remember(columns []embedded.Vector, passes []bool) error {
	batch := b.hash(columns, len(passes))
	defer batches.Put(batch)
	b.slots.warm(batch.keys)
	mustKeep := embedded.Values[bool](columns[0])
	if slices.Contains(mustKeep, true) {
		b.mustKeep.Store(true)
	}
	for row, key := range batch.keys {
		if !mustKeep[row] && !b.put(key) {
			return b.giveUp()
		}
	}
	clear(passes)
	b.addSource(b.sum(batch, mustKeep))
	return nil
}

// SiftTarget takes every target row, and passes those that must be kept. It goes on
// however many differ, since each equal row that it left would have to be sorted.
func (b *Bag) SiftTarget(columns []embedded.Vector, passes []bool) error {
	batch := b.hash(columns, len(passes))
	defer batches.Put(batch)
	b.slots.warm(batch.keys)
	for row, mustKeep := range embedded.Values[bool](columns[0]) {
		passes[row] = mustKeep || !b.take(batch.keys[row])
	}
	b.addTarget(b.sum(batch, passes), len(passes))
	return nil
}

// SourceSifter returns a predicate that takes every source row again, and passes those that must be kept.
// If there are none, the source need not be read.
func (b *Bag) SourceSifter() (_ embedded.Predicate, some bool) {
	left := new(tagSet)
	for i := range b.slots {
		if entry := b.slots[i].Load(); entry&countMask != 0 {
			left.add(entry)
		}
	}
	return func(columns []embedded.Vector, passes []bool) error {
		batch := b.hash(columns, len(passes))
		defer batches.Put(batch)
		var taken total
		for row, mustKeep := range embedded.Values[bool](columns[0]) {
			key := batch.keys[row]
			isLeft := !mustKeep && left.mayHold(bagTag(key)) && b.take(key)
			if isLeft {
				taken.add(b.seal(batch.rows[row]))
			}
			passes[row] = mustKeep || isLeft
		}
		b.addSource(taken.negated())
		return nil
	}, b.mustKeep.Load() || *left != tagSet{}
}
