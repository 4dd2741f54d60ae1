package rows

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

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
	return c.result().NoteAmbiguousText(ctx)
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
	rest, err := l.sift(ctx, c.plan, c.query)
	defer l.Drop(ctx, rest.tables...)
	if err != nil {
		return err
	}
	for _, name := range rowsql.BothSides {
		if err := checkValues(ctx, l, rest.query, name); err != nil {
			return err
		}
	}
	for _, name := range rowsql.BothSides {
		if err := l.checkKeys(ctx, c, rest.query, name); err != nil {
			return err
		}
	}
	return l.Exec(ctx, "comparing rows", rowsql.Create(c.stored.Table, rest.query.Differences()))
}

// shownValues is how many values an error gives as examples.
const shownValues = 3

func (l *local) checkKeys(ctx context.Context, c *Comparison, query *rowsql.Query, name compare.Side) error {
	if query == c.query { // no sieve has narrowed it, so it may be large
		if unique, err := l.surelyUnique(ctx, query, name); unique || err != nil {
			return err
		}
	}
	repeated, err := countRepeats(ctx, l, query, name)
	if err != nil || repeated == 0 {
		return err
	}
	var examples []string
	var times int64
	parts := make([]sql.NullString, len(c.plan.Keys))
	fields := append([]any{&times}, workspace.Pointers(parts)...)
	err = l.Engine.Each(ctx, query.RepeatedKeys(name, shownValues), fields, func() {
		var spelled []string
		for i, key := range c.plan.Keys {
			spelled = append(spelled, key.Name+"="+workspace.Brief(workspace.ValueOf(parts[i], key.On(name).Type)))
		}
		examples = append(examples, fmt.Sprintf("%s (%s)", strings.Join(spelled, " "), workspace.Counted(times, "row")))
	})
	if err != nil {
		return err
	}
	return l.repeatError(c.plan, name, repeated, examples)
}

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

func (l *local) describe(c *Comparison) compare.Execution {
	var statements script
	statements.addChecks(c.query, rowsql.BothSides[:]...)
	statements.add("find the rows that differ (of large sides, among those not proven equal by their hashes)",
		c.query.Differences())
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
	return execution
}

// Every row is here already, so there is nothing to fetch.

func (*local) fetchKeys(context.Context, *Comparison) error    { return nil }
func (*local) fetchAllRows(context.Context, *Comparison) error { return nil }

func (*local) fetchCells(context.Context, *Comparison, func(difference) bool) (*rowsql.Stored, error) {
	return nil, nil
}

func (*local) ask(_ context.Context, _, query string) (string, error) { return query, nil }
