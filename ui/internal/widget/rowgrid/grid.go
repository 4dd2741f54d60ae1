// Package rowgrid draws differing rows: a page of them as a grid, and one in full.
package rowgrid

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"driftline/model/compare"
	"driftline/themes"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
	"driftline/ui/internal/widget/sidebyside"
)

const (
	// The most cells that one value takes while other columns need them. A timestamp with its offset just fits.
	usualValue = 32
	// The most that it takes where all the columns leave room.
	widestValue = 160
	// A column that would be cut shorter than this is left for scrolling to.
	narrowestColumn = 16
	unlimited       = math.MaxInt32
)

// A drawer draws a cell in at most some width.
type drawer func(width int) screen.Line

func blank(int) screen.Line { return nil }

var changes = map[compare.RowKind]sidebyside.Change{
	compare.Added:   sidebyside.Added,
	compare.Removed: sidebyside.Dropped,
	compare.Changed: sidebyside.Retyped,
}

// A Grid is a page of differing rows, ready to draw. Its keys stay pinned while the other columns scroll.
type Grid struct {
	rows []compare.Row
	from int
	// names and widths cover the keys, then the other columns; so does each row of cells.
	keys   int
	names  []string
	widths []int
	// wanted are the widths at which nothing would be cut.
	wanted []int
	cells  [][]drawer
	hidden int
}

// New lays out rows, the first of which is at from among them all. The column
// named first leads, and the others follow by their mismatches.
func New(summary compare.Summary, rows []compare.Row, from int, first string, onlyDifferences bool) *Grid {
	g := &Grid{rows: rows, from: from, keys: len(summary.Keys), names: slices.Clone(summary.Keys)}
	columns := slices.Clone(summary.Columns)
	slices.SortStableFunc(columns, func(a, b compare.ColumnSummary) int {
		return cmp.Compare(b.Mismatches, a.Mismatches)
	})
	if first != "" {
		g.names = append(g.names, first)
	}
	for _, column := range columns {
		switch {
		case column.Name == first:
		case onlyDifferences && column.Mismatches == 0 && g.keys > 0: // with no key, the values are the row
			g.hidden++
		default:
			g.names = append(g.names, column.Name)
		}
	}
	place := make(map[string]int, len(g.names))
	for c, name := range g.names {
		g.widths = append(g.widths, min(screen.Name(themes.Text, name).Width(), usualValue))
		g.wanted = append(g.wanted, screen.Name(themes.Text, name).Width())
		place[name] = c
	}
	for _, row := range rows {
		cells := slices.Repeat([]drawer{blank}, len(g.names))
		usual := slices.Repeat([]int{usualValue}, len(g.names))
		for c, key := range row.Key[:min(len(row.Key), g.keys)] {
			usual[c] += 10
			cells[c] = valueLine(key, roleOf(row, themes.Text)).ClipMiddle(widestValue).ClipMiddle
		}
		for _, cell := range row.Cells {
			if c, shown := place[cell.Column]; shown && c >= g.keys {
				cells[c] = cellDrawer(cell, roleOf(row, themes.Muted))
				if cell.Differs {
					usual[c] += usualValue + len("[ > ]")
				}
			}
		}
		for c, cell := range cells {
			whole := cell(unlimited).Width()
			g.widths[c], g.wanted[c] = max(g.widths[c], min(whole, usual[c])), max(g.wanted[c], whole)
		}
		g.cells = append(g.cells, cells)
	}
	return g
}

func roleOf(row compare.Row, changed themes.Role) themes.Role {
	if row.Kind == compare.Changed {
		return changed
	}
	return changes[row.Kind].Role
}

func valueLine(value compare.Value, role themes.Role) screen.Line {
	return screen.Text(role, value.String())
}

func cellDrawer(cell compare.Cell, role themes.Role) drawer {
	if cell.Differs && cell.Source != nil && cell.Target != nil {
		before, after := cell.Source.String(), cell.Target.String()
		source := sidebyside.Excerpt(themes.Dropped, before, after, widestValue)
		target := sidebyside.Excerpt(themes.Added, after, before, widestValue)
		return func(width int) screen.Line {
			room := width - len("[ > ]")
			left := source(max(room/2, room-target(room).Width()))
			return screen.Cat(screen.Text(themes.Retyped, "["), left, screen.Glyph(themes.Retyped, " → "),
				target(room-left.Width()), screen.Text(themes.Retyped, "]"))
		}
	}
	if value := cmp.Or(cell.Source, cell.Target); value != nil {
		return valueLine(*value, role).Clip(widestValue).Clip
	}
	return blank
}

// Holds reports whether the page has the rows from one place up to another.
func (g *Grid) Holds(from, to int) bool {
	return from >= to || from >= g.from && to <= g.from+len(g.rows)
}

