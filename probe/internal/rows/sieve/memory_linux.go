package sieve

import (
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"unsafe"
)

// allocate asks for huge pages, without which most of a search is spent translating its address.
func allocate(count int64) (slots, error) {
	memory, err := syscall.Mmap(-1, 0, int(8*count), syscall.PROT_READ|syscall.PROT_WRITE,
		syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		return nil, err
	}
	_ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) // only advice
	touch(memory)
	return unsafe.Slice((*atomic.Uint64)(unsafe.Pointer(&memory[0])), count), nil
}

// touch writes to each page, on every core. A page first read, then written, would fault twice.
func touch(memory []byte) {
	var workers sync.WaitGroup
	for part := range slices.Chunk(memory, len(memory)/runtime.GOMAXPROCS(0)+1) {
		workers.Go(func() {
			for at := 0; at < len(part); at += os.Getpagesize() {
				part[at] = 0
			}
		})
	}
	workers.Wait()
}

func (s slots) free() {
	if s != nil {
		_ = syscall.Munmap(unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), 8*len(s)))
	}
}
