package probe

import (
	"context"
	"fmt"
	"strings"

	"driftline/model/compare"
)

// examplesOfKind is how many rows of each kind a summary shows.
const examplesOfKind = 3

// tally counts the table of differing rows into the summary. Call it again after changing the table.
func (c *Comparison) tally(ctx context.Context) error {
	summary := &c.summary
	counts := []string{"count(*) FILTER (kind = 0)", "count(*) FILTER (kind = 1)", "count(*) FILTER (kind = 2)"}
	fields := []any{&summary.Changed, &summary.Removed, &summary.Added}
	for n := range summary.Columns {
		i := len(c.plan.Keys) + n
		counts, fields = append(counts, "count(CASE WHEN "+c.layout.Differs(i)+" THEN 1 END)"), append(fields, &summary.Columns[n].Mismatches)
		if source, target := c.layout.Compared(compare.Source, i), c.layout.Compared(compare.Target, i); !summary.Pushdown && source.Type.Kind.IsNumeric() && target.Type.Kind.IsNumeric() {
			counts = append(counts, fmt.Sprintf("coalesce(max(CASE WHEN %s THEN nullif(%s, 'inf') END), 0)", c.layout.Differs(i), c.sides.dialect.Gap(source, target)))
			fields = append(fields, &summary.Columns[n].LargestGap)
		}
	}
	if err := c.sides.scan(ctx, "counting differences", "SELECT "+strings.Join(counts, ", ")+" FROM "+c.table, fields...); err != nil {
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
			lowest = append(lowest, fmt.Sprintf("(SELECT rowid FROM %s WHERE kind = %d AND %s ORDER BY %s LIMIT %d)", c.table, kind, c.shown(), c.layout.KeyOrder(), examplesOfKind))
		}
	}
	var err error
	if c.summary.Examples = nil; lowest != nil {
		c.summary.Examples, err = c.fetch(ctx, strings.Join(lowest, " UNION ALL "), "kind, "+c.layout.KeyOrder())
	}
	return err
}
