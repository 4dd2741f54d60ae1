package sieve

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"math/bits"
	"sync"

	"driftline/probe/internal/embedded"
)

// A hasher hashes rows under secrets that are drawn for it alone.
type hasher struct {
	keys, values []*column
	offset       wide
	cipher       cipher.Block
}

func newHasher(keyWidths, valueWidths []int) *hasher {
	h := &hasher{offset: randomWide()}
	for _, width := range keyWidths {
		h.keys = append(h.keys, newColumn(width))
	}
	for _, width := range valueWidths {
		h.values = append(h.values, newColumn(width))
	}
	secret := make([]byte, 16)
	_, _ = rand.Read(secret) // it cannot fail
	h.cipher, _ = aes.NewCipher(secret)
	return h
}

// A batch holds the hashes of some rows: a short one of each key, and a long one of each whole row.
type batch struct {
	keys   []uint64
	rows   []wide
	blocks [][aes.BlockSize]byte
}

var batches = sync.Pool{New: func() any { return new(batch) }}

// hash skips the first column, which says whether a row must be kept. The values' columns may be left out.
func (h *hasher) hash(columns []embedded.Vector, count int) *batch {
	b := batches.Get().(*batch)
	if cap(b.keys) < count {
		*b = batch{make([]uint64, count), make([]wide, count), make([][aes.BlockSize]byte, count)}
	}
	b.keys, b.rows, b.blocks = b.keys[:count], b.rows[:count], b.blocks[:count]
	for row := range b.rows {
		b.rows[row] = h.offset
	}
	for i, key := range h.keys {
		key.add(b.rows, columns[1+i])
	}
	for row, hash := range b.rows {
		// Consecutive keys have evenly spaced hashes, which could crowd the same slots.
		high, low := bits.Mul64(hash.high, hash.middle|1)
		b.keys[row] = high ^ low
	}
	for i, values := range columns[1+len(h.keys):] {
		h.values[i].add(b.rows, values)
	}
	return b
}

// seal encrypts a row's hash. The hash is linear, so without this two values
// that swapped rows would leave the sum of the rows' hashes as it was.
func (h *hasher) seal(hash wide) total {
	var block [aes.BlockSize]byte
	putHash(&block, hash)
	h.cipher.Encrypt(block[:], block[:])
	return totalOf(&block)
}

// sum seals and adds up the rows that are not kept. Each step has a loop of its own, which is quicker.
func (h *hasher) sum(b *batch, kept []bool) (sum total) {
	for row, hash := range b.rows {
		putHash(&b.blocks[row], hash)
	}
	for row := range b.blocks {
		h.cipher.Encrypt(b.blocks[row][:], b.blocks[row][:])
	}
	for row := range b.blocks {
		if !kept[row] {
			sum.add(totalOf(&b.blocks[row]))
		}
	}
	return sum
}

func putHash(block *[aes.BlockSize]byte, hash wide) {
	binary.LittleEndian.PutUint64(block[:], hash.middle)
	binary.LittleEndian.PutUint64(block[8:], hash.high)
}

func totalOf(block *[aes.BlockSize]byte) total {
	return total{1, binary.LittleEndian.Uint64(block[:]), binary.LittleEndian.Uint64(block[8:])}
}
