package probe

import (
	"context"
	"log/slog"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/rows"
)

// CompareOptions say how a comparison may use the machine. They never change its verdict or its counts.
type CompareOptions struct {
	// MemoryLimit is how many bytes the engine may hold before it spills to disk. 0 takes a default.
	MemoryLimit int64
	// NoDigest reads every row of two tables on different servers, and not only those whose digests differ.
	NoDigest bool
	// NoCauses leaves the summary without causes and hints, which take a pass over the differing rows.
	NoCauses bool
	// Progress, if set, is called from time to time, by one goroutine at once.
	Progress func(compare.Progress)
	// Log, if set, gets a line for each side read and each statement. None holds SQL, a value or a secret.
	Log *slog.Logger
	// Catalogs, if set, is what [Prober.ReadCatalogs] read of the migration that the comparison is part of.
	Catalogs *Catalogs
}

func (o CompareOptions) forRows() rows.Options {
	return rows.Options{
		MemoryLimit: o.MemoryLimit, NoDigest: o.NoDigest, NoCauses: o.NoCauses,
		Progress: o.Progress, Log: o.Log, Catalogs: (*rows.Catalogs)(o.Catalogs),
	}
}

// rowOptions lets the row engine connect through p. Only connecting has a deadline.
func (p *Prober) rowOptions(opts CompareOptions) rows.Options {
	options := opts.forRows()
	options.Pool = p.pool
	options.Connect = func(ctx context.Context, connection model.Connection) (driver.Conn, error) {
		return withDeadline(ctx, p.timeout, func(ctx context.Context) (driver.Conn, error) {
			return p.open(ctx, connection)
		})
	}
	return options
}

// Compare compares the rows of two sources. An error is a [*compare.ConfigError],
// a [*compare.DataIntegrityError], a [*compare.ConnectorError], or that of ctx.
// The caller must close the result.
func (p *Prober) Compare(ctx context.Context, config compare.Config, opts CompareOptions) (*Comparison, error) {
	if config.Accepted == nil {
		return newComparison(rows.Compare(ctx, config, p.rowOptions(opts)))
	}
	config.Accepted.LendKey(&config.Settings)
	comparison, err := newComparison(rows.Compare(ctx, config, p.rowOptions(opts)))
	if err != nil {
		return nil, err
	}
	if err := comparison.Accept(ctx, *config.Accepted); err != nil {
		_ = comparison.Close() // the first error says more
		return nil, err
	}
	return comparison, nil
}

// PlanComparison checks a configuration against its sources' columns, and reads
// no rows. A text file's types are those of a sample. Errors are as for [Prober.Compare].
func (p *Prober) PlanComparison(ctx context.Context, config compare.Config) (compare.Plan, error) {
	execution, err := p.DescribeComparison(ctx, config, CompareOptions{})
	return execution.Plan, err
}

// DescribeComparison is [Prober.PlanComparison], and also says where the comparison would run, why, and with what SQL.
func (p *Prober) DescribeComparison(
	ctx context.Context, config compare.Config, opts CompareOptions,
) (execution compare.Execution, err error) {
	return rows.Describe(ctx, config, p.rowOptions(opts))
}

// ReadSchema returns a source's columns as a comparison would see them, and
// reads no rows. A text file's types are those of a sample. Errors are as for [Prober.Compare].
func (p *Prober) ReadSchema(ctx context.Context, source model.Source) (model.Schema, error) {
	return rows.ReadSchema(ctx, source, p.rowOptions(CompareOptions{}))
}

// CandidateKeys finds what could pair the rows of two sources. If either
// declares a primary key whose columns both have, that is the answer, and no
// row is read. Otherwise unique lists the columns that on both sides hold no
// NULL and no value twice. An error is a [*compare.ConnectorError], or that of ctx.
func (p *Prober) CandidateKeys(
	ctx context.Context, source, target model.Source,
) (declared, unique []string, err error) {
	return rows.CandidateKeys(ctx, source, target, p.rowOptions(CompareOptions{}))
}

// CheckSettings finds, without opening a source, the rules and filters that no run could
// honour, and as warnings those that it may not.
func CheckSettings(config compare.Config) (faults, warnings []compare.FieldFault) {
	return rows.CheckSettings(config)
}

// RequireValues returns a [*compare.ConfigError] if a comparison would run under pushdown,
// where [Comparison.Suggest] and [Comparison.Baseline] fail. It spares the server that run.
func RequireValues(config compare.Config) error { return rows.RequireValues(config) }
