package rows

import (
	"context"
	"slices"

	"driftline/model/compare"
	"driftline/probe/internal/rows/canon"
	"driftline/probe/internal/rows/rowsql"
	"driftline/probe/internal/rows/workspace"
)

// settleNotations reads each column of text that may hold dates such as 02/11/2024 or numbers such as
// 1,250.50, and gives the plan the notation that all of it allows. No server is given such a column.
func (c *Comparison) settleNotations(ctx context.Context) error {
	columns := slices.Concat(c.plan.Keys, c.plan.Compared)
	surveys := make([]canon.Survey, len(columns))
	surveyed := map[compare.Side][]int{}
	for i, column := range columns {
		if column.Match.Meaning == nil {
			continue
		}
		var ok bool
		if surveys[i], ok = canon.NewSurvey(column.Match.Meaning); ok {
			for _, name := range surveys[i].Sides {
				surveyed[name] = append(surveyed[name], i)
			}
		}
	}
	evidence := make([]canon.Evidence, len(columns))
	for _, name := range rowsql.BothSides {
		if surveyed[name] == nil {
			continue
		}
		found := make([]canon.Evidence, len(surveyed[name]))
		statement := c.Dialect.Survey(c.query, name, surveyed[name])
		err := c.Scan(ctx, "reading the notations of the "+string(name), statement, workspace.Pointers(found)...)
		if err != nil {
			return err
		}
		for n, i := range surveyed[name] {
			evidence[i] |= found[n]
		}
	}
	settled := false
	for i, column := range columns {
		if notation := surveys[i].Notation(evidence[i]); notation != "" {
			column.Match.Meaning.Notation = notation
			c.noteNotation(column.Name, notation)
			settled = true
		}
	}
	if !settled {
		return nil
	}
	query, err := c.site.compile(c.plan)
	c.query = query
	return err
}

// noteNotation adds to the pairing of a column's types, which follows any of its names.
func (c *Comparison) noteNotation(column string, notation compare.Notation) {
	for i, pairing := range slices.Backward(c.summary.Pairings) {
		if pairing.Column == column {
			c.summary.Pairings[i].How += ", with " + string(notation)
			return
		}
	}
}

// warnOfLossyKeys counts the keys that pair only because their conversion loses something.
func (c *Comparison) warnOfLossyKeys(ctx context.Context) error {
	for i, key := range c.plan.Keys {
		statement, loss := c.Dialect.LossyKeys(c.query, i)
		if statement == "" {
			continue
		}
		warning := compare.Warning{Column: key.Name, Reason: loss}
		if err := c.Scan(ctx, "counting lossy keys", statement, &warning.Count); err != nil {
			return err
		}
		if warning.Count > 0 {
			c.summary.Warnings = append(c.summary.Warnings, warning)
		}
	}
	return nil
}
