package csvfile

import (
	"encoding/binary"
	"math/bits"
)

// These look at up to 16 bytes at once, where a loop would mispredict the end of most numbers.

// nonDigits has a bit for each of a cell's bytes that is no digit. It fails if the cell is empty or
// too long, or too near the end of its buffer.
func nonDigits(cell []byte) (found uint, ok bool) {
	const size = 16
	if uint(len(cell)-1) >= size || cap(cell) < size {
		return 0, false
	}
	padded := (*[size]byte)(cell[:size])
	found = nonDigitsOf(binary.LittleEndian.Uint64(padded[:])) | nonDigitsOf(binary.LittleEndian.Uint64(padded[8:]))<<8
	return found & (1<<(len(cell)&31) - 1), true
}

func nonDigitsOf(word uint64) uint {
	const ones, gather = 0x0101010101010101, 0x0102040810204080
	word ^= '0' * ones // a digit becomes its value
	aboveNine := (word&(0x7f*ones) + (0x7f-9)*ones | word) >> 7 & ones
	return uint(aboveNine * gather >> 56)
}

// isSmallInteger is true only of cells that [smallInteger] reads.
func isSmallInteger(cell []byte) bool {
	found, ok := nonDigits(cell)
	return ok && found == 0 && (cell[0] != '0' || len(cell) == 1)
}

// shortFloatDigits counts digits as [smallFloat] does, for some of the cells that it reads.
func shortFloatDigits(cell []byte) (whole, scale int, ok bool) {
	found, ok := nonDigits(cell)
	whole = bits.TrailingZeros(found)
	if !ok || found&(found-1) != 0 || whole == 0 || whole >= len(cell) || cell[whole] != '.' {
		return 0, 0, false
	}
	return whole, len(cell) - whole - 1, true
}
