package sieve

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"math/bits"

	"driftline/probe/internal/embedded"
)

// A row is hashed by vector multiply-shift (Dietzfelbinger, 1996): each 64-bit
// word of the row has a random 192-bit multiplier of its own, and the hash is
// the top 128 bits of the sum of the products. Whatever two different rows
// hold, the chance that their hashes are equal is 2^-128.

// A wide is a number modulo 2^192, lowest word first.
type wide struct{ low, middle, high uint64 }

func (w wide) plus(other wide) wide {
	low, carry := bits.Add64(w.low, other.low, 0)
	middle, carry := bits.Add64(w.middle, other.middle, carry)
	high, _ := bits.Add64(w.high, other.high, carry)
	return wide{low, middle, high}
}

func (w wide) times(word uint64) wide {
	carried, low := bits.Mul64(word, w.low)
	high, middle := bits.Mul64(word, w.middle)
	middle, carry := bits.Add64(middle, carried, 0)
	high, _ = bits.Add64(high, word*w.high, carry)
	return wide{low, middle, high}
}

func randomWide() wide {
	var random [24]byte
	_, _ = rand.Read(random[:]) // it cannot fail
	return wide{
		binary.LittleEndian.Uint64(random[:]), binary.LittleEndian.Uint64(random[8:]),
		binary.LittleEndian.Uint64(random[16:]),
	}
}

// longestText is the longest text that is hashed word by word. Longer text stands as its SHA-256.
const longestText = 256

// A column holds the multipliers of one column.
type column struct {
	width int
	null  wide
	words []wide
}

func newColumn(width int) *column {
	c := &column{width: width, null: randomWide(), words: make([]wide, 2)}
	if width == 0 {
		c.words = make([]wide, 1+longestText/8)
	}
	for i := range c.words {
		c.words[i] = randomWide()
	}
	return c
}

// add adds the column's part to the hash of each row.
func (c *column) add(hashes []wide, v embedded.Vector) {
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
		for row, value := range embedded.Values[[2]uint64](v) {
			if !v.IsNull(row) {
				hashes[row] = hashes[row].plus(c.words[0].times(value[0])).plus(c.words[1].times(value[1]))
			}
		}
	}
	for row := range v.Nulls {
		hashes[row] = hashes[row].plus(c.null)
	}
}

// addWords adds whatever a NULL holds and then takes it back, which is quicker than a test in each row.
func addWords[T uint8 | uint16 | uint32 | uint64](c *column, hashes []wide, v embedded.Vector) {
	values, multiplier := embedded.Values[T](v)[:len(hashes)], c.words[0]
	for row, value := range values {
		hashes[row] = hashes[row].plus(multiplier.times(uint64(value)))
	}
	negated := wide{^multiplier.low, ^multiplier.middle, ^multiplier.high}.plus(wide{low: 1})
	for row := range v.Nulls {
		hashes[row] = hashes[row].plus(negated.times(uint64(values[row])))
	}
}

func (c *column) addTexts(hashes []wide, v embedded.Vector) {
	cells := embedded.Values[[2]uint64](v)[:len(hashes)]
	for row := range cells {
		if v.IsNull(row) {
			continue
		}
		head, tail := cells[row][0], cells[row][1] // the head holds the length
		hash := hashes[row].plus(c.words[0].times(head))
		if uint32(head) <= embedded.ShortText {
			hashes[row] = hash.plus(c.words[1].times(tail))
		} else {
			hashes[row] = hash.plus(c.longText(v.Bytes(row)))
		}
	}
}

// longText may take some bytes twice, which is harmless because the length is hashed too.
func (c *column) longText(text []byte) (sum wide) {
	if len(text) > longestText {
		digest := sha256.Sum256(text)
		text = digest[:]
	}
	last := len(text) - 8
	for i, multiplier := range c.words[1 : 1+(len(text)+7)/8] {
		sum = sum.plus(multiplier.times(binary.LittleEndian.Uint64(text[min(8*i, last):])))
	}
	return sum
}
