package rows

import (
	"context"

	"driftline/model/compare"
	"driftline/probe/internal/embedded"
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

// explain gives the summary its causes and hints. The verdict stands without them, if memory runs out.
func (c *Comparison) explain(ctx context.Context) error {
	if c.options.NoCauses {
		return nil
	}
	err := c.result().Explain(ctx)
	if !embedded.OutOfMemory(err) {
		return err
	}
	c.summary.Notes = append(c.summary.Notes, "there was no memory to look for every cause; raise --memory-limit")
	return nil
}

// result is the comparison as package explain sees it.
func (c *Comparison) result() *explain.Result {
	return &explain.Result{
		Workspace: c.Workspace,
		Settings:  c.settings,
		Plan:      c.plan,
		Summary:   &c.summary,
		Cancels:   c.cancels,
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

func (e explainedSides) Prepare(ctx context.Context, column compare.Column) (err error) {
	alone := &Comparison{outcome: e.c.outcome}
	alone.plan = compare.Plan{Compared: []compare.Column{column}}
	if alone.query, err = alone.site.compile(alone.plan); err != nil {
		return err
	}
	for _, name := range rowsql.BothSides {
		if err := checkValues(ctx, alone.site, alone.query, name); err != nil {
			return err
		}
	}
	return alone.settleNotations(ctx)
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
