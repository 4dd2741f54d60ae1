// Package files reads tables that are kept in files, in any [store.Store].
package files

import (
	"context"
	"fmt"

	"driftline/model"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/files/store"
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
	return ownSchema(ctx, req.Source)
}

func storeOf(ctx context.Context, source model.Source) (store.Store, error) {
	if len(source.Paths) == 0 {
		return nil, fmt.Errorf("a %s source needs a path", model.Files)
	}
	return store.For(ctx, source.Connection, nil)
}

// inputsOf finds the files of a source. A path that finds none is [driver.Missing].
func inputsOf(ctx context.Context, source model.Source) ([]input, error) {
	from, err := storeOf(ctx, source)
	if err != nil {
		return nil, err
	}
	return locate(ctx, from, source.Paths, source.Options["glob"] != false)
}
