package sieve

import (
	"iter"
	"math/bits"
	"sync/atomic"
)

// slots is a set of source rows, found by the hash of their keys. A slot that is
// not 0 holds 32 bits of that hash, 30 bits of the row's own, and a state.
type slots []atomic.Uint64

const (
	waiting = iota // for its target row
	paired         // with a target row that looks equal
	visited        // by a target row that does not
	kept           // whatever the target holds: its key may repeat, or it was asked for

	stateMask = 3
	tagMask   = 0xffffffff << 32
)

// longestSearch ends a search in slots that are far fuller than they were made for.
const longestSearch = 1 << 12

// slotsFor leaves more slots empty, which makes searches shorter, while that costs little memory.
func slotsFor(rows int64) int64 { return rows + max(min(rows, 1<<23), rows*3/8) + 64 }

func entryFor(key, row uint64) uint64 { return (key|1)<<32 | row>>34<<2 }

func (s slots) home(key uint64) int {
	at, _ := bits.Mul64(key, uint64(len(s)))
	return int(at)
}

// approach yields each key in turn, while the slots of later ones are on their way into the cache.
func (s slots) approach(keys []uint64) iter.Seq2[int, uint64] {
	const step, lead = 8, 24
	return func(yield func(int, uint64) bool) {
		s.prefetch(keys[:min(lead, len(keys))])
		for row, key := range keys {
			if ahead := row + lead; row%step == 0 && ahead < len(keys) {
				s.prefetch(keys[ahead:min(ahead+step, len(keys))])
			}
			if !yield(row, key) {
				return
			}
		}
	}
}

// find returns the key's slot and what it holds, or else the empty one where it belongs.
func (s slots) find(key uint64) (slot *atomic.Uint64, entry uint64) {
	return s.search(key, entryFor(key, 0), ^uint64(tagMask))
}

// search is find for the entry that equals a tag in all but some bits.
func (s slots) search(key, tag, ignored uint64) (slot *atomic.Uint64, entry uint64) {
	at := s.home(key)
	for range longestSearch {
		if entry = s[at].Load(); entry == 0 || entry&^ignored == tag {
			return &s[at], entry
		}
		at++
		if at == len(s) {
			at = 0
		}
	}
	return nil, 0
}

func (s slots) insert(key, row uint64, mustKeep bool) (isNew, fits bool) {
	entry := entryFor(key, row)
	if mustKeep {
		entry |= kept
	}
	for {
		switch slot, found := s.find(key); {
		case slot == nil:
			return false, false
		case found != 0:
			slot.Or(kept)
			return false, true
		case slot.CompareAndSwap(0, entry):
			return true, true
		}
	}
}

// visit reports whether a target row looks equal to its source row, and whether another has been there.
func (s slots) visit(key, row uint64, mustKeep bool) (equal, again bool) {
	slot, entry := s.find(key)
	if entry == 0 || entry&stateMask == kept {
		return false, false
	}
	state := uint64(visited)
	if equal = !mustKeep && entry == entryFor(key, row); equal {
		state = paired
	}
	return equal, entry&stateMask != waiting || !slot.CompareAndSwap(entry, entry|state)
}

func (s slots) isPaired(key uint64) bool {
	_, entry := s.find(key)
	return entry&stateMask == paired
}

// A tagSet has a bit for the first bits of each tag. It fits in the cache, as the slots do not.
type tagSet [1 << (tagSetBits - 6)]uint64

const tagSetBits = 23

func (t *tagSet) add(entry uint64) {
	bit := entry >> (64 - tagSetBits)
	t[bit>>6] |= 1 << (bit & 63)
}

func (t *tagSet) mayHold(entry uint64) bool {
	bit := entry >> (64 - tagSetBits)
	return t[bit>>6]>>(bit&63)&1 != 0
}

func (s slots) unpairedTags() *tagSet {
	tags := new(tagSet)
	for i := range s {
		// One test that is seldom true, since no branch could predict which slots are empty.
		if entry := s[i].Load(); min(entry, entry&stateMask^paired) != 0 {
			tags.add(entry)
		}
	}
	return tags
}
