package ui

import (
	"context"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/model/contract"
	"driftline/themes"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/rowgrid"
	"driftline/ui/internal/widget/screen"
)

// listedRows is how many of the rows that break a rule are fetched.
const listedRows = 200

// showBreakingRows lists the rows that count against a rule now. Closing the dialog stops the query.
func (p *contractsPage) showBreakingRows(rule contract.Rule) {
	e, launched, path, table := p.e, p.e.opts, p.item.file.Path, p.item.table.Resource
	grid := &pane.Pane{Title: "Rows", Subtitle: screen.Plain(rule.String())}
	grid.Set(pane.Prose(screen.Muted("reading")))
	ctx, cancel := context.WithCancel(e.ctx)
	const anyWidth, heading = 1000, 1
	d := e.show(grid, anyWidth, heading)
	d.onClose, d.actions = cancel, nil
	e.background(func() func() {
		names, rows, err := launched.App.BreakingRows(ctx, launched.Project, path, table, rule.ID, listedRows,
			launched.Compare)
		return func() {
			switch {
			case err != nil:
				grid.Set(pane.Prose(screen.Paragraphs(themes.Failed, plain.Message(err))...))
				return
			case len(rows) == 0:
				grid.Set(pane.Prose(screen.Muted("No row breaks it any more.")))
				return
			}
			schema, rows := withRuleFirst(rule, names, rows)
			grid.Set(rowgrid.Values(schema.Names(), rows, grid.Left))
			grid.Note = screen.Muted(plain.Count(len(rows), "row"))
			if len(rows) == listedRows {
				grid.Note = screen.Muted("the first " + plain.Count(len(rows), "row"))
			}
			d.actions = []keys.Action{keys.Open, keys.Right, keys.Filter, keys.Copy}
			d.labels = map[keys.Action]string{keys.Open: "whole row", keys.Right: "next column"}
			d.onKey = map[keys.Action]func(){keys.Open: func() { e.showPeekedRow(schema, pane.Pick(grid, rows)) }}
		}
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
