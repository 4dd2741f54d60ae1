package board

import (
	"context"
	"slices"
	"time"

	"driftline/catalog"
	"driftline/ui/internal/app"
)

const (
	// Updates are gathered for this long, because a frame is drawn for each batch.
	batchWindow = 25 * time.Millisecond
	// The most updates that are applied between two frames.
	batchSize = 500
)

// A Check rereads the catalogs and probes some entries, in the background.
type Check struct {
	ctx     context.Context
	cancel  context.CancelFunc
	updates chan update
	started time.Time
	partial bool

	app     *app.App
	project catalog.Project
	skip    map[string]bool // the IDs of the entries that are left out
	firstID string
}

// An update is applied on the explorer's goroutine. All but a check's first concern one entry.
type update func(*Board)

// A Batch is what a check has found since the last one.
type Batch struct {
	Check   *Check
	updates []update
	done    bool
}

// Start awaits a check of some entries, or all if entries is nil, beginning with first,
// which may be nil. Entries that are new to a catalog are checked too. The caller runs it.
func (b *Board) Start(ctx context.Context, entries []*Group, first *Group, now time.Time) *Check {
	c := &Check{
		updates: make(chan update, batchSize),
		started: now,
		partial: entries != nil,
		app:     b.app,
		project: b.project,
		skip:    map[string]bool{},
	}
	c.ctx, c.cancel = context.WithCancel(ctx)
	b.hasNewDBT = false
	if first != nil {
		c.firstID = first.ID
	}
	if !c.partial {
		entries = b.Entries
	} else {
		entries = withOtherReadings(entries)
	}
	for _, entry := range entries {
		c.await(entry)
	}
	awaited := map[*Check]bool{}
	for _, entry := range b.Entries {
		awaited[entry.check] = true
		if entry.check != c {
			c.skip[entry.ID] = true
		}
	}
	b.checks = append(slices.DeleteFunc(b.checks, func(old *Check) bool {
		if !awaited[old] {
			old.cancel()
		}
		return !awaited[old]
	}), c)
	b.refresh()
	return c
}

// withOtherReadings adds an entry for each other way in which the same sources
// are read, as by xorq's rules, so that every reader of them gets an answer.
func withOtherReadings(entries []*Group) []*Group {
	asked, sources := map[string]bool{"": true}, map[*Group]bool{}
	for _, entry := range entries {
		for _, reading := range entry.Readings {
			asked[reading.request], sources[reading.Source] = true, true
		}
	}
	for source := range sources {
		for _, reading := range source.Readings {
			if !asked[reading.request] {
				asked[reading.request] = true
				entries = append(entries, reading.Entry)
			}
		}
	}
	return entries
}

func (c *Check) await(entry *Group) {
	entry.check = c
	for _, reading := range entry.Readings {
		reading.setAsked(c.started)
	}
}

// Next waits for a batch. Like Run, it is for another goroutine.
func (c *Check) Next() Batch {
	batch := Batch{Check: c}
	var full <-chan time.Time
	for len(batch.updates) < batchSize {
		select {
		case next, open := <-c.updates:
			if batch.done = !open; batch.done {
				return batch
			}
			batch.updates = append(batch.updates, next)
			if full == nil {
				full = time.After(batchWindow)
			}
		case <-full:
			return batch
		}
	}
	return batch
}

// Apply takes a batch, and reports whether more will follow. The lists are sorted only when a check ends.
func (b *Board) Apply(batch Batch) (more bool) {
	if !slices.Contains(b.checks, batch.Check) {
		return false // cancelled or superseded
	}
	for _, apply := range batch.updates {
		apply(b)
	}
	if batch.done {
		b.finish(batch.Check)
	} else {
		b.refresh()
	}
	return !batch.done
}

// Busy reports whether a check is running.
func (b *Board) Busy() bool { return len(b.checks) > 0 }

// Cancel stops every check. What they had not reached keeps its old result.
func (b *Board) Cancel() {
	for b.Busy() {
		b.finish(b.checks[0])
	}
}

func (b *Board) finish(c *Check) {
	c.cancel()
	b.checks = slices.DeleteFunc(b.checks, func(other *Check) bool { return other == c })
	for _, entry := range b.Entries {
		if entry.check == c {
			entry.check = nil
			for _, reading := range entry.Readings {
				reading.setAsked(time.Time{})
			}
		}
	}
	b.refresh()
	b.sort()
}

// awaiting returns an entry's reading if c is the check that it waits for.
func (b *Board) awaiting(c *Check, id string, recording int) *Reading {
	if entry := b.entries[id]; entry != nil && entry.check == c && recording < len(entry.Checked.Recordings) {
		return entry.Readings[recording]
	}
	return nil
}

// share lets one probe answer the entries that a partial check left out, so
// that no two rows disagree about one source.
func share(from *Reading) {
	for _, other := range from.Source.Readings {
		if other != from && from.request != "" && other.request == from.request &&
			other.Entry.check != from.Entry.check {
			other.observe(slices.Index(other.Entry.Readings, other), other.Judge(from.Live))
			if from.History != nil {
				other.setHistory(from.History)
			}
		}
	}
}
