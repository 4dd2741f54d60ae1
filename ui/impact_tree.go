package ui

import (
	"cmp"
	"slices"
	"strings"

	"driftline/model"
	"driftline/themes"
	"driftline/ui/internal/board"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

// An impactRow is a line of the tree: a change or, below it, what that reaches.
type impactRow struct {
	impact *model.Impact
	model.Dependent
	branches string
}

func impactRows(impacts []model.Impact) (rows []impactRow) {
	for i := range impacts {
		impact := &impacts[i]
		if console.ImpactSummary(*impact) == "" {
			continue
		}
		rows = append(rows, impactRow{impact: impact})
		for j, branches := range console.ImpactBranches(impact.Reached) {
			rows = append(rows, impactRow{impact, impact.Reached[j], branches})
		}
	}
	return rows
}

var (
	effectRoles = map[model.Effect]themes.Role{
		model.Breaks: themes.Missing, model.MayBreak: themes.Dropped, model.Uses: themes.Retyped,
		model.MayUse: themes.Unchecked, model.PassesOn: themes.Muted,
	}
	changeRoles = map[model.Change]themes.Role{
		model.ChangeDropped: themes.Dropped, model.ChangeAdded: themes.Added, model.ChangeMoved: themes.Moved,
	}
)

func (r impactRow) cells() []string {
	if r.Depth == 0 {
		return []string{cmp.Or(r.impact.Column, "the table"), string(r.impact.Change), console.ImpactSummary(*r.impact)}
	}
	return []string{r.Name, string(r.Effect), console.DependentWords(r.Dependent)}
}

// head is the row up to the end of its name.
func (r impactRow) head() screen.Line {
	name := screen.Name(themes.Text, r.cells()[0])
	if r.Depth == 0 || r.IsExposure() {
		name = name.Bold()
	}
	return screen.Cat(screen.Glyph(themes.Muted, r.branches), name)
}

// impactTree draws each change of a dbt table above all that it reaches.
func impactTree(r *board.Reading) pane.Content {
	rows, widest := impactRows(r.Impacts), 0
	for _, row := range rows[:min(len(rows), 500)] { // more would cost a frame
		width := row.head().Width()
		if row.Kind == "test" { // whose generated name may be cut
			width = min(width, 28)
		}
		widest = max(widest, width)
	}
	return pane.Content{
		Len: len(rows), Headings: []string{"name", "effect", "detail"},
		Empty:   []screen.Line{screen.Muted(" " + whyNoImpact(r))},
		ID:      func(i int) string { return rows[i].impact.Column + "\x00" + rows[i].Kind + "\x00" + rows[i].Name },
		Differs: func(i int) bool { return rows[i].Depth == 0 || rows[i].IsExposure() },
		Facts: func(i int) pane.Facts {
			row := rows[i]
			return pane.Facts{
				Cells: row.cells(), Copy: cmp.Or(row.URL, row.cells()[0]),
				States: []string{row.Kind, row.Type, strings.ReplaceAll(row.cells()[1], " ", "-")},
				HasColumn: func(name string) bool {
					is := func(column string) bool { return strings.EqualFold(column, name) }
					return is(row.impact.Column) || slices.ContainsFunc(row.Columns, is)
				},
			}
		},
		Line: func(i int, w pane.Window) screen.Line {
			row, width := rows[i], min(widest, w.Width/2)
			cells, detail := row.cells(), themes.Muted
			if row.IsExposure() {
				detail = themes.Text
			}
			role := cmp.Or(effectRoles[row.Effect], changeRoles[row.impact.Change], themes.Retyped)
			return screen.Cat(row.head().ClipMiddle(width).Fit(width+2),
				screen.Text(role, cells[1]).Fit(len(model.MayBreak)+2), screen.Text(detail, cells[2]))
		},
	}
}

func whyNoImpact(r *board.Reading) string {
	switch {
	case r.Verdict == model.Equal:
		return "no column has moved"
	case !r.Verdict.Drifted():
		return "not known until the table is compared"
	case r.Impacts == nil:
		return "following the change"
	}
	return "no model is known to break on a new column"
}

// openDependent goes to the entry that a row of the tree names or, if it has none, shows all that is known of it.
func (e *explorer) openDependent(tree *pane.Pane, r *board.Reading) {
	row := pane.Pick(tree, impactRows(r.Impacts))
	if row.impact == nil {
		return
	}
	for _, entry := range e.board.Entries {
		if entry.Catalog != r.Entry.Catalog || entry.Name != cmp.Or(row.Name, row.impact.Follows) {
			continue
		}
		if len(entry.Readings) > 0 && (row.Depth == 0 || entry.Readings[0].Kind == row.Kind) {
			e.goToEntry(entry.Readings[0])
			return
		}
	}
	cells := row.cells()
	lines := []screen.Line{screen.Text(cmp.Or(effectRoles[row.Effect], themes.Text), cells[1]).Bold(), screen.Plain(cells[2])}
	if row.URL != "" {
		lines = append(lines, screen.Plain(row.URL))
	}
	e.showProse(plain.Name(cells[0]), lines...)
}

func (e *explorer) showImpactTree(entry *board.Group) {
	tree := &pane.Pane{Title: "Impact", Subtitle: screen.Name(themes.Text, entry.Name)}
	reading, version := entry.Readings[0], -1
	d := e.show(tree, 140, 0)
	if e.view == e.entries { // which has the tree in a pane, that a smaller dialog would only half hide
		d.place = func(area screen.Rect) []placed { return []placed{{tree, area}} }
	}
	d.opener = keys.Impact
	d.actions = []keys.Action{keys.Open, keys.NextDifference, keys.Filter, keys.Copy, keys.CopyView}
	d.onSync = func() {
		if version != entry.Version && len(entry.Readings) > 0 {
			reading, version = entry.Readings[0], entry.Version
			tree.Set(impactTree(reading))
		}
	}
	d.onKey = map[keys.Action]func(){keys.Open: func() { e.openDependent(tree, reading) }}
}
