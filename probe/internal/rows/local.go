package rows

import (
	"context"
	"database/sql"

	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
	"driftline/probe/internal/rows/workspace"
)

// local is the site that compares two sides in the embedded DuckDB.
type local struct {
	*sides
	// pushdown says why two tables of one DuckDB file are compared in place, if they are.
	// The result then shows no more than a server would have sent.
	pushdown string
	// whyNoDigests is set if digests were tried first.
	whyNoDigests string
	// siftFrom is how many rows a side needs for a sieve to be used.
	siftFrom int64
	// sparesSieve is set, for one comparison, if twins have shown that a sieve by key would be wasted.
	sparesSieve bool
}

func newLocal(s *sides) *local { return &local{sides: s, siftFrom: worthSifting} }

func (l *local) compile(plan compare.Plan) (*rowsql.Query, error) {
	return rowsql.Compile(plan, l.Dialect, l.source.table(plan, compare.Source), l.target.table(plan, compare.Target))
}

func (l *local) run(ctx context.Context, c *Comparison) error {
	if l.whyNoDigests != "" {
		c.summary.Notes = append(c.summary.Notes, l.whyNoDigests)
	}
	if err := l.countRows(ctx); err != nil {
		return err
	}
	c.summary.SourceRows += l.source.Rows
	c.summary.TargetRows += l.target.Rows
	if l.source.Rows+l.target.Rows == 0 && l.pushdown == "" {
		// Digests leave most tables of a migration so, and planning their joins would be most of their cost.
		if len(c.plan.Keys) == 0 {
			c.noteCancelling()
		}
		return l.Exec(ctx, "storing no rows", c.stored.CreateEmpty())
	}
	if err := l.findDifferences(ctx, c); err != nil {
		return err
	}
	if err := c.takeWarnings(ctx); err != nil {
		return err
	}
	if l.pushdown != "" {
		c.summary.Pushdown = true
		c.stored.IsSample = true
		if err := l.Exec(ctx, "choosing the sample", c.stored.MarkSample(c.settings.PushdownSampleRows)); err != nil {
			return err
		}
	}
	if err := c.tally(ctx); err != nil {
		return err
	}
	return c.noteColumnsThatDiffer(ctx)
}

// countRows counts the sides that were not counted as they were read.
func (l *local) countRows(ctx context.Context) error {
	if err := l.Engine.ExpectColumns(ctx, len(l.source.Columns)+len(l.target.Columns)); err != nil {
		return err
	}
	for _, name := range rowsql.BothSides {
		side := l.on(name)
		if side.Rows >= 0 {
			continue
		}
		if err := l.Scan(ctx, "counting the "+string(name), rowsql.Count(side.From), &side.Rows); err != nil {
			return err
		}
	}
	l.Advance(func(p *compare.Progress) {
		*p = compare.Progress{Stage: "comparing", SourceRows: l.source.Rows, TargetRows: l.target.Rows}
	})
	return nil
}

// findDifferences checks the sides, and stores the rows that differ.
func (l *local) findDifferences(ctx context.Context, c *Comparison) error {
	rest := remainder{query: c.query, isWhole: true}
	defer func() { l.Drop(ctx, rest.tables...) }()
	hasKey := len(c.plan.Keys) > 0
	sift := l.siftWholeRows
	if hasKey {
		sift = l.siftByKey
	}
	if err := sift(ctx, c.plan, &rest); err != nil {
		return err
	}
	for _, name := range rowsql.BothSides {
		if err := checkValues(ctx, l, rest.query, name); err != nil {
			return err
		}
	}
	query, err := l.pairing(ctx, c, &rest)
	if err != nil {
		return err
	}
	return l.join(ctx, c, query, &rest)
}

// pairing returns the query that pairs the remainder's rows: by their key, or by cancelling where that will not do.
func (l *local) pairing(ctx context.Context, c *Comparison, rest *remainder) (*rowsql.Query, error) {
	if len(c.plan.Keys) == 0 {
		return c.cancel(rest.query)
	}
	mustCancel, err := l.checkKeys(ctx, c, *rest)
	if !mustCancel || err != nil {
		return rest.query, err
	}
	if rest.isWhole {
		if err := l.siftWholeRows(ctx, c.plan, rest); err != nil {
			return nil, err
		}
	}
	return c.cancel(rest.query)
}

func (l *local) canCountForgiven(_ context.Context, c *Comparison) (bool, error) {
	return c.affordsForgiven(max(l.source.Rows, l.target.Rows)), nil
}

func (c *Comparison) affordsForgiven(rows int64) bool {
	return rows <= alwaysCounted || c.settings.CountForgiven && !c.cancels
}

// shownValues is how many values an error gives as examples.
const shownValues = 3

func (l *local) counts(ctx context.Context, purpose, query string, n int) ([]int64, error) {
	counts := make([]int64, n)
	return counts, l.Scan(ctx, purpose, rowsql.AsCounts(query), workspace.Pointers(counts)...)
}

func (l *local) guardError(
	ctx context.Context, query *rowsql.Query, name compare.Side, guard rowsql.Guard, count int64,
) error {
	var examples []string
	var text sql.NullString
	err := l.Engine.Each(ctx, query.Offenders(name, guard, shownValues), []any{&text}, func() {
		examples = append(examples, workspace.Brief(workspace.ValueOf(text, guard.Step.From)))
	})
	if err != nil {
		return err
	}
	return l.castError(name, guard, count, examples)
}

func (l *local) describe(c *Comparison) (compare.Execution, error) {
	var statements script
	statements.addChecks(c, rowsql.BothSides[:]...)
	query, err := c.expectedQuery()
	if err != nil {
		return compare.Execution{}, err
	}
	statements.add("find the rows that differ (of large sides, among those not proven equal by their hashes)",
		query.Differences())
	execution := compare.Execution{Place: "here, in the embedded DuckDB", Statements: statements}
	switch {
	case l.pushdown != "":
		execution.Place = "in " + l.source.origin.Connection.String()
		execution.Reason = l.pushdown
	case l.whyNoDigests != "":
		execution.Reason = l.whyNoDigests
	case onOneConnection(l.source.origin, l.target.origin):
		execution.Reason = "pushdown is not set, so both sides' rows are read"
	default:
		execution.Reason = "the sides are not two tables on one connection, so their rows are read"
	}
	return execution, nil
}

// Every row is here already, so there is nothing to fetch.

func (l *local) fetchKeys(_ context.Context, c *Comparison) error {
	if l.pushdown != "" && len(c.plan.Keys) == 0 && !c.summary.IsPerfectMatch() {
		return errNoKeyToFetch
	}
	return nil
}

func (*local) fetchAllRows(context.Context, *Comparison) error { return nil }

func (*local) fetchCells(context.Context, *Comparison, func(difference) bool) (*rowsql.Stored, error) {
	return nil, nil
}

func (*local) ask(_ context.Context, _, query string) (string, error) { return query, nil }
