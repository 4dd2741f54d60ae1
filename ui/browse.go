package ui

import (
	"slices"

	"driftline/model"
	"driftline/ui/internal/app"
	"driftline/ui/internal/board"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/secrets"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

// The browsePage lists the sources that are open as a tree of schemas and tables, and under them what else could be.
type browsePage struct {
	pageState
	e      *explorer
	open   []*openSource
	starts starts
	// variables hold the secrets that were typed, and written lists the files that came to refer to them.
	variables secrets.Variables
	written   []string
	loan      loan
	// marks numbers the marked tables, by their locators, in the order of marking.
	marks    map[string]int
	lastMark int
	// readingColumns is set while those of a file are read, which happens for one file at a time.
	readingColumns bool

	list, columns, keys, notes pane.Pane
	listWidth                  int
	stale                      bool

	// What the panes show now.
	rows    []*node
	current *node
}

// A node is a row of the tree: a source, a schema, a table, or something to start with.
type node struct {
	id, name string
	depth    int
	source   *openSource
	// A source or a schema has children. allTables is their locator, if they are tables of a database.
	children  []*node
	folded    bool
	allTables string
	table     *browsedTable
	start     *start
}

// A browsedTable is a dataset, with what has been read of it since it was listed.
type browsedTable struct {
	app.Dataset
	constraints []model.Constraint
	// err says why a file's columns could not be read.
	err error
}

func (t *browsedTable) lacksColumns() bool {
	return t.IsFile() && !t.IsDatabase && t.Table.Schema == nil && t.err == nil
}

func (n *node) isTable() bool { return n != nil && n.table != nil && !n.table.IsDatabase }

// tables lists those at or under n.
func (n *node) tables() (tables []*node) {
	if n.isTable() {
		return []*node{n}
	}
	for _, child := range n.children {
		tables = append(tables, child.tables()...)
	}
	return tables
}

func newBrowsePage(e *explorer) *browsePage {
	p := &browsePage{e: e, marks: map[string]int{}, stale: true}
	p.list.Title, p.columns.Title, p.keys.Title = "Browse", "Columns", "Keys"
	p.list.Leads = true
	return p
}

func (p *browsePage) about() string { return "Tables of any database, file or folder" }

// tables lists those of every open source.
func (p *browsePage) tables() (tables []*node) {
	for _, source := range p.open {
		tables = append(tables, source.root.tables()...)
	}
	return tables
}

func (p *browsePage) layout(area screen.Rect) []placed {
	if len(p.rows) == 0 {
		return []placed{{&p.list, area}}
	}
	list, rest := splitList(area, len(p.rows), p.listWidth)
	if area.Width < wideLayout { // there are more tables to choose among than entries elsewhere
		list, rest = area.CutTop(min(len(p.rows)+borders, area.Height/2))
	}
	panes := []placed{{&p.list, list}}
	if !p.current.isTable() {
		return append(panes, placed{&p.notes, rest})
	}
	const leastColumns = 3 + borders
	keysWant := p.keys.Unfiltered() + borders
	room := max(rest.Height/3, rest.Height-max(p.columns.Unfiltered()+borders, leastColumns))
	if p.keys.Unfiltered() == 0 || room <= borders {
		return append(panes, placed{&p.columns, rest})
	}
	columns, keys := rest.CutTop(rest.Height - min(keysWant, room))
	return append(panes, placed{&p.columns, columns}, placed{&p.keys, keys})
}

func (p *browsePage) sync() {
	p.lookAround()
	stale := p.stale
	if stale {
		p.stale = false
		p.rows = nil
		for _, source := range p.open {
			p.addRows(source.root)
		}
		p.rows = append(p.rows, p.startRows()...)
		p.list.Set(p.listContent())
	}
	if n := pane.Pick(&p.list, p.rows); n != p.current || stale {
		p.current = n
		p.showCurrent()
	}
	if n := p.current; n.isTable() && n.table.lacksColumns() && !p.readingColumns {
		p.readColumns(n.table)
	}
}

func (p *browsePage) addRows(n *node) {
	p.rows = append(p.rows, n)
	if n.folded {
		return
	}
	for _, child := range n.children {
		p.addRows(child)
	}
}

func (p *browsePage) readColumns(t *browsedTable) {
	e, dataset := p.e, t.Dataset
	p.readingColumns = true
	e.background(func() func() {
		schema, err := e.opts.App.ReadColumns(e.ctx, dataset)
		return func() {
			t.Table.Schema, t.err = append(model.Schema{}, schema...), err
			p.readingColumns, p.stale = false, true
		}
	})
}

func (p *browsePage) visit() {}

func (p *browsePage) nextOrder() board.Order { return board.ByName }

func (p *browsePage) recheck() bool {
	if p.current == nil || p.current.source == nil {
		return false
	}
	p.list.Pin()
	p.read(p.current.source)
	return true
}

func (p *browsePage) hints() []keys.Action {
	switch n := p.current; {
	case n == nil:
		return nil
	case n.start != nil || n.table != nil && n.table.IsDatabase:
		return []keys.Action{keys.Open, keys.OpenSource}
	case n.source.err != nil:
		return []keys.Action{keys.Recheck, keys.OpenSource}
	case n.isTable():
		return []keys.Action{
			keys.Peek, keys.Mark, keys.Adopt, keys.Compare, keys.OpenSource, keys.WriteContract, keys.MarkAll,
			keys.Filter, keys.Recheck,
		}
	}
	first := []keys.Action{keys.Adopt, keys.Compare, keys.OpenSource, keys.Mark}
	if p.current.allTables == "" { // a folder is not compared as a whole
		first = slices.Delete(first, 1, 2)
	}
	return append(first, keys.Open, keys.WriteContract, keys.Filter, keys.Recheck)
}

func (p *browsePage) words(action keys.Action) string {
	n := p.current
	isGroup := n != nil && n.source != nil && n.table == nil
	switch {
	case action == keys.Adopt:
		return "record"
	case action == keys.Mark && isGroup:
		return "mark its tables"
	case action == keys.Mark:
		return "mark"
	case action == keys.Recheck:
		return "read again"
	case action == keys.OpenSource && len(p.open) == 0:
		return "URL or path"
	case action == keys.Open && isGroup && n.folded:
		return "unfold"
	case action == keys.Open && isGroup:
		return "fold"
	}
	return ""
}

func (p *browsePage) act(action keys.Action) bool {
	switch action {
	case keys.Open:
		p.openRow()
	case keys.Mark:
		p.markRow()
	case keys.MarkAll:
		p.markShown()
	case keys.Peek:
		p.peek()
	case keys.Adopt:
		p.record()
	case keys.WriteContract:
		p.writeContract()
	case keys.Compare:
		p.compare()
	default:
		return false
	}
	return true
}

func (p *browsePage) openRow() {
	switch n := p.current; {
	case n == nil:
	case n.start != nil:
		n.start.do()
	case n.isTable() && p.focus == &p.columns:
		p.showColumn()
	case n.isTable():
		p.focus = &p.columns
	case n.table != nil:
		p.openLocator(n.table.Locator)
	default:
		p.list.Pin()
		n.folded, p.stale = !n.folded, true
	}
}

func (p *browsePage) paletteItems() (items []item) {
	for _, n := range p.tables() {
		items = append(items, item{name: n.qualifiedName(), kind: "table in " + n.source.root.name, open: func() {
			p.e.switchTo(p)
			p.goTo(n)
		}})
	}
	for _, n := range p.rows {
		if n.source != nil && !n.isTable() {
			items = append(items, item{name: n.name, kind: "in the Browse view", open: func() {
				p.e.switchTo(p)
				p.goTo(n)
			}})
		}
	}
	for _, n := range p.startRows() {
		items = append(items, item{name: n.name, kind: n.start.kind, open: n.start.do})
	}
	return items
}

// goTo selects a row, and unfolds what hides it.
func (p *browsePage) goTo(n *node) {
	n.source.root.folded = false
	for _, schema := range n.source.root.children {
		schema.folded = schema.folded && !slices.Contains(schema.children, n)
	}
	p.stale = true
	p.sync()
	if at := slices.IndexFunc(p.rows, func(row *node) bool { return row.id == n.id }); at >= 0 {
		p.list.Select(at)
	}
	p.focus, p.zoomed = &p.list, false
}
