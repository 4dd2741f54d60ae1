package probe

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
)

// CompareOptions say how a comparison may use the machine. They never change its result.
type CompareOptions struct {
	// MemoryLimit is how many bytes the engine may hold before it spills to disk. 0 takes a default.
	MemoryLimit int64
	// NoDigest reads every row of two tables on different servers, and not only those whose digests differ.
	NoDigest bool
	// Progress, if set, is called from time to time, by one goroutine at once.
	Progress func(compare.Progress)
	// Log, if set, gets a line for each side read and each statement. None holds SQL, a value or a secret.
	Log *slog.Logger
}

// A Comparison is a finished comparison, which keeps its differing rows until
// it is closed. It is safe for concurrent use.
type Comparison struct {
	sides    *sides
	settings compare.Settings
	plan     compare.Plan
	query    *rowsql.Query
	summary  compare.Summary

	// table holds the differing rows in the local engine.
	table  string
	layout rowsql.Layout
	// lacksKeys is set while the table holds only a server's sample.
	lacksKeys bool

	mu    sync.Mutex
	index *rowIndex // of the last filter
}

// Compare compares the rows of two sources. An error is a [*compare.ConfigError],
// a [*compare.DataIntegrityError], a [*compare.ConnectorError], or that of ctx.
// The caller must close the result.
func (p *Prober) Compare(ctx context.Context, config compare.Config, opts CompareOptions) (*Comparison, error) {
	return compareSides(ctx, config.Settings, opts, func(s *sides) error { return p.reach(ctx, s, config, false) })
}

func compareSides(
	ctx context.Context, settings compare.Settings, opts CompareOptions, attach func(*sides) error,
) (*Comparison, error) {
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	s, err := openSides(ctx, opts)
	if err != nil {
		return nil, err
	}
	var c *Comparison
	if err = attach(s); err == nil {
		c, err = s.compare(ctx, settings)
	}
	if err != nil {
		_ = s.close()
		return nil, s.explain(ctx, err)
	}
	return c, nil
}

// Summary returns the counts and the verdict.
func (c *Comparison) Summary() compare.Summary { return c.summary }

// Plan returns what was compared, and how.
func (c *Comparison) Plan() compare.Plan { return c.plan }

// Close discards the differing rows and every temporary file.
func (c *Comparison) Close() error { return c.sides.close() }

// explain gives a failure one of the types that Compare promises, with no secret in it.
func (s *sides) explain(ctx context.Context, err error) error {
	var config *compare.ConfigError
	var integrity *compare.DataIntegrityError
	var connector *compare.ConnectorError
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.As(err, &config), errors.As(err, &integrity), errors.As(err, &connector):
		return err
	}
	return &compare.ConnectorError{
		Message: s.redact(fmt.Sprintf("the comparison could not finish: %s", s.engine.Explain(err))),
	}
}
