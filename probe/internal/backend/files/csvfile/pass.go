package csvfile

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/parquet"

	"driftline/probe/internal/backend/files/spool"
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
	stopped  bool

	// Only the worker whose turn it is to commit changes these.
	left    int64
	widened bool
	err     error
}

func (p *pass) run(ctx context.Context) error {
	p.Counts, p.previous = make([]int64, len(p.files)), make(chan struct{})
	close(p.previous)
	parsers := []*parser{p.newParser(p.sampling)}
	isLimited := p.left < math.MaxInt64 // then a block must know how many rows came before it
	for !isLimited && len(parsers) < min(runtime.GOMAXPROCS(0), mostWorkers) {
		parsers = append(parsers, p.newParser(p.sampling))
	}
	var workers sync.WaitGroup
	for _, parser := range parsers {
		workers.Go(func() { p.work(ctx, parser, isLimited) })
	}
	workers.Wait()
	for _, parser := range parsers {
		for i, column := range parser.columns {
			p.facts[i].merge(column.facts)
		}
	}
	if p.current != nil {
		return errors.Join(p.err, p.current.Close())
	}
	return p.err
}

// A turn is one block and its place in the order.
type turn struct {
	block
	from       *body
	err        error
	wait, done chan struct{}
}

func (p *pass) work(ctx context.Context, parser *parser, isLimited bool) {
	var buffer []byte
	for limit := int64(math.MaxInt64); ; {
		turn, ok := p.take(ctx, &buffer)
		if !ok {
			return
		}
		if isLimited {
			limit = p.left
		}
		rows := 0
		if turn.err == nil {
			if rows, turn.err = parser.parse(turn.from, turn.block, limit); turn.err != nil {
				turn.err = fmt.Errorf("%s: %w", p.files[turn.from.at].Name, turn.err)
			}
		}
		<-turn.wait
		if p.err == nil {
			p.err = p.commit(turn, parser, rows)
		}
		if p.err != nil || p.left == 0 {
			p.reading.Lock()
			p.stopped = true
			p.reading.Unlock()
		}
		close(turn.done)
	}
}

func (p *pass) take(ctx context.Context, buffer *[]byte) (t turn, ok bool) {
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
			if !p.sampling && !p.current.ended && cap(*buffer) < blockSize {
				*buffer = make([]byte, 0, blockSize)
			}
			t.from = p.current
			if t.block, *buffer, t.err = p.current.cut(*buffer); t.err == nil && len(t.text) == 0 {
				p.current, t.err = nil, p.current.Close()
			}
		}
	}
	if t.err != nil {
		t.err = fmt.Errorf("%s: %w", p.files[p.opened-1].Name, t.err)
	} else {
		t.err = ctx.Err()
	}
	t.wait, t.done, p.stopped = p.previous, make(chan struct{}), t.err != nil
	p.previous = t.done
	return t, true
}

func (p *pass) open(at int) (err error) {
	if p.current, err = openBody(p.files[at], p.opts); err != nil {
		return err
	}
	if !slices.Equal(p.current.header, p.Headers[at]) {
		return errors.New("the file changed while it was read")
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
	if t.err != nil {
		return t.err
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
