package ui

import (
	"slices"
	"strings"

	"driftline/ui/internal/board"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

// goToRow selects a row of a view's list, and reports whether there is one. The palette may stay open
// while its items are sorted or go, so each is looked for again when it is chosen.
func (e *explorer) goToRow(v view, list *pane.Pane, at int) bool {
	if at < 0 {
		e.say("it is no longer listed")
		return false
	}
	e.switchTo(v)
	v.sync()
	list.Select(at)
	v.state().focus, v.state().zoomed = list, false
	return true
}

func (p *schemasPage) paletteItems() []item {
	items := make([]item, len(p.groups()))
	for i, group := range p.groups() {
		items[i] = item{
			name: group.Name, kind: p.kindOf(group),
			mark: func() screen.Line { return markOf(group.Standing) },
			open: func() { p.goTo(group) },
		}
	}
	return items
}

func (p *schemasPage) kindOf(group *board.Group) string {
	switch {
	case p.bySource:
		return "source"
	case group.DBT && len(group.Readings) > 0:
		return "entry, dbt " + group.Readings[0].Kind
	}
	return "entry"
}

func (p *schemasPage) goTo(group *board.Group) {
	p.e.goToRow(p, &p.list, slices.Index(p.groups(), group))
}

func (p *contractsPage) paletteItems() []item {
	items := make([]item, len(p.items))
	for i, listed := range p.items {
		items[i] = item{
			name: listed.name(), kind: "contract",
			mark: func() screen.Line { return markOf(listed.standing()) },
			open: func() { p.goTo(listed.id) },
		}
	}
	return items
}

func (p *contractsPage) goTo(id string) {
	p.e.goToRow(p, &p.list, slices.IndexFunc(p.items, func(listed contractItem) bool { return listed.id == id }))
}

func (p *rowsPage) paletteItems() []item {
	items := make([]item, len(p.comparisons))
	for i, c := range p.comparisons {
		items[i] = item{
			name: c.name(), kind: c.kind(),
			mark: func() screen.Line { return markOf(c.standing()) },
			open: func() { p.goTo(c) },
		}
	}
	return items
}

func (c *comparison) kind() string {
	switch {
	case c.partOf != nil:
		return "table"
	case c.whole != nil && c.tables == "":
		return "migration"
	case c.whole != nil, strings.HasSuffix(c.Source, "*") && c.tables != "":
		return "migration in " + c.label
	case c.tables != "":
		return "comparison in " + c.label
	}
	return "comparison"
}

// goTo selects a comparison. It does not start it, since that reads whole datasets.
func (p *rowsPage) goTo(c *comparison) {
	if p.e.goToRow(p, &p.list, slices.Index(p.comparisons, c)) {
		p.opened, p.focus = len(p.comparisons) == 1, nil
	}
}
