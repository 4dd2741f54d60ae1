// Package sieve sets aside the pairs of rows that are certainly equal, so that
// the engine need join only the rest.
//
// It remembers eight bytes of each source row, which is enough to guess which
// target rows are equal. No verdict rests on that guess. Each side's discarded
// rows are also summed as 128-bit digests, AES of a universal hash under keys
// drawn for this run, and the guess stands only if the two sums agree.
package sieve

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"math/bits"
	"sync"
	"sync/atomic"

	"driftline/probe/internal/embedded"
)

// A Sieve is used in four passes, in the order of its methods. Each pass takes
// columns in one order: whether the row must be kept whatever it holds, then
// the key's parts, then the values.
type Sieve struct {
	keys, values []*column
	offset       wide
	cipher       cipher.Block
	slots        slots

	mu        sync.Mutex
	source    tally // of the rows not known to be kept
	target    tally // of the discarded rows
	probed    int64
	contested atomic.Bool
	failed    atomic.Bool
}

type tally struct {
	rows      int64
	low, high uint64
}

func (t *tally) add(other tally) {
	var carry uint64
	t.low, carry = bits.Add64(t.low, other.low, 0)
	t.high, t.rows = t.high+other.high+carry, t.rows+other.rows
}

func (t tally) negated() tally {
	negated := tally{low: ^t.low, high: ^t.high}
	negated.add(tally{rows: -t.rows, low: 1})
	return negated
}

// Size is how many bytes a sieve for this many source rows takes.
func Size(rows int64) int64 { return 8 * slotsFor(rows) }

// New returns a sieve for a source of this many rows, whose columns have these [embedded.Width]s. Close it.
func New(rows int64, keyWidths, valueWidths []int) (*Sieve, error) {
	s := &Sieve{offset: randomWide()}
	for _, width := range keyWidths {
		s.keys = append(s.keys, newColumn(width))
	}
	for _, width := range valueWidths {
		s.values = append(s.values, newColumn(width))
	}
	key := make([]byte, 16)
	_, _ = rand.Read(key) // it cannot fail
	s.cipher, _ = aes.NewCipher(key)
	var err error
	s.slots, err = allocate(slotsFor(rows))
	return s, err
}

// Close frees the sieve's memory. No pass may be running.
func (s *Sieve) Close() { s.slots.free(); s.slots = nil }

// errUseless stops a pass whose result would be of no use.
var errUseless = errors.New("the sieve gave up")

func (s *Sieve) giveUp() error {
	s.failed.Store(true)
	return errUseless
}

// GaveUp reports whether the sieve itself stopped a pass.
func (s *Sieve) GaveUp() bool { return s.failed.Load() }

// KeysAreUnique reports, after Remember, that no two rows share a key. False is not certain.
func (s *Sieve) KeysAreUnique() bool { return !s.contested.Load() && !s.GaveUp() }

// A batch holds the hashes of some rows.
type batch struct {
	keys   []uint64
	rows   []wide
	blocks [][aes.BlockSize]byte
}

var batches = sync.Pool{New: func() any { return new(batch) }}

func (s *Sieve) hash(columns []embedded.Vector, count int) *batch {
	b := batches.Get().(*batch)
	if cap(b.keys) < count {
		*b = batch{make([]uint64, count), make([]wide, count), make([][aes.BlockSize]byte, count)}
	}
	b.keys, b.rows, b.blocks = b.keys[:count], b.rows[:count], b.blocks[:count]
	for row := range b.rows {
		b.rows[row] = s.offset
	}
	for i, key := range s.keys {
		key.add(b.rows, columns[1+i])
	}
	for row, hash := range b.rows {
		// Consecutive keys have evenly spaced hashes, which could crowd the same slots.
		high, low := bits.Mul64(hash.high, hash.middle|1)
		b.keys[row] = high ^ low
	}
	for i, values := range columns[1+len(s.keys):] {
		s.values[i].add(b.rows, values)
	}
	return b
}

// digest sums the rows that are not kept. Without AES, two values that swapped rows would leave the sum as it was.
func (s *Sieve) digest(b *batch, kept []bool) (sum tally) {
	for row, hash := range b.rows {
		binary.LittleEndian.PutUint64(b.blocks[row][:], hash.middle)
		binary.LittleEndian.PutUint64(b.blocks[row][8:], hash.high)
	}
	for row := range b.blocks {
		s.cipher.Encrypt(b.blocks[row][:], b.blocks[row][:])
	}
	for row := range b.blocks {
		block := &b.blocks[row]
		if !kept[row] {
			sum.add(tally{1, binary.LittleEndian.Uint64(block[:]), binary.LittleEndian.Uint64(block[8:])})
		}
	}
	return sum
}

// Remember takes every source row, and passes none.
func (s *Sieve) Remember(columns []embedded.Vector, passes []bool) error {
	b := s.hash(columns, len(passes))
	defer batches.Put(b)
	s.slots.warm(b.keys)
	for row, mustKeep := range embedded.Values[bool](columns[0]) {
		isNew, fits := s.slots.insert(b.keys[row], b.rows[row].high, mustKeep)
		if !fits {
			return s.giveUp() // the source has grown since it was counted
		}
		if !isNew {
			s.contested.Store(true)
		}
	}
	clear(passes)
	sum := s.digest(b, passes)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.source.add(sum)
	return nil
}

// SiftTarget takes every target row, and passes those that must be kept. It
// gives up if a key may repeat, or once it is clear that most rows differ.
func (s *Sieve) SiftTarget(columns []embedded.Vector, passes []bool) error {
	b := s.hash(columns, len(passes))
	defer batches.Put(b)
	s.slots.warm(b.keys)
	for row, mustKeep := range embedded.Values[bool](columns[0]) {
		equal, again := s.slots.visit(b.keys[row], b.rows[row].high, mustKeep)
		if again {
			return s.giveUp()
		}
		passes[row] = !equal
	}
	sum := s.digest(b, passes)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.target.add(sum)
	s.probed += int64(len(passes))
	const fairTrial = 20000
	if s.probed > max(fairTrial, s.source.rows/10) && s.target.rows < s.probed/3 {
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
	sum := s.digest(b, passes)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.source.add(sum.negated())
	return nil
}

// Proven reports whether each side lost the very same rows, and no row that is
// left shares a key with one of them.
func (s *Sieve) Proven() bool { return s.source == s.target && !s.GaveUp() }
