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

// readRows are some rows of a table, for a dialog.
type readRows struct {
	schema model.Schema
	rows   [][]compare.Value
	// note goes under the rows. ifNone, if set, takes the place of a grid with no rows.
	note, ifNone string
}

// showRows opens a grid of the rows that read returns. Closing the dialog stops the query.
func (e *explorer) showRows(title, subject string, read func(context.Context) (readRows, error)) *dialog {
	grid := &pane.Pane{Title: title, Subtitle: screen.Plain(subject)}
	grid.Set(pane.Prose(screen.Muted("reading")))
	ctx, cancel := context.WithCancel(e.ctx)
	const anyWidth, heading = 1000, 1
	d := e.show(grid, anyWidth, heading)
	d.onClose, d.actions = cancel, nil
	e.background(func() func() {
		r, err := read(ctx)
		return func() {
			switch {
			case err != nil:
				grid.Set(pane.Prose(screen.Paragraphs(themes.Failed, plain.Message(err))...))
			case len(r.rows) == 0 && r.ifNone != "":
				grid.Set(pane.Prose(screen.Muted(r.ifNone)))
			default:
				grid.Set(rowgrid.Values(r.schema.Names(), r.rows, grid.Left))
				grid.Note = screen.Muted(r.note)
				d.actions = []keys.Action{keys.Open, keys.Right, keys.Filter, keys.Copy}
				d.labels = map[keys.Action]string{keys.Open: "whole row", keys.Right: "next column"}
				open := func() { e.showWholeRow(r.schema, pane.Pick(grid, r.rows)) }
				d.onKey = map[keys.Action]func(){keys.Open: open}
			}
		}
	})
	return d
}

// showWholeRow gives each value in full, which the grid may have cut.
func (e *explorer) showWholeRow(schema model.Schema, row []compare.Value) {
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
