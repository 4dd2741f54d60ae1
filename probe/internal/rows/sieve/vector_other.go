//go:build !amd64 || purego

package sieve

import "driftline/probe/internal/embedded"

func (c *column) addQuickly(rows []sums, v embedded.Vector) (hasTooLong bool) {
	return c.addPortably(rows, v)
}

func (s *sealer) seal(seals []seal, rows []sums) { s.sealPortably(seals, rows) }

// prefetch starts to bring the keys' slots into the cache.
func (s slots) prefetch(keys []uint64) {
	for _, key := range keys {
		s[s.home(key)].Load()
	}
}
