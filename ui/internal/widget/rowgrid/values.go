package rowgrid

import (
	"driftline/model/compare"
	"driftline/themes"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

// Values returns rows that are compared with nothing, as a grid. current says which column is chosen.
func Values(names []string, rows [][]compare.Value, current func() int) pane.Content {
	g := &Grid{names: names}
	for _, name := range names {
		g.wanted = append(g.wanted, screen.Name(themes.Text, name).Width())
	}
	texts := make([][]string, len(rows))
	for i, row := range rows {
		var cells []drawer
		for c, value := range row {
			role := themes.Text
			if value.Null {
				role = themes.Muted
			}
			cell := valueLine(value, role).Clip(widestValue)
			g.wanted[c] = max(g.wanted[c], cell.Width())
			cells, texts[i] = append(cells, cell.Clip), append(texts[i], value.String())
		}
		g.cells = append(g.cells, cells)
	}
	for _, wanted := range g.wanted {
		g.widths = append(g.widths, min(wanted, usualValue))
	}
	ofDifferences := g.Content(len(rows), current)
	return pane.Content{
		Len: len(rows), Headings: names, Header: ofDifferences.Header, MaxLeft: ofDifferences.MaxLeft,
		Empty: []screen.Line{screen.Muted(" no rows")},
		Facts: func(i int) pane.Facts { return pane.Facts{Cells: texts[i], Copy: texts[i][current()]} },
		Line: func(i int, w pane.Window) screen.Line {
			return g.line(screen.Space(1), w, func(c int) drawer { return g.cells[i][c] })
		},
	}
}
