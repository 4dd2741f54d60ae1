package sieve

import (
	"sync/atomic"
	"syscall"
	"unsafe"
)

// allocate asks for huge pages, without which most of a search is spent translating its address.
func allocate(count int64) (slots, error) {
	memory, err := syscall.Mmap(-1, 0, int(8*count), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		return nil, err
	}
	_ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) // only advice
	clear(memory)                                      // a page first read, then written, would fault twice
	return unsafe.Slice((*atomic.Uint64)(unsafe.Pointer(&memory[0])), count), nil
}

func (s slots) free() {
	if s != nil {
		_ = syscall.Munmap(unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), 8*len(s)))
	}
}
