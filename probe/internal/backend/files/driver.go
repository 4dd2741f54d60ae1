// Package files reads tables that are kept in files, in any [store.Store].
package files

import (
	"context"
	"sync"

	"driftline/model"
	"driftline/probe/internal/backend/files/store"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/driver/guard"
	"driftline/probe/internal/embedded"

	"driftline/model/redact"
)

// Open is the driver's [driver.Opener].
func Open(ctx context.Context, connection model.Connection) (driver.Conn, error) {
	from, err := store.For(ctx, connection)
	return conn{from, store.WithPipes(from)}, err
}

type conn struct {
	store store.Store
	// withPipes serves only comparisons. A check of a recorded schema must not wait on a pipe, or empty it.
	withPipes store.Store
}

var errNoPath = redact.Errorf("a file source needs a path")

func (conn) Close() error { return nil }

func (c conn) Schemas(ctx context.Context, reqs []model.Request) []driver.Answer {
	answers := make([]driver.Answer, len(reqs))
	for i, req := range reqs {
		guard.Protect(ctx, req.Source)
		answers[i].Schema, answers[i].Err = c.schema(ctx, req)
	}
	return answers
}

func (c conn) schema(ctx context.Context, req model.Request) (model.Schema, error) {
	switch {
	case len(req.Source.Paths) == 0:
		return nil, errNoPath
	case req.Reading == model.XorqReading:
		return xorqSchema(ctx, c.store, req)
	}
	j := job{source: req.Source, depth: exactSchema, progress: func(int64) {}}
	d, err := j.run(ctx, c.store)
	if err != nil {
		return nil, err
	}
	schema := d.Schema()
	for i, column := range d.Columns {
		if column.LeadingZeros { // with no other side to say that 007 is a number, it is text
			schema[i].Type = model.Type{Kind: model.String}
		}
		schema[i] = j.quirks.mark(schema[i])
	}
	return schema, nil
}

func (c conn) Attach(
	ctx context.Context, engine *embedded.Engine, req driver.AttachRequest,
) (embedded.Relation, error) {
	if len(req.Source.Paths) == 0 {
		return embedded.Relation{}, errNoPath
	}
	guard.Protect(ctx, req.Source)
	return c.attach(ctx, jobOf(engine, req))
}

func jobOf(engine *embedded.Engine, req driver.AttachRequest) job {
	j := job{
		source: req.Source, depth: everyRow, engine: engine, progress: req.Progress,
		hasKeys: req.HasKeys, loose: req.LooseFiles, peek: req.Peek,
		mayBeStored: req.MayBeStored, head: req.Head, copies: new(sync.Map),
	}
	if req.SchemaOnly {
		j.depth = sampledSchema
	}
	return j
}

func (c conn) attach(ctx context.Context, j job) (embedded.Relation, error) {
	plain := j
	plain.mayBeStored = false
	d, err := j.run(ctx, c.withPipes)
	if err != nil {
		return embedded.Relation{}, err
	}
	d.Notes = append(d.Notes, IgnoredOptions(j.source.Connection)...)
	if d.isText {
		j.readWhole = func(ctx context.Context) (embedded.Relation, error) { return c.attach(ctx, plain) }
		d.Reread = func(ctx context.Context, retyping embedded.Retyping) (embedded.Relation, error) {
			again := plain
			again.retyping, again.progress = retyping, func(int64) {}
			return c.attach(ctx, again)
		}
	}
	if d.From != "" {
		d.Rows = d.rows()
		j.whole = d.Relation
		return d.Relation, nil
	}
	empty, err := j.engine.Load(ctx, d.Schema(), nil, j.progress)
	for i := range empty.Columns {
		column := &empty.Columns[i]
		if d.Columns[i].DigitsSQL != "" {
			column.DigitsSQL = "CAST(" + column.SQL + " AS VARCHAR)"
			column.LeadingZeros = d.Columns[i].LeadingZeros
		}
	}
	empty.Untyped, empty.Notes, empty.EmptyRows = d.Untyped, d.Notes, d.EmptyRows
	return empty, err
}
