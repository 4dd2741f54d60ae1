package reportfile

import (
	"fmt"
	"slices"
	"strings"

	"driftline/model/compare"
	"driftline/model/report"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
)

// A rowsView is what the page shows of a comparison.
type rowsView struct {
	Status, Keys string
	Metrics      []metric
	Bars         []bar
	Causes       []compare.Cause
	Caveats      []caveat.Group
	Notes        []string
	Tables       []rowTable
}

// A bar is one column's mismatches. Width is its share of the worst column's, in percent.
type bar struct {
	compare.ColumnSummary
	Width float64
	Share string
}

type rowTable struct {
	Kind    compare.RowKind
	Total   int64
	Keys    []string
	Columns []string
	Rows    []rowView
}

type rowView struct {
	Key   []valueView
	Cells []cellView
}

// A cellView has one value, or the source's and then the target's if they are spelled differently.
type cellView struct {
	Values  []valueView
	Differs bool
}

type valueView struct {
	Text string
	Null bool
}

func rowsViewOf(c *report.Comparison, maxRows int) rowsView {
	s := *c.Summary
	view := rowsView{
		Status: console.Status(s), Keys: console.KeyWords(s), Metrics: metricsOf(&s),
		Causes: s.Causes, Caveats: caveat.Of(s).Groups(),
	}
	drifting := console.DriftingColumns(s)
	for _, column := range drifting {
		share := 100 * float64(column.Mismatches) / float64(max(s.SourceRows-s.Removed, 1))
		view.Bars = append(view.Bars, bar{
			column, 100 * float64(column.Mismatches) / float64(drifting[0].Mismatches), percent(share),
		})
	}
	var remarks strings.Builder
	if s.Pushdown && len(c.Rows) == 0 && s.Changed > 0 {
		remarks.WriteString(console.NoRowsUnderPushdown + "\n")
	}
	s.Warnings = nil // they are among the caveats
	console.WriteRemarks(&remarks, s)
	view.Notes = slices.Collect(strings.Lines(remarks.String()))
	for _, table := range []rowTable{
		{Kind: compare.Changed, Total: s.Changed},
		{Kind: compare.Added, Total: s.Added},
		{Kind: compare.Removed, Total: s.Removed},
	} {
		rows := slices.DeleteFunc(slices.Clone(c.Rows), func(row compare.Row) bool { return row.Kind != table.Kind })
		table.Keys = s.Keys
		if table.Total > 0 {
			table.fill(rows[:min(len(rows), maxRows)], drifting)
			view.Tables = append(view.Tables, table)
		}
	}
	return view
}

func percent(share float64) string {
	if share < 0.01 {
		return "<0.01%"
	}
	return fmt.Sprintf("%.2f%%", share)
}

// fill puts the columns that drift first in a table of changed rows, where they are seen without scrolling.
func (t *rowTable) fill(rows []compare.Row, drifting []compare.ColumnSummary) {
	if len(rows) == 0 {
		return
	}
	rank := map[string]int{}
	for i, column := range drifting {
		if t.Kind == compare.Changed {
			rank[column.Name] = i - len(drifting)
		}
	}
	first := rows[0].Cells
	var order []int
	for at, cell := range first {
		if cell.Source != nil || cell.Target != nil {
			order = append(order, at)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return rank[first[a].Column] - rank[first[b].Column] })
	for _, at := range order {
		t.Columns = append(t.Columns, first[at].Column)
	}
	for _, row := range rows {
		var view rowView
		for _, key := range row.Key {
			view.Key = append(view.Key, valueViewOf(key, 0))
		}
		for _, at := range order {
			if at < len(row.Cells) {
				view.Cells = append(view.Cells, cellViewOf(row.Cells[at]))
			}
		}
		t.Rows = append(t.Rows, view)
	}
}

func cellViewOf(cell compare.Cell) cellView {
	source, target := cell.Source, cell.Target
	switch {
	case source == nil && target == nil:
		return cellView{}
	case source == nil:
		return cellView{Values: []valueView{valueViewOf(*target, 0)}}
	case target == nil || *source == *target && !cell.Differs:
		return cellView{Values: []valueView{valueViewOf(*source, 0)}}
	}
	same := 0
	for same < min(len(source.Text), len(target.Text)) && source.Text[same] == target.Text[same] {
		same++
	}
	return cellView{[]valueView{valueViewOf(*source, same), valueViewOf(*target, same)}, cell.Differs}
}

// valueViewOf cuts a very long value to the part around the byte at which it starts to differ.
func valueViewOf(v compare.Value, differsAt int) valueView {
	const widest = 400
	if start := differsAt - widest/2; start > 0 && len(v.Text) > widest {
		v.Text = "..." + strings.ToValidUTF8(v.Text[start:], "")
	}
	v.Text = shorten(v.Text, widest)
	return valueView{plain.Escape(v.String()), v.Null}
}
