//go:build !purego

package sieve

import (
	"golang.org/x/sys/cpu"

	"driftline/probe/internal/embedded"
)

var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasAES

func (c *column) addQuickly(rows []sums, v embedded.Vector) (hasTooLong bool) {
	if !hasVectors || len(rows) == 0 {
		return c.addPortably(rows, v)
	}
	return addAVX2(rows, &embedded.Values[byte](v)[0], v.Validity(), c.width, c.words, &c.null[0])
}

func (s *sealer) seal(seals []seal, rows []sums) {
	if !hasVectors {
		s.sealPortably(seals, rows)
		return
	}
	sealAESNI(seals[:len(rows)], rows, &s.key)
}

// prefetch starts to bring the keys' slots into the cache.
func (s slots) prefetch(keys []uint64) { prefetchHomes(s, keys) }

//go:noescape
func addAVX2(rows []sums, values *byte, validity []uint64, width int, words []secret, null *sums) (hasTooLong bool)

//go:noescape
func sealAESNI(seals []seal, rows []sums, key *[16]byte)

//go:noescape
func prefetchHomes(table slots, keys []uint64)
