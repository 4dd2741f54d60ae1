package sieve

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"math/bits"

	"driftline/probe/internal/local"
)

// A row is hashed by vector multiply-shift (Dietzfelbinger, 1996): each 64-bit
// word of the row has a random 192-bit multiplier of its own, and the hash is
// the top 128 bits of the sum of the products. Whatever two different rows
// hold, the chance that their hashes are equal is 2^-128.

// A wide is a number modulo 2^192, lowest word first.
type wide struct{ low, middle, high uint64 }

// addLow and addMiddle together add a product. The compiler inlines each, but not add.
func (w *wide) addLow(word uint64, multiplier *wide) {
	high, low := bits.Mul64(word, multiplier.low)
	w.low, low = bits.Add64(w.low, low, 0)
	w.middle, low = bits.Add64(w.middle, high, low)
	w.high, _ = bits.Add64(w.high, word*multiplier.high, low)
}

func (w *wide) addMiddle(word uint64, multiplier *wide) {
	high, low := bits.Mul64(word, multiplier.middle)
	w.middle, low = bits.Add64(w.middle, low, 0)
	w.high, _ = bits.Add64(w.high, high, low)
}

func (w *wide) add(word uint64, multiplier *wide) {
	w.addLow(word, multiplier)
	w.addMiddle(word, multiplier)
}

// longestText is the longest text that is hashed word by word. Longer text stands as its SHA-256.
const longestText = 256

// A column holds the multipliers of one column.
type column struct {
	width        int
	null, length wide
	words        [longestText/8 + 1]wide
}

func randomWide() wide {
	var random [24]byte
	_, _ = rand.Read(random[:]) // it cannot fail
	return wide{binary.LittleEndian.Uint64(random[:]), binary.LittleEndian.Uint64(random[8:]), binary.LittleEndian.Uint64(random[16:])}
}

func newColumn(width int) *column {
	c := &column{width: width, null: randomWide(), length: randomWide()}
	for i := range c.words {
		if c.words[i] = randomWide(); width > 0 && i == 1 {
			break
		}
	}
	return c
}

// add adds the column's part to the hash of each row.
func (c *column) add(hashes []wide, v local.Vector) {
	switch c.width {
	case 0:
		c.addTexts(hashes, v)
	case 1:
		addWords[uint8](c, hashes, v)
	case 2:
		addWords[uint16](c, hashes, v)
	case 4:
		addWords[uint32](c, hashes, v)
	case 8:
		addWords[uint64](c, hashes, v)
	default:
		for row, value := range local.Values[[2]uint64](v) {
			if v.IsNull(row) {
				hashes[row].add(1, &c.null)
			} else {
				hashes[row].add(value[0], &c.words[0])
				hashes[row].add(value[1], &c.words[1])
			}
		}
	}
}

func addWords[T uint8 | uint16 | uint32 | uint64](c *column, hashes []wide, v local.Vector) {
	for row, value := range local.Values[T](v) {
		word, multiplier := uint64(value), &c.words[0]
		if v.IsNull(row) {
			word, multiplier = 1, &c.null
		}
		hash := &hashes[row]
		hash.addLow(word, multiplier)
		hash.addMiddle(word, multiplier)
	}
}

func (c *column) addTexts(hashes []wide, v local.Vector) {
	for row := range hashes {
		hash := &hashes[row]
		if v.IsNull(row) {
			hash.add(1, &c.null)
			continue
		}
		text := v.Bytes(row)
		hash.addLow(uint64(len(text)), &c.length)
		hash.addMiddle(uint64(len(text)), &c.length)
		if len(text) > longestText {
			digest := sha256.Sum256(text)
			text = digest[:]
		}
		i := 0
		for ; 8*i+8 < len(text); i++ {
			word := binary.LittleEndian.Uint64(text[8*i:])
			hash.addLow(word, &c.words[i])
			hash.addMiddle(word, &c.words[i])
		}
		word := lastWord(text)
		hash.addLow(word, &c.words[i])
		hash.addMiddle(word, &c.words[i])
	}
}

// lastWord packs the last eight bytes of text, or all of a shorter one. It may
// repeat a byte, which is harmless because the length is hashed too.
func lastWord(text []byte) uint64 {
	switch n := len(text); {
	case n >= 8:
		return binary.LittleEndian.Uint64(text[n-8:])
	case n >= 4:
		return uint64(binary.LittleEndian.Uint32(text)) | uint64(binary.LittleEndian.Uint32(text[n-4:]))<<32
	case n > 0:
		return uint64(text[0]) | uint64(text[n/2])<<8 | uint64(text[n-1])<<16
	}
	return 0
}
