// Package rows is the row engine.
//
// A comparison opens two sides, resolves their columns and the settings to a plan, and runs that at a site:
// here in the embedded DuckDB, on the server that holds both tables, or here after two servers have
// digested theirs. Every site leaves its differing rows in one local table. Pages of rows, files, baselines
// and explanations are all read from that table.
package rows

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
)

// Options say how a comparison reaches its sources and may use the machine. They never change its result.
type Options struct {
	Connect     func(context.Context, model.Connection) (driver.Conn, error)
	MemoryLimit int64
	NoDigest    bool
	Progress    func(compare.Progress)
	Log         *slog.Logger
	Catalogs    *Catalogs
}

// A Comparison is a finished comparison, which keeps its differing rows until it is closed.
type Comparison struct {
	*sides
	site     site
	settings compare.Settings
	plan     compare.Plan
	query    *rowsql.Query
	summary  compare.Summary
	stored   rowsql.Stored

	mu    sync.Mutex
	index *rowIndex // of the last filter
}

// Compare compares the rows of two sources. The caller must close the result.
func Compare(ctx context.Context, config compare.Config, opts Options) (*Comparison, error) {
	return compareAt(ctx, config, opts, func(s *sides) (site, error) { return openSite(ctx, s, config, false) })
}

// CompareReaders is Compare for rows that no driver reads.
func CompareReaders(
	ctx context.Context, settings compare.Settings, source, target Reader, opts Options,
) (*Comparison, error) {
	readers := map[compare.Side]Reader{compare.Source: source, compare.Target: target}
	return compareAt(ctx, compare.Config{Settings: settings}, opts, func(s *sides) (site, error) {
		read := func(ctx context.Context, name compare.Side, progress func(int64)) (embedded.Relation, error) {
			return readers[name](ctx, s.Engine, progress)
		}
		return newLocal(s), s.load(ctx, read)
	})
}

func compareAt(
	ctx context.Context, config compare.Config, opts Options, open func(*sides) (site, error),
) (*Comparison, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	s, err := openSides(ctx, config, opts)
	if err != nil {
		return nil, err
	}
	var c *Comparison
	at, err := open(s)
	if err == nil {
		c, err = run(ctx, s, at, config.Settings)
	}
	if err != nil {
		_ = s.close()
		return nil, s.failure(ctx, err)
	}
	return c, nil
}

// prepare plans and compiles a comparison, and reads no row.
func prepare(s *sides, at site, settings compare.Settings) (*Comparison, error) {
	plan, err := s.resolve(settings)
	if err != nil {
		return nil, err
	}
	query, err := at.compile(plan)
	if err != nil {
		return nil, err
	}
	return &Comparison{
		sides:    s,
		site:     at,
		settings: settings,
		plan:     plan,
		query:    query,
		summary:  newSummary(plan, settings.Threshold),
		stored:   rowsql.Stored{Layout: rowsql.NewLayout(plan), Table: s.Engine.NewName("differences")},
	}, nil
}

// run compares sides that are open at a site. The result shares them.
func run(ctx context.Context, s *sides, at site, settings compare.Settings) (*Comparison, error) {
	c, err := prepare(s, at, settings)
	if err != nil {
		return nil, err
	}
	for _, name := range rowsql.BothSides {
		for _, note := range s.on(name).Notes {
			c.summary.Notes = append(c.summary.Notes, fmt.Sprintf("%s: %s", name, note))
		}
	}
	c.compareStructures(ctx)
	if err := c.settleNotations(ctx); err != nil {
		return nil, err
	}
	if err := at.run(ctx, c); err != nil {
		return nil, err
	}
	c.warnOfLosses()
	return c, c.warnOfLossyKeys(ctx)
}

// Summary returns the counts and the verdict.
func (c *Comparison) Summary() compare.Summary { return c.summary }

// Plan returns what was compared, and how.
func (c *Comparison) Plan() compare.Plan { return c.plan }

// Close discards the differing rows and every temporary file.
func (c *Comparison) Close() error { return c.close() }
