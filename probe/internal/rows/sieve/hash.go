package sieve

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"math"
	"unsafe"

	"driftline/probe/internal/embedded"
)

// A row is hashed by NH, the hash of UMAC (RFC 4418), in four lanes. In each lane, the two halves of
// each 64-bit word of the row are added to two secrets and multiplied, and the products are summed.
// Whatever two different rows hold, the chance that all four of their sums are equal is 2^-128.

// sums are a row's hash so far.
type sums [4]uint64

// A secret is what one word of a row is added to, in each lane.
type secret [4][2]uint32

func (s *sums) addWord(word uint64, to *secret) {
	for lane, halves := range to {
		s[lane] += uint64(uint32(word)+halves[0]) * uint64(uint32(word>>32)+halves[1])
	}
}

// randomize fills values that hold no pointer.
func randomize[T any](values []T) {
	size := len(values) * int(unsafe.Sizeof(values[0]))
	_, _ = rand.Read(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), size)) // it cannot fail
}

// A column holds the secrets of one column.
type column struct {
	width int
	// null is what a NULL adds to its row's sums.
	null  [1]sums
	words []secret
}

// newColumn hashes text word by word up to a length, which is at least that of a SHA-256.
func newColumn(width, longestText int) *column {
	c := &column{width: width, words: make([]secret, 2)}
	if width == 0 {
		c.words = make([]secret, 1+longestText/8)
	}
	randomize(c.null[:])
	randomize(c.words)
	return c
}

func (c *column) longestText() int { return 8 * (len(c.words) - 1) }

// add adds the column's part to the sums of each row. Text that is too long stands as its length and its SHA-256.
func (c *column) add(rows []sums, v embedded.Vector) {
	if hasTooLong := c.addQuickly(rows, v); !hasTooLong {
		return
	}
	for row := range rows {
		if !v.IsNull(row) && len(v.Bytes(row)) > c.longestText() {
			digest := sha256.Sum256(v.Bytes(row))
			c.addLongText(&rows[row], digest[:])
		}
	}
}

// addPortably is add on any processor. Of text that is too long, it adds only the length and the start.
func (c *column) addPortably(rows []sums, v embedded.Vector) (hasTooLong bool) {
	switch c.width {
	case 0:
		hasTooLong = c.addTexts(rows, v)
	case 1:
		addNumbers[uint8](c, rows, v)
	case 2:
		addNumbers[uint16](c, rows, v)
	case 4:
		addNumbers[uint32](c, rows, v)
	case 8:
		addNumbers[uint64](c, rows, v)
	default:
		for row, value := range embedded.Values[[2]uint64](v) {
			if !v.IsNull(row) {
				rows[row].addWord(value[0], &c.words[0])
				rows[row].addWord(value[1], &c.words[1])
			}
		}
	}
	for row := range v.Nulls {
		for lane, null := range c.null[0] {
			rows[row][lane] += null
		}
	}
	return hasTooLong
}

// addNumbers fills a word with copies of a short number, as vector instructions do.
func addNumbers[T uint8 | uint16 | uint32 | uint64](c *column, rows []sums, v embedded.Vector) {
	copies := math.MaxUint64 / uint64(^T(0))
	for row, value := range embedded.Values[T](v) {
		if !v.IsNull(row) {
			rows[row].addWord(uint64(value)*copies, &c.words[0])
		}
	}
}

func (c *column) addTexts(rows []sums, v embedded.Vector) (hasTooLong bool) {
	for row, cell := range embedded.Values[embedded.Cell](v) {
		if v.IsNull(row) {
			continue
		}
		rows[row].addWord(cell.Head, &c.words[0])
		switch length := int(uint32(cell.Head)); {
		case length <= embedded.ShortText:
			rows[row].addWord(cell.Tail, &c.words[1])
		case length <= c.longestText():
			c.addLongText(&rows[row], v.Bytes(row))
		default:
			hasTooLong = true
		}
	}
	return hasTooLong
}

// addLongText may take some bytes twice, which is harmless because the length is hashed too.
func (c *column) addLongText(to *sums, text []byte) {
	last := len(text) - 8
	for i := range (len(text) + 7) / 8 {
		to.addWord(binary.LittleEndian.Uint64(text[min(8*i, last):]), &c.words[1+i])
	}
}
