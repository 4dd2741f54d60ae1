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

// Options say how a comparison reaches its sources and may use the machine. They never change its counts.
type Options struct {
	Connect     func(context.Context, model.Connection) (driver.Conn, error)
	Pool        *Pool
	MemoryLimit int64
	NoDigest    bool
	NoCauses    bool
	Progress    func(compare.Progress)
	Log         *slog.Logger
	Catalogs    *Catalogs

	// Tests set these, to hold twins against the plain engine on small files.
	twinsAlways, twinsNever bool
}

// A Comparison is a finished comparison, which keeps its differing rows until it is closed.
type Comparison struct {
	config  compare.Config
	summary compare.Summary
	outcome
	mu sync.Mutex
	// fileWarnings are those of the files that were last written.
	fileWarnings []string
	idle         idleness
	// baselines are those that were accepted.
	baselines []compare.Baseline
}

// An outcome is the differing rows of one reading of the sides, and how they were found.
type outcome struct {
	*sides
	site     site
	settings compare.Settings // with the key that was chosen
	plan     compare.Plan
	query    *rowsql.Query
	// cancels is whether rows paired as in [rowsql.Query.Cancelling].
	cancels bool
	// expectsChange is set while settling, when keys that are fetched later may correct the counts.
	expectsChange bool
	stored        rowsql.Stored
	index         *rowIndex // of the last filter
}

// Compare compares the rows of two sources. The caller must close the result.
func Compare(ctx context.Context, config compare.Config, opts Options) (*Comparison, error) {
	c, err := compareByCandidates(ctx, config, opts)
	if err != nil || !config.ProfileChanges || config.OnlyKeys != nil {
		return c, err
	}
	if err := c.addProfiles(ctx); err != nil {
		_ = c.Close()
		return nil, err
	}
	return c, nil
}

func compareOnce(ctx context.Context, config compare.Config, opts Options) (*Comparison, error) {
	filters, err := filtersOf(config)
	if err != nil {
		return nil, err
	}
	var c *Comparison
	if config.OnlyKeys == nil {
		c, err = compareAll(ctx, config, opts)
	} else {
		c, err = compareOnlyKeys(ctx, config, opts)
	}
	if err != nil {
		return nil, err
	}
	if filters != nil && config.OnlyKeys == nil && c.summary.SourceRows+c.summary.TargetRows == 0 {
		_ = c.Close()
		return nil, errNothingLeft
	}
	c.config = config
	c.summary.Filters = filters
	return c, nil
}

func compareAll(ctx context.Context, config compare.Config, opts Options) (*Comparison, error) {
	return compareAt(ctx, &config, opts, func(s *sides) (site, error) { return openSite(ctx, s, &config, false) })
}

// CompareReaders is Compare for rows that no driver reads.
func CompareReaders(
	ctx context.Context, settings compare.Settings, source, target Reader, opts Options,
) (*Comparison, error) {
	readers := map[compare.Side]Reader{compare.Source: source, compare.Target: target}
	config := compare.Config{Settings: settings}
	return compareAt(ctx, &config, opts, func(s *sides) (site, error) {
		read := func(ctx context.Context, name compare.Side, progress func(int64)) (embedded.Relation, error) {
			return readers[name](ctx, s.Engine, progress)
		}
		if err := s.load(ctx, read); err != nil {
			return nil, err
		}
		here := newLocal(s)
		return here, s.chooseKey(ctx, here, &config.Settings, false)
	})
}

func compareAt(
	ctx context.Context, config *compare.Config, opts Options, open func(*sides) (site, error),
) (*Comparison, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	s, err := openSides(ctx, *config, opts)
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
	c.summary.ConfigWarnings = config.Warnings
	s.isReusable.Store(true)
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
	stored := rowsql.Stored{Layout: rowsql.NewLayout(plan), Table: s.Engine.NewName("differences")}
	return &Comparison{
		summary: newSummary(plan, settings.Threshold),
		outcome: outcome{sides: s, site: at, settings: settings, plan: plan, query: query, stored: stored},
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
	c.summary.KeyChoice = s.keyChoice
	if err := c.settleNotations(ctx); err != nil {
		return nil, err
	}
	if err := at.run(ctx, c); err != nil {
		return nil, err
	}
	c.warnOfLosses()
	c.noteIdleTolerances()
	if err := c.warnOfLossyKeys(ctx); err != nil {
		return nil, err
	}
	return c, c.countForgiven(ctx)
}

// Summary returns the counts and the verdict.
func (c *Comparison) Summary() compare.Summary { return c.summary }

// Plan returns what was compared, and how.
func (c *Comparison) Plan() compare.Plan { return c.plan }

// Close discards the differing rows and every temporary file.
func (c *Comparison) Close() error { return c.close() }
