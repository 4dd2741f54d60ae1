package probe

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"driftline/model/compare"
)

// examplesOfKind is how many rows of each kind a summary shows.
const examplesOfKind = 3

// An aggregate is an expression over the table of differing rows, and where its value goes.
type aggregate struct {
	sql  string
	into any
}

// gather computes some aggregates at a time, since binding them takes the square of their number.
func (c *Comparison) gather(ctx context.Context, purpose string, aggregates []aggregate) error {
	for batch := range slices.Chunk(aggregates, 128) {
		selected, fields := make([]string, len(batch)), make([]any, len(batch))
		for i, one := range batch {
			selected[i], fields[i] = one.sql, one.into
		}
		if err := c.sides.scan(ctx, purpose, "SELECT "+strings.Join(selected, ", ")+" FROM "+c.table,
			fields...); err != nil {
			return err
		}
	}
	return nil
}

// tally counts the table of differing rows into the summary. Call it again after changing the table.
func (c *Comparison) tally(ctx context.Context) error {
	summary := &c.summary
	counts := []aggregate{
		{"count(*) FILTER (kind = 0)", &summary.Changed},
		{"count(*) FILTER (kind = 1)", &summary.Removed},
		{"count(*) FILTER (kind = 2)", &summary.Added},
	}
	for n := range summary.Columns {
		counts = append(counts, aggregate{
			"count(CASE WHEN " + c.layout.Differs(len(c.plan.Keys)+n) + " THEN 1 END)", &summary.Columns[n].Mismatches,
		})
	}
	if err := c.gather(ctx, "counting differences", counts); err != nil {
		return err
	}
	var gaps []aggregate
	for n := range summary.Columns {
		column, i := &summary.Columns[n], len(c.plan.Keys)+n
		source := c.layout.Compared(compare.Source, i)
		target := c.layout.Compared(compare.Target, i)
		column.LargestGap = 0
		if column.Mismatches > 0 && !summary.Pushdown && source.Type.Kind.IsNumeric() && target.Type.Kind.IsNumeric() {
			gaps = append(gaps, aggregate{
				fmt.Sprintf("coalesce(max(CASE WHEN %s THEN nullif(%s, 'inf') END), 0)",
					c.layout.Differs(i), c.sides.dialect.Gap(source, target)), &column.LargestGap,
			})
		}
	}
	if err := c.gather(ctx, "measuring differences", gaps); err != nil {
		return err
	}
	c.index = nil
	c.addHints()
	return c.findExamples(ctx)
}

func (c *Comparison) findExamples(ctx context.Context) error {
	defer c.sides.timed(ctx, "finding examples")()
	var lowest []string
	for kind, count := range []int64{c.summary.Changed, c.summary.Removed, c.summary.Added} {
		if count > 0 {
			lowest = append(lowest, fmt.Sprintf("(SELECT rowid FROM %s WHERE kind = %d AND %s ORDER BY %s LIMIT %d)",
				c.table, kind, c.shown(), c.layout.KeyOrder(), examplesOfKind))
		}
	}
	var err error
	c.summary.Examples = nil
	if lowest != nil {
		c.summary.Examples, err = c.fetch(ctx, strings.Join(lowest, " UNION ALL "), "kind, "+c.layout.KeyOrder())
	}
	return err
}
