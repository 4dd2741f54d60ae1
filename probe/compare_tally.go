package probe

import (
	"context"
	"fmt"
	"strings"

	"driftline/model"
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

// addHints names a rule for each column in which two types leave no value matching.
func (c *Comparison) addHints() {
	pairs := c.summary.SourceRows - c.summary.Removed
	for i, column := range c.plan.Compared {
		result := &c.summary.Columns[i]
		if result.Hint = ""; pairs > 0 && result.Mismatches == pairs && column.Match.Method != compare.SameType {
			result.Hint = hintFor(column)
		}
	}
}

func hintFor(column compare.Column) string {
	source, target := column.Source.Type.Kind, column.Target.Type.Kind
	either := func(kinds ...model.Kind) bool {
		for _, kind := range kinds {
			if source == kind || target == kind {
				return true
			}
		}
		return false
	}
	switch {
	case either(model.Null):
		return ""
	case column.Match.Method == compare.Never:
		return "strict_types keeps the two types apart; give the column a rule with cast_to, or turn strict_types off"
	case either(model.String) && either(model.Timestamp):
		return "give the column a rule with the text's datetime_format, such as '%Y-%m-%d %H:%M:%S'"
	case either(model.String) && either(model.Date):
		return "give the column a rule with the text's datetime_format, such as '%d/%m/%Y'"
	case either(model.String) && (source.IsNumeric() || target.IsNumeric()):
		return "give the column a rule with cast_to: Float64 or Int64, after a regex_replace for any units or separators"
	case either(model.String):
		return "give the column a rule with cast_to: String and a value_map"
	case source.IsNumeric() && target.IsNumeric() && (source.IsFloat() || target.IsFloat() || either(model.Decimal)):
		return "if the two types only round differently, give the column a rule with absolute_tolerance or relative_tolerance"
	}
	return "give the column a rule with cast_to, so that both sides have one type"
}
