package rows

import (
	"slices"

	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
)

// warnOfLosses warns of what the readers changed or left out, except in columns that were not compared.
func (c *Comparison) warnOfLosses() {
	columns := slices.Concat(c.plan.Keys, c.plan.Compared)
	for _, name := range rowsql.BothSides {
		for _, loss := range c.on(name).Losses {
			isIt := func(column compare.Column) bool { return column.On(name).Name == loss.Column }
			if loss.Column == "" || slices.ContainsFunc(columns, isIt) {
				warning := compare.Warning{Side: name, Column: loss.Column, Count: loss.Count, Reason: loss.Reason}
				c.summary.Warnings = append(c.summary.Warnings, warning)
			}
		}
	}
}
