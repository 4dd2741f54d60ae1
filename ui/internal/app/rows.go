package app

import (
	"context"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe"
)

// CompareRows reads both sides whole and compares them. It writes nothing; the caller closes the result.
func (a *App) CompareRows(
	ctx context.Context, config compare.Config, opts probe.CompareOptions,
) (*probe.Comparison, error) {
	probe.ProtectSources(ctx, config.Source, config.Target)
	return a.prober.Compare(ctx, config, opts)
}

// ReadSchema returns a source's columns as a comparison would see them.
func (a *App) ReadSchema(ctx context.Context, source model.Source) (model.Schema, error) {
	return a.prober.ReadSchema(ctx, source)
}

// WriteDiscrepancies fills the configuration's output_path, if it has one, and returns the files written.
func WriteDiscrepancies(
	ctx context.Context, comparison *probe.Comparison, settings compare.Settings,
) ([]string, error) {
	if settings.OutputPath == "" {
		return nil, nil
	}
	return comparison.WriteDiscrepancies(ctx, settings.OutputPath, settings.OutputFormat)
}

// DescribeRows says where a comparison would run and with what SQL. It reads no rows.
func (a *App) DescribeRows(
	ctx context.Context, config compare.Config, opts probe.CompareOptions,
) (compare.Execution, error) {
	return a.prober.DescribeComparison(ctx, config, opts)
}

// A NamedComparison is a comparison that no file configures, such as one table of a migration.
type NamedComparison struct {
	Name    string
	Config  compare.Config
	Options probe.CompareOptions
	// Err says why a table could not be paired or keyed. It is listed, and never run.
	Err error
}
