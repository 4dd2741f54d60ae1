package rows

import (
	"slices"

	"driftline/model/compare"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
)

// warnOfLosses warns of what the readers changed or left out, except in columns that were not compared.
func (c *Comparison) warnOfLosses() {
	columns := slices.Concat(c.plan.Keys, c.plan.Compared)
	for _, name := range rowsql.BothSides {
		c.reportEmptyRows(name)
		for _, loss := range c.on(name).Losses {
			isIt := func(column compare.Column) bool { return column.On(name).Name == loss.Column }
			if loss.Column == "" || slices.ContainsFunc(columns, isIt) {
				warning := compare.Warning{Side: name, Column: loss.Column, Count: loss.Count, Reason: loss.Reason}
				c.summary.Warnings = append(c.summary.Warnings, warning)
			}
		}
	}
}

// reportEmptyRows warns of skipped rows where they could be data, which under a key that was named they are not.
func (c *Comparison) reportEmptyRows(name compare.Side) {
	count := c.on(name).EmptyRows
	if count == 0 {
		return
	}
	skipped := "skipped " + embedded.Counted(count, "row") + " in which every field is empty"
	if len(c.plan.Keys) > 0 && c.keyChoice == "" {
		c.summary.Notes = append(c.summary.Notes, string(name)+": "+skipped)
		return
	}
	reason := skipped + "; to read each as a row of NULLs, set the option drop_empty_rows to false"
	c.summary.Warnings = append(c.summary.Warnings, compare.Warning{Side: name, Count: count, Reason: reason})
}
