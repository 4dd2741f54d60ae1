// Package explain says why the cells of a finished comparison differ, and which rules would make them match.
package explain

import (
	"context"

	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
	"driftline/probe/internal/rows/workspace"
)

// A Result is a finished comparison.
type Result struct {
	*workspace.Workspace
	Settings compare.Settings
	Plan     compare.Plan
	Summary  *compare.Summary
	// Cancels is whether rows paired as in [rowsql.Query.Cancelling].
	Cancels bool
	// Rows are those that differ.
	Rows  rowsql.Stored
	Sides Sides
}

// Sides are the two datasets of a comparison, wherever they are.
type Sides interface {
	// Resolve plans a comparison of them under other settings, and Compile gives a plan's SQL.
	Resolve(settings compare.Settings) (compare.Plan, error)
	Compile(plan compare.Plan) (*rowsql.Query, error)
	// Prepare settles the notation of a column's text, as a run would. It fails where a run would be refused.
	Prepare(ctx context.Context, column compare.Column) error
	// FetchAllRows must come before a query that needs the matching rows too, which digests leave on their servers.
	FetchAllRows(ctx context.Context) error
	// AreOnServer reports whether Compile gives a server's SQL.
	AreOnServer() bool
	// Ask turns a query over the sides into one that gives its answer in the embedded engine.
	Ask(ctx context.Context, purpose, query string) (string, error)
}
