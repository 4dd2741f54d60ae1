package ui

import (
	"context"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/model/contract"
	"driftline/ui/internal/output/plain"
)

// listedRows is how many of the rows that break a rule are fetched.
const listedRows = 200

// showBreakingRows lists the rows that count against a rule now.
func (p *contractsPage) showBreakingRows(rule contract.Rule) {
	e, launched, path, table := p.e, p.e.opts, p.item.file.Path, p.item.table.Resource
	e.showRows("Rows", rule.String(), func(ctx context.Context) (readRows, error) {
		names, rows, err := launched.App.BreakingRows(ctx, launched.Project, path, table, rule.ID, listedRows,
			launched.Compare)
		read := readRows{note: plain.Count(len(rows), "row"), ifNone: "No row breaks it any more."}
		if len(rows) == listedRows {
			read.note = "the first " + read.note
		}
		read.schema, read.rows = withRuleFirst(rule, names, rows)
		return read, err
	})
}

// withRuleFirst moves the rule's own columns to the left, where a wide table cannot hide them.
func withRuleFirst(rule contract.Rule, names []string, rows [][]compare.Value) (model.Schema, [][]compare.Value) {
	var own, others []int
	for i, name := range names {
		if slices.ContainsFunc(strings.Split(rule.Column, ", "), func(path string) bool {
			return strings.EqualFold(path, name) || strings.EqualFold(path[:strings.IndexAny(path+".", ".[")], name)
		}) {
			own = append(own, i)
		} else {
			others = append(others, i)
		}
	}
	schema, moved := model.Schema{}, make([][]compare.Value, len(rows))
	for _, i := range append(own, others...) {
		schema = append(schema, model.Column{Name: names[i]})
		for r, row := range rows {
			moved[r] = append(moved[r], row[i])
		}
	}
	return schema, moved
}
