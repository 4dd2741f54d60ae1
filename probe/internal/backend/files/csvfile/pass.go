package csvfile

import (
	"cmp"
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/parquet"
	"golang.org/x/sync/errgroup"

	"driftline/probe/internal/backend/files/spool"

	"driftline/model/redact"
)

const (
	blockSize   = 8 << 20 // also the size of a spooled row group
	mostWorkers = 8       // more would only wait for the one that reads
)

// A pass reads the files once. Workers take blocks in turn, parse them at the
// same time, and commit them in order, so the first fault in a file is the one reported.
type pass struct {
	*Table
	sampling bool
	spool    *spool.Writer // nil to keep no rows
	progress func(rows int64)

	reading  sync.Mutex
	current  *body
	opened   int           // files so far
	previous chan struct{} // closed once the latest block is committed
	stopped  bool          // a file could not be read

	// Only the worker whose turn it is to commit changes these.
	left    int64
	widened bool
}

func (p *pass) run(ctx context.Context) error {
	p.Counts, p.strays = make([]int64, len(p.files)), nil
	p.tally = tally{columns: make([]columnTally, len(p.names))}
	p.previous = make(chan struct{})
	close(p.previous)

	isLimited := p.left < math.MaxInt64 // then a block must know how many rows came before it
	parsers := []*parser{p.newParser(p.sampling)}
	for !isLimited && len(parsers) < min(runtime.GOMAXPROCS(0), mostWorkers) {
		parsers = append(parsers, p.newParser(p.sampling))
	}
	workers, running := errgroup.WithContext(ctx)
	for _, parser := range parsers {
		workers.Go(func() error { return p.work(running, parser, isLimited) })
	}
	err := workers.Wait()
	for _, parser := range parsers {
		p.tally.add(parser.tally)
		for i, column := range parser.columns {
			p.facts[i].merge(column.facts)
		}
	}
	if p.current != nil {
		return errors.Join(err, p.current.Close())
	}
	return err
}

// A turn is one block and its place in the order.
type turn struct {
	block
	from            *body
	isFirst, isLast bool // in its file
	err             error
	wait, done      chan struct{}
}

func (p *pass) work(ctx context.Context, parser *parser, isLimited bool) error {
	var buffer []byte
	for limit := int64(math.MaxInt64); limit > 0; {
		turn, ok := p.take(&buffer)
		if !ok {
			return nil
		}
		if isLimited {
			limit = p.left
		}
		rows := 0
		if turn.err == nil {
			if rows, turn.err = parser.parse(turn, limit); turn.err != nil {
				turn.err = redact.Errorf("%s: %w", p.files[turn.from.at].Name, turn.err)
			}
		}
		select {
		case <-turn.wait:
		case <-ctx.Done():
		}
		if err := cmp.Or(ctx.Err(), turn.err); err != nil {
			return err
		}
		if err := p.commit(turn, parser, rows); err != nil {
			return err
		}
		close(turn.done)
		limit -= int64(rows)
	}
	return nil
}

func (p *pass) take(buffer *[]byte) (t turn, ok bool) {
	p.reading.Lock()
	defer p.reading.Unlock()
	for len(t.text) == 0 && t.err == nil {
		switch {
		case p.stopped || p.current == nil && p.opened == len(p.files):
			return turn{}, false
		case p.current == nil:
			p.opened++
			t.err = p.open(p.opened - 1)
		default:
			t = p.cut(buffer)
		}
	}
	if t.err != nil {
		t.err = redact.Errorf("%s: %w", p.files[p.opened-1].Name, t.err)
		p.stopped = true
	}
	t.wait, t.done = p.previous, make(chan struct{})
	p.previous = t.done
	return t, true
}

// cut takes the next block of the current file, and closes the file once it has no more.
func (p *pass) cut(buffer *[]byte) turn {
	from := p.current
	if !p.sampling && !from.ended && cap(*buffer) < blockSize {
		*buffer = make([]byte, 0, blockSize)
	}
	t := turn{from: from, isFirst: !from.begun}
	t.block, *buffer, t.err = from.cut(*buffer)
	t.isLast, from.begun = from.ended, true
	if t.err == nil && len(t.text) == 0 {
		p.current = nil
		t.err = from.Close()
	}
	return t
}

var errChanged = redact.Errorf("the file changed while it was read")

func (p *pass) open(at int) (err error) {
	if p.current, err = openBody(p.files[at], p.opts); err != nil {
		return err
	}
	if !slices.Equal(p.current.header, p.Headers[at]) {
		return errChanged
	}
	places := make(map[string]int, len(p.names))
	for i, name := range p.current.header {
		places[name] = i + 1
	}
	for _, name := range p.names {
		p.current.places = append(p.current.places, places[name]-1)
	}
	p.current.at = at
	return nil
}

func (p *pass) commit(t turn, parser *parser, rows int) error {
	for _, note := range parser.strays {
		if note != "" && len(p.files) > 1 {
			note = p.files[t.from.at].Name + ": " + note
		}
		if note != "" {
			p.strays = append(p.strays, note)
		}
	}
	p.Counts[t.from.at] += int64(rows)
	p.left -= int64(rows)
	p.progress(int64(rows))
	p.widened = p.widened || slices.ContainsFunc(parser.columns, func(c columnParser) bool {
		return c.form != c.facts.form()
	})
	if p.spool == nil || p.widened { // the rest of this pass only gathers facts for the next
		return nil
	}
	return p.spool.WriteGroup(parser.values, rows)
}

func (t *Table) forms() []form {
	forms := make([]form, len(t.facts))
	for i := range forms {
		forms[i] = t.facts[i].form()
	}
	return forms
}

func physicalTypes(forms []form) []parquet.Type {
	types := make([]parquet.Type, len(forms))
	for i, form := range forms {
		types[i] = form.physical
	}
	return types
}
