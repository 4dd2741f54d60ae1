package rows

import (
	"context"
	"errors"
	"slices"

	"driftline/model/compare"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
)

// An aggregate is an expression over the table of differences, and where its value goes.
type aggregate struct {
	sql  string
	into any
}

// aggregatesAtOnce is bounded since binding them takes the square of their number.
const aggregatesAtOnce = 128

func (c *Comparison) gather(ctx context.Context, purpose string, aggregates []aggregate) error {
	for batch := range slices.Chunk(aggregates, aggregatesAtOnce) {
		selected := make([]string, len(batch))
		fields := make([]any, len(batch))
		for i, one := range batch {
			selected[i], fields[i] = one.sql, one.into
		}
		if err := c.Scan(ctx, purpose, c.stored.Aggregate(selected), fields...); err != nil {
			return err
		}
	}
	return nil
}

// takeWarnings counts the lossy matches, and removes the rows that were kept only for that.
func (c *Comparison) takeWarnings(ctx context.Context) error {
	matches := c.query.Matches()
	warnings := make([]compare.Warning, len(matches))
	var counts []aggregate
	for n, match := range matches {
		if match.Lossy != "" {
			warnings[n] = compare.Warning{Column: c.plan.Compared[n].Name, Reason: match.Loss}
			counts = append(counts, aggregate{rowsql.CountWhere(c.stored.Lossy(len(c.plan.Keys) + n)), &warnings[n].Count})
		}
	}
	if counts == nil {
		return nil
	}
	if err := c.gather(ctx, "counting lossy matches", counts); err != nil {
		return err
	}
	c.summary.Warnings = slices.DeleteFunc(warnings, func(w compare.Warning) bool { return w.Count == 0 })
	return c.Exec(ctx, "discarding lossy matches", c.stored.DeleteMatching())
}

// tally counts the table of differences into the summary. Call it again after changing the table.
func (c *Comparison) tally(ctx context.Context) error {
	if err := c.countDifferences(ctx); err != nil {
		return err
	}
	if err := c.measureGaps(ctx); err != nil {
		return err
	}
	c.index = nil
	if err := c.explain(ctx); err != nil {
		return err
	}
	return c.findExamples(ctx)
}

func (c *Comparison) countDifferences(ctx context.Context) error {
	summary := &c.summary
	counts := []aggregate{
		{rowsql.CountWhere(rowsql.IsKind(compare.Changed)), &summary.Changed},
		{rowsql.CountWhere(rowsql.IsKind(compare.Removed)), &summary.Removed},
		{rowsql.CountWhere(rowsql.IsKind(compare.Added)), &summary.Added},
	}
	if len(summary.Columns) > aggregatesAtOnce {
		return errors.Join(c.gather(ctx, "counting differences", counts), c.countWideMismatches(ctx))
	}
	for n := range summary.Columns {
		differs := c.stored.Differs(len(c.plan.Keys) + n)
		counts = append(counts, aggregate{rowsql.CountWhere(differs), &summary.Columns[n].Mismatches})
	}
	return c.gather(ctx, "counting differences", counts)
}

// countWideMismatches takes longer for each row than aggregates do, but only one statement.
func (c *Comparison) countWideMismatches(ctx context.Context) error {
	defer c.Timed(ctx, "counting mismatches")()
	columns := c.summary.Columns
	for n := range columns {
		columns[n].Mismatches = 0
	}
	var n, count int64
	return c.Engine.Each(ctx, c.stored.CountByColumn(), []any{&n, &count}, func() { columns[n].Mismatches = count })
}

// measureGaps finds the largest gap of each column of numbers that differs.
func (c *Comparison) measureGaps(ctx context.Context) error {
	var gaps []aggregate
	for n := range c.summary.Columns {
		column := &c.summary.Columns[n]
		column.LargestGap = 0
		areNumbers := column.SourceType.Kind.IsNumeric() && column.TargetType.Kind.IsNumeric()
		if column.Mismatches > 0 && areNumbers && !c.stored.IsSample {
			gaps = append(gaps, aggregate{c.stored.LargestGap(c.Dialect, len(c.plan.Keys)+n), &column.LargestGap})
		}
	}
	return c.gather(ctx, "measuring differences", gaps)
}

// examplesOfKind is how many rows of each kind a summary shows.
const examplesOfKind = 3

func (c *Comparison) findExamples(ctx context.Context) error {
	c.summary.Examples = nil
	if c.summary.IsPerfectMatch() {
		return nil
	}
	defer c.Timed(ctx, "finding examples")()
	var conditions []string
	for _, kind := range rowsql.Kinds {
		conditions = append(conditions, c.stored.Passes(c.Dialect, compare.RowFilter{Kind: kind}))
	}
	examples, err := c.fetch(ctx, c.stored.Lowest(examplesOfKind, conditions...))
	if embedded.OutOfMemory(err) { // the verdict stands without them
		c.summary.Notes = append(c.summary.Notes, "there was no memory to show examples; raise --memory-limit")
		return nil
	}
	slices.SortStableFunc(examples, func(a, b compare.Row) int {
		return slices.Index(rowsql.Kinds, a.Kind) - slices.Index(rowsql.Kinds, b.Kind)
	})
	c.summary.Examples = examples
	return err
}
