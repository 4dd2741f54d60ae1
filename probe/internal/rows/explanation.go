package rows

import (
	"context"

	"driftline/model/compare"
	"driftline/probe/internal/rows/explain"
	"driftline/probe/internal/rows/rowsql"
)

// Suggest proposes rules for the columns that differ.
func (c *Comparison) Suggest(ctx context.Context, opts explain.SuggestOptions) (compare.Explanation, error) {
	if c.summary.Pushdown {
		return compare.Explanation{}, needsValues("rules are suggested from")
	}
	explanation, err := c.result().Suggest(ctx, opts)
	return explanation, c.failure(ctx, err)
}

// Crosswalk proposes value maps for the text columns that differ.
func (c *Comparison) Crosswalk(ctx context.Context, opts explain.CrosswalkOptions) ([]compare.ValueMapProposal, error) {
	proposals, err := c.result().Crosswalk(ctx, opts)
	return proposals, c.failure(ctx, err)
}

// result is the comparison as package explain sees it.
func (c *Comparison) result() *explain.Result {
	return &explain.Result{
		Workspace: c.Workspace,
		Settings:  c.settings,
		Plan:      c.plan,
		Summary:   &c.summary,
		Rows:      c.stored,
		Sides:     explainedSides{c},
	}
}

// explainedSides implements [explain.Sides].
type explainedSides struct{ c *Comparison }

func (e explainedSides) Resolve(settings compare.Settings) (compare.Plan, error) {
	return e.c.resolve(settings)
}

func (e explainedSides) Compile(plan compare.Plan) (*rowsql.Query, error) {
	return e.c.site.compile(plan)
}

func (e explainedSides) CheckValues(ctx context.Context, query *rowsql.Query, name compare.Side) error {
	return checkValues(ctx, e.c.site, query, name)
}

func (e explainedSides) FetchAllRows(ctx context.Context) error {
	e.c.mu.Lock()
	defer e.c.mu.Unlock()
	return e.c.site.fetchAllRows(ctx, e.c)
}

func (e explainedSides) AreOnServer() bool {
	_, isServer := e.c.site.(*server)
	return isServer
}

func (e explainedSides) Ask(ctx context.Context, purpose, query string) (string, error) {
	return e.c.site.ask(ctx, purpose, query)
}
