package app

import (
	"context"

	"driftline/model/compare"
	"driftline/probe"
)

// DescribeRows says where a comparison would run and with what SQL. It reads no rows.
func (a *App) DescribeRows(ctx context.Context, config compare.Config, opts probe.CompareOptions) (compare.Execution, error) {
	return a.prober.DescribeComparison(ctx, config, opts)
}
