package ui

import (
	"context"

	"driftline/model"
	"driftline/model/compare"
	"driftline/themes"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/rowgrid"
	"driftline/ui/internal/widget/screen"
)

const peekedRows = 100

// peek shows the first rows of the selected table. Closing the dialog stops the query.
func (p *browsePage) peek() {
	e, n := p.e, p.current
	if !n.isTable() {
		e.say("choose a table to peek at")
		return
	}
	grid := &pane.Pane{Title: "First rows", Subtitle: screen.Plain(n.fullName())}
	grid.Set(pane.Prose(screen.Muted("reading")))
	ctx, cancel := context.WithCancel(e.ctx)
	const anyWidth, heading = 1000, 1
	d := e.show(grid, anyWidth, heading)
	d.opener, d.onClose, d.actions = keys.Peek, cancel, nil
	dataset := n.table.Dataset
	e.background(func() func() {
		schema, rows, err := e.opts.App.Peek(ctx, dataset, peekedRows)
		return func() {
			if err != nil {
				grid.Set(pane.Prose(screen.Paragraphs(themes.Failed, plain.Message(err))...))
				return
			}
			grid.Set(rowgrid.Values(schema.Names(), rows, grid.Left))
			count := plain.Count(len(rows), "row")
			grid.Note = screen.Textf(themes.Muted, "%s; a peek reads at most %d", count, peekedRows)
			d.actions = []keys.Action{keys.Open, keys.Right, keys.Filter, keys.Copy}
			d.labels = map[keys.Action]string{keys.Open: "whole row", keys.Right: "next column"}
			d.onKey = map[keys.Action]func(){keys.Open: func() { e.showPeekedRow(schema, pane.Pick(grid, rows)) }}
		}
	})
}

// showPeekedRow gives each value in full, which the grid may have cut.
func (e *explorer) showPeekedRow(schema model.Schema, row []compare.Value) {
	if row == nil {
		return
	}
	const widestName = 32
	width := 0
	for _, column := range schema {
		width = max(width, min(screen.Name(themes.Text, column.Name).Width(), widestName))
	}
	lines := make([]screen.Line, len(row))
	for i, value := range row {
		name := screen.Name(themes.Muted, schema[i].Name)
		lines[i] = screen.Cat(name.Fit(max(width, name.Width())), screen.Space(2), screen.Plain(value.String()))
	}
	e.showProse("Row", lines...)
}
