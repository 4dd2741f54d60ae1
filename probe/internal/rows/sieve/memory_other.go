//go:build !linux

package sieve

func allocate(count int64) (slots, error) { return make(slots, count), nil }

func (slots) free() {}
