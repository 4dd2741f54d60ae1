// Package files reads tables that are kept in files, in any [store.Store].
package files

import (
	"context"
	"fmt"

	"driftline/model"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/files/store"
	"driftline/probe/internal/local"
)

// Open is the driver's [driver.Opener].
func Open(context.Context, model.Connection) (driver.Conn, error) { return conn{}, nil }

// A conn holds nothing, because each source brings its own storage options.
type conn struct{}

func (conn) Close() error { return nil }

func (conn) Schemas(ctx context.Context, reqs []model.Request) []driver.Answer {
	answers := make([]driver.Answer, len(reqs))
	for i, req := range reqs {
		answers[i].Schema, answers[i].Err = readSchema(ctx, req)
	}
	return answers
}

func readSchema(ctx context.Context, req model.Request) (model.Schema, error) {
	if req.Reading == model.XorqReading {
		return xorqSchema(ctx, req)
	}
	j := job{source: req.Source, depth: exactSchema, progress: func(int64) {}}
	d, err := j.run(ctx)
	if err != nil {
		return nil, err
	}
	return d.recordedSchema(), nil
}

func (conn) Attach(ctx context.Context, engine *local.Engine, req driver.AttachRequest) (local.Relation, error) {
	j := job{source: req.Source, depth: everyRow, engine: engine, hasKeys: req.HasKeys, progress: req.Progress}
	if req.SchemaOnly {
		j.depth = sampledSchema
	}
	d, err := j.run(ctx)
	if err != nil {
		return local.Relation{}, err
	}
	if d.From != "" {
		d.Rows = d.rows()
		return d.Relation, nil
	}
	empty, err := engine.Load(ctx, d.Schema(), nil, req.Progress)
	for i := range empty.Columns {
		if column := &empty.Columns[i]; d.Columns[i].DigitsSQL != "" {
			column.DigitsSQL, column.LeadingZeros = "CAST("+column.SQL+" AS VARCHAR)", d.Columns[i].LeadingZeros
		}
	}
	empty.Untyped, empty.Notes = d.Untyped, d.Notes
	return empty, err
}

func storeOf(ctx context.Context, source model.Source) (store.Store, error) {
	if len(source.Paths) == 0 {
		return nil, fmt.Errorf("a %s source needs a path", model.Files)
	}
	return store.For(ctx, source.Connection, nil)
}