// Row returns a row that the page holds.
func (g *Grid) Row(i int) compare.Row { return g.rows[i-g.from] }

// Column names the column that is so many steps after the keys, or is "".
func (g *Grid) Column(steps int) string {
	if g.keys+steps < len(g.names) {
		return g.names[g.keys+steps]
	}
	return ""
}

// HiddenColumns counts the columns left out for having no mismatch.
func (g *Grid) HiddenColumns() int { return g.hidden }

// Content returns the grid for a pane, which scrolls through total rows. Scrolling
// sideways chooses a column, and current says which is chosen.
func (g *Grid) Content(total int, current func() int) pane.Content {
	return pane.Content{
		Len: total, Paged: true, Headings: append([]string{"row"}, g.names...),
		Differs: func(int) bool { return true },
		MaxLeft: func(int) int { return max(0, len(g.names)-g.keys-1) },
		Facts:   func(i int) pane.Facts { return g.facts(i, g.Column(current())) },
		Header: func(w pane.Window) []screen.Line {
			return []screen.Line{g.line(screen.Space(1), w, func(c int) drawer {
				if c == g.keys+w.Left {
					return screen.Name(themes.Focus, g.names[c]).Reversed().ClipMiddle
				}
				return screen.Name(themes.Muted, g.names[c]).Bold().ClipMiddle
			})}
		},
		Line: func(i int, w pane.Window) screen.Line {
			if !g.Holds(i, i+1) {
				return screen.Glyph(themes.Muted, "…")
			}
			change := changes[g.Row(i).Kind]
			return g.line(screen.Text(change.Role, change.Mark).Bold(), w, func(c int) drawer {
				return g.cells[i-g.from][c]
			})
		},
	}
}

// widthsIn gives the columns that are cut, first to last, the room that all the columns leave.
func (g *Grid) widthsIn(room int) []int {
	spare := room - len("~ ") - len(" >") - screen.Divider().Width()*len(g.widths)
	for _, width := range g.widths {
		spare -= width
	}
	if spare <= 0 {
		return g.widths
	}
	widths := slices.Clone(g.widths)
	for c := range widths {
		more := min(spare, g.wanted[c]-widths[c])
		widths[c], spare = widths[c]+more, spare-more
	}
	return widths
}

// line draws the keys and as many other columns as fit. An arrow at either side says that there are more.
func (g *Grid) line(mark screen.Line, w pane.Window, cell func(c int) drawer) screen.Line {
	if len(g.names) == 0 {
		return mark
	}
	widths := g.widthsIn(w.Width)
	var keys []screen.Line
	for c := range g.keys {
		width := min(widths[c], max(4, w.Width*2/5/g.keys))
		keys = append(keys, cell(c)(width).FitRight(width))
	}
	line := screen.Cat(mark, screen.Space(1), screen.Join(screen.Divider(), keys...))
	more := screen.Glyph(themes.Focus, "›")
	room := w.Width - line.Width() - more.Width() - 1
	first := max(g.keys, min(g.keys+w.Left, len(g.names)-1))
	// Scroll no further than it takes to show the chosen column whole.
	for used := widths[min(first, len(g.names)-1)] + screen.Divider().Width(); first > g.keys; first-- {
		used += widths[first-1] + screen.Divider().Width()
		if used > room {
			break
		}
	}
	for c := first; c < len(g.names); c++ {
		separator, width := screen.Divider(), min(widths[c], room-screen.Divider().Width())
		switch {
		case c > first && width < min(widths[c], narrowestColumn):
			return screen.Spread(line, more, w.Width)
		case c == first && first > g.keys:
			separator = screen.Glyph(themes.Focus, " ‹ ")
		case c == 0: // there is no key to part it from
			separator = screen.Space(screen.Divider().Width())
		}
		line = screen.Cat(line, separator, cell(c)(width).Fit(width))
		room = room - width - screen.Divider().Width()
	}
	return line
}

func (g *Grid) facts(i int, current string) pane.Facts {
	if !g.Holds(i, i+1) {
		return pane.Facts{}
	}
	row := g.Row(i)
	facts := pane.Facts{Cells: []string{string(row.Kind)}}
	for _, key := range row.Key {
		facts.Cells = append(facts.Cells, key.String())
	}
	facts.Copy = strings.Join(facts.Cells[1:], ", ")
	texts := make(map[string]string, len(row.Cells))
	for _, cell := range row.Cells {
		if cell.Differs && cell.Source != nil && cell.Target != nil {
			texts[cell.Column] = cell.Source.String() + " -> " + cell.Target.String()
		} else if value := cmp.Or(cell.Source, cell.Target); value != nil {
			texts[cell.Column] = value.String()
		}
	}
	for _, name := range g.names[g.keys:] {
		facts.Cells = append(facts.Cells, texts[name])
	}
	facts.Copy = cmp.Or(texts[current], facts.Copy)
	return facts
}
