package sieve

import (
	"math/bits"
	"slices"
	"sync"

	"driftline/probe/internal/embedded"
)

// A Dense proves that a key of one number is unique, if its values lie close together, as counted ones do.
// It has a bit for each remainder of the key, and numbers with different remainders differ.
// Values that lie far apart soon share a remainder, so little is lost in trying them.
type Dense struct {
	mu     sync.Mutex
	seen   []uint64
	width  int
	gaveUp bool
}

// DenseSize is how many bytes a [Dense] for this many rows takes: at least eight bits for each.
func DenseSize(rows int64) int64 { return 8 << bits.Len64(uint64(rows/8)) }

// NewDense returns nil unless the key's [embedded.Width]s are those of one number.
func NewDense(rows int64, widths []int) *Dense {
	if len(widths) != 1 || widths[0] != 4 && widths[0] != 8 {
		return nil
	}
	return &Dense{seen: make([]uint64, DenseSize(rows)/8), width: widths[0]}
}

// Remember takes whether each row must be kept, and its key. It passes no row, and gives up unless all are new.
func (d *Dense) Remember(columns []embedded.Vector, passes []bool) error {
	clear(passes)
	d.mu.Lock()
	defer d.mu.Unlock()
	mark := markAll[uint64]
	if d.width == 4 {
		mark = markAll[uint32]
	}
	if slices.Contains(embedded.Values[bool](columns[0]), true) || !mark(d.seen, columns[1]) {
		d.gaveUp = true
		return ErrUseless
	}
	return nil
}

// GaveUp reports, after the pass, whether a key may repeat or a row had to be kept.
func (d *Dense) GaveUp() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.gaveUp
}

func markAll[T uint32 | uint64](seen []uint64, keys embedded.Vector) (areNew bool) {
	var again uint64
	for _, key := range embedded.Values[T](keys) {
		word, bit := &seen[uint64(key>>6)&uint64(len(seen)-1)], uint64(1)<<(key&63)
		again |= *word & bit
		*word |= bit
	}
	return again == 0
}
