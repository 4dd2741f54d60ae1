package sieve

import (
	"slices"
	"sync"

	"driftline/probe/internal/embedded"
)

// A hasher hashes rows under secrets that are drawn for it alone.
type hasher struct {
	keys, values []*column
	sealer       *sealer
}

func newHasher(keyWidths, valueWidths []int) *hasher {
	// The secrets take four times the bytes of the text, and should stay in the cache.
	longestText := max(256, 1<<14/max(1, len(keyWidths)+len(valueWidths)))
	h := &hasher{sealer: newSealer()}
	for _, width := range keyWidths {
		h.keys = append(h.keys, newColumn(width, longestText))
	}
	for _, width := range valueWidths {
		h.values = append(h.values, newColumn(width, longestText))
	}
	return h
}

// A batch holds the hashes of some rows: a short one of each key, and the seal of each whole row.
type batch struct {
	keys  []uint64
	seals []seal
	sums  []sums
}

var batches = sync.Pool{New: func() any { return new(batch) }}

func resized[T any](values []T, count int) []T { return slices.Grow(values[:0], count)[:count] }

// hash skips the first column, which says whether a row must be kept. The values' columns may be left out.
func (h *hasher) hash(columns []embedded.Vector, count int) *batch {
	b := batches.Get().(*batch)
	b.keys, b.seals, b.sums = resized(b.keys, count), resized(b.seals, count), resized(b.sums, count)
	clear(b.sums)
	keys, values := columns[1:][:len(h.keys)], columns[1+len(h.keys):]
	for i, vector := range keys {
		h.keys[i].add(b.sums, vector)
	}
	h.sealer.seal(b.seals, b.sums)
	for row, seal := range b.seals {
		b.keys[row] = seal.low
	}
	if len(values) == 0 {
		return b
	}
	for i, vector := range values {
		h.values[i].add(b.sums, vector)
	}
	h.sealer.seal(b.seals, b.sums)
	return b
}

// total adds up the rows that are not kept.
func (b *batch) total(kept []bool) (sum total) {
	for row, seal := range b.seals {
		if !kept[row] {
			sum.add(total{1, seal})
		}
	}
	return sum
}
