package embedded

import (
	"encoding/binary"
	"unsafe"
)

// VectorOf views values as a vector. A row is NULL if its bit of validity, which may be nil, is 0.
func VectorOf[T any](values []T, validity []uint64) Vector {
	return Vector{unsafe.Pointer(unsafe.SliceData(values)), unsafe.Pointer(unsafe.SliceData(validity)), len(values)}
}

// A Cell is text as a vector holds it. The head has its length and start, and the tail its rest or its address.
type Cell struct{ Head, Tail uint64 }

// CellOf hides a pointer to long text from the garbage collector, so the caller must keep that text alive.
func CellOf(text []byte) Cell {
	length := len(text)
	if length > ShortText {
		start := uint64(binary.LittleEndian.Uint32(text))
		return Cell{uint64(length) | start<<32, uint64(uintptr(unsafe.Pointer(&text[0])))}
	}
	if cap(text) < ShortText {
		var padded [ShortText]byte
		copy(padded[:], text)
		return shortCell(&padded, length)
	}
	return shortCell((*[ShortText]byte)(text[:ShortText]), length)
}

// shortCell masks what follows the text, which is quicker than copying so few bytes.
func shortCell(text *[ShortText]byte, length int) Cell {
	start := uint64(binary.LittleEndian.Uint32(text[:])) & (1<<(8*uint(length)) - 1)
	rest := binary.LittleEndian.Uint64(text[4:]) & (1<<(8*uint(max(length-4, 0))) - 1)
	return Cell{uint64(length) | start<<32, rest}
}
