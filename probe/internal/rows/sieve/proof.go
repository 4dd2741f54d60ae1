package sieve

import (
	"math/bits"
	"sync"
	"sync/atomic"

	"driftline/model/redact"
)

// A total counts some rows, and adds up their seals modulo 2^128.
type total struct {
	rows int64
	seal
}

func (t *total) add(other total) {
	var carry uint64
	t.low, carry = bits.Add64(t.low, other.low, 0)
	t.high += other.high + carry
	t.rows += other.rows
}

func (t total) negated() total {
	negated := total{0, seal{^t.low, ^t.high}}
	negated.add(total{-t.rows, seal{low: 1}})
	return negated
}

// A proof holds the totals of the rows that each side discards.
type proof struct {
	mu             sync.Mutex
	source, target total
	// seen counts the target's rows so far.
	seen   int64
	failed atomic.Bool
}

func (p *proof) addSource(rows total) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.source.add(rows)
}

// addTarget adds the rows that were discarded of a batch.
func (p *proof) addTarget(discarded total, batchSize int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.target.add(discarded)
	p.seen += int64(batchSize)
}

// fairTrial is the fewest rows from which to judge that most differ.
const fairTrial = 20000

// mostDiffer reports whether the target's rows so far make that clear.
func (p *proof) mostDiffer() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.seen > max(fairTrial, p.source.rows/10) && p.target.rows < p.seen/3
}

// ErrUseless stops a pass whose result would be of no use.
var ErrUseless = redact.Errorf("too few rows are equal")

func (p *proof) giveUp() error {
	p.failed.Store(true)
	return ErrUseless
}

// GaveUp reports whether the sieve itself stopped a pass.
func (p *proof) GaveUp() bool { return p.failed.Load() }

// Proven reports, after the last pass, whether both sides discarded the very same rows.
func (p *proof) Proven() bool { return p.source == p.target && !p.GaveUp() }
