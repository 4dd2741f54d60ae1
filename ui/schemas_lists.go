package ui

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"driftline/model"
	"driftline/themes"
	"driftline/ui/internal/board"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

const (
	wordWidth = len("table-missing")
	ageWidth  = len("new") + 1
)

// listRow lays out a mark, a name and, where they fit, a word and a few cells at the right edge.
func listRow(mark, name, word, edge screen.Line, nameWidth, width int) screen.Line {
	room := width - 2 - ageWidth
	if room >= min(nameWidth, 24)+2+wordWidth {
		nameWidth = min(nameWidth, room-2-wordWidth)
		name = screen.Cat(name.ClipMiddle(nameWidth).Fit(nameWidth+2), word)
	} else if len(edge) == 0 {
		room += ageWidth
	}
	return screen.Spread(screen.Cat(mark, screen.Space(1), name.ClipMiddle(room)), edge, width)
}

func (p *schemasPage) listContent() pane.Content {
	groups, nameWidth := p.groups(), 0
	for _, group := range groups {
		nameWidth = max(nameWidth, group.NameWidth)
	}
	p.listWidth = nameWidth + wordWidth + ageWidth + 8
	return pane.Content{
		Len: len(groups), Empty: p.whyNoGroups(), Headings: []string{"name", "verdict", "drift first seen"},
		ID:      func(i int) string { return groups[i].ID },
		Differs: func(i int) bool { return groups[i].Standing.Differs() },
		Facts:   func(i int) pane.Facts { return groupFacts(groups[i]) },
		Line: func(i int, w pane.Window) screen.Line {
			g := groups[i]
			return listRow(markOf(g.Standing), screen.Name(themes.Text, g.Name), wordOf(g.Standing), p.e.edgeOf(g),
				nameWidth, w.Width)
		},
	}
}

func (e *explorer) edgeOf(g *board.Group) screen.Line {
	switch {
	case !g.Awaited.IsZero():
		return e.waiting(g.Awaited)
	case g.Flagged:
		return newFlag
	case !g.Since.IsZero():
		return screen.Muted(screen.Age(e.clock.now().Sub(g.Since)))
	}
	return nil
}

func groupFacts(g *board.Group) pane.Facts {
	since := ""
	if !g.Since.IsZero() {
		since = g.Since.Local().Format("2006-01-02 15:04")
	}
	states := g.Standing.States()
	if g.DBT && len(g.Readings) > 0 {
		states = append(states, g.Readings[0].Kind)
	}
	if g.Flagged {
		states = append(states, "new")
	}
	return pane.Facts{
		Cells: []string{g.Name, g.Standing.String(), since}, Search: append([]string{g.Name}, g.Checked.Aliases...),
		Copy: g.Name, States: states,
		HasColumn: func(name string) bool {
			return slices.ContainsFunc(g.Readings, func(r *board.Reading) bool { return r.HasColumn(name) })
		},
	}
}

func (p *schemasPage) whyNoGroups() []screen.Line {
	b := p.e.board
	switch {
	case b.Busy():
		return []screen.Line{screen.Muted(" reading the catalog")}
	case len(b.Entries) > 0:
		return []screen.Line{screen.Muted(" no entry reads an external source")}
	case p.e.opts.Saved != nil:
		return []screen.Line{screen.Muted(" the report holds no entries")}
	case len(p.e.opts.Project.DBT) > 0:
		return []screen.Line{screen.Muted(" no source, seed, snapshot or model is selected")}
	case len(p.e.opts.Project.Catalogs) > 0:
		return welcome("No entries in "+strings.Join(p.e.opts.Project.Catalogs, ", "), nil, startTips...)
	case p.e.opts.Project.Empty() && !p.e.opts.IsDiff():
		return welcome("Nothing to check here yet", p.e.opts.Project.Searched, startTips...)
	}
	return welcome("No catalog here", nil, startTips...)
}

func (p *schemasPage) readingsContent() pane.Content {
	if p.group == nil {
		return pane.Content{}
	}
	if p.bySource {
		p.readings.Subtitle = impactSubtitle(p.group)
		return impactContent(p.group.Readings)
	}
	p.readings.Subtitle = screen.Cat(screen.Muted("of "), screen.Name(themes.Text, p.group.Name))
	p.readings.Note = nil
	if len(p.e.opts.Project.Catalogs)+len(p.e.opts.Project.DBT) > 1 ||
		p.e.opts.Saved != nil && len(p.e.opts.Saved.Sources) > 1 {
		p.readings.Note = screen.Muted("in " + p.e.shortened(p.group.Catalog))
	}
	readings := p.group.Readings
	content := readingList(readings, []string{"source", "verdict", "kind", "engine", "read by"}, func(
		r *board.Reading,
	) []string {
		return []string{r.Name, r.Standing().String(), plain.Kind(r.Kind), engineOf(r), readBy(r.Source)}
	})
	content.ID = func(i int) string { return readings[i].Source.ID + strconv.Itoa(i) }
	return content
}

// readingList draws readings as aligned cells: a name, a verdict, and muted details.
func readingList(readings []*board.Reading, headings []string, cells func(*board.Reading) []string) pane.Content {
	widths := make([]int, len(headings))
	const measured = 200 // measuring more rows would slow the frame
	for _, reading := range readings[:min(len(readings), measured)] {
		for c, cell := range cells(reading) {
			widths[c] = max(widths[c], screen.Name(themes.Text, cell).Width())
		}
	}
	return pane.Content{
		Len: len(readings), Headings: headings,
		Differs: func(i int) bool { return readings[i].Standing().Differs() },
		Facts: func(i int) pane.Facts {
			r := readings[i]
			return pane.Facts{Cells: cells(r), Copy: cells(r)[0], States: r.Standing().States(), HasColumn: r.HasColumn}
		},
		Line: func(i int, w pane.Window) screen.Line {
			standing, row := readings[i].Standing(), cells(readings[i])
			nameWidth := min(widths[0], w.Width*2/5)
			line := screen.Cat(markOf(standing), screen.Space(1),
				screen.Name(themes.Text, row[0]).ClipMiddle(nameWidth).
					Fit(nameWidth+2),
				wordOf(standing).Fit(max(widths[1], len(row[1]))))
			for c := 2; c < len(row); c++ {
				cell := screen.Muted(row[c])
				if strings.HasPrefix(row[c], usesPrefix) {
					cell = screen.Text(themes.Dropped, row[c])
				}
				if c < len(row)-1 {
					cell = cell.Fit(widths[c])
				}
				line = screen.Cat(line, screen.Space(2), cell)
			}
			return line
		},
	}
}

func engineOf(r *board.Reading) string {
	source := r.Request.Source
	if source.Connection.Engine == model.Files {
		return cmp.Or(string(source.Format), string(model.Files))
	}
	return string(source.Connection.Engine)
}

func readBy(source *board.Group) string {
	return "read by " + plain.Count(source.ReaderCount(), "entry")
}
