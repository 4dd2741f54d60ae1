package ui

import (
	"context"
	"fmt"

	"driftline/ui/internal/keys"
	"driftline/ui/internal/output/plain"
)

const peekedRows = 100

// peek shows the first rows of the selected table.
func (p *browsePage) peek() {
	e, n := p.e, p.current
	if !n.isTable() {
		e.say("choose a table to peek at")
		return
	}
	dataset := n.table.Dataset
	d := e.showRows("First rows", n.fullName(), func(ctx context.Context) (readRows, error) {
		schema, rows, err := e.opts.App.Peek(ctx, dataset, peekedRows)
		note := fmt.Sprintf("%s; a peek reads at most %d", plain.Count(len(rows), "row"), peekedRows)
		return readRows{schema: schema, rows: rows, note: note}, err
	})
	d.opener = keys.Peek
}
