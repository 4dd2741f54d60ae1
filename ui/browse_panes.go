package ui

import (
	"cmp"
	"slices"
	"strings"

	"driftline/model"
	"driftline/themes"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

// qualifiedName has a table's schema before its name, if its source lists several.
func (n *node) qualifiedName() string {
	if n.depth == 2 {
		return n.table.Table.Name.String()
	}
	return n.name
}

// fullName tells a row from those of other sources, and holds no secret.
func (n *node) fullName() string {
	switch root := n.source.root; {
	case n == root:
		return n.name
	case n.table == nil:
		return root.name + "#" + n.name + ".*"
	case !n.table.IsFile():
		return root.name + "#" + n.qualifiedName()
	case strings.HasSuffix(root.name, "/") && n.table.Locator != n.source.locator:
		return strings.TrimPrefix(root.name, "./") + n.name
	default:
		return root.name
	}
}

// kind says in a word what a row is.
func (n *node) kind() string {
	switch {
	case n.start != nil:
		return n.start.kind
	case n.depth == 0:
		return "source"
	case n.table == nil:
		return "schema"
	case n.table.IsDatabase:
		return "database"
	}
	return cmp.Or(string(n.table.Table.Kind), "file")
}

func (p *browsePage) listContent() pane.Content {
	const marginsAndNote = 16
	p.listWidth = 0
	for _, n := range p.rows {
		p.listWidth = max(p.listWidth, 2*n.depth+len(n.name)+marginsAndNote)
	}
	rows := p.rows
	return pane.Content{
		Len: len(rows), Headings: []string{"name", "kind"},
		ID:    func(i int) string { return rows[i].id },
		Facts: func(i int) pane.Facts { return p.facts(rows[i]) },
		Line:  func(i int, w pane.Window) screen.Line { return p.line(rows[i], w.Width) },
		Empty: []screen.Line{screen.Muted(" this is a saved report, so no source can be opened")},
	}
}

func (p *browsePage) facts(n *node) pane.Facts {
	name := n.qualifiedName()
	facts := pane.Facts{Cells: []string{name, n.kind()}, Search: []string{name}, States: []string{n.kind()}, Copy: name}
	if p.isMarked(n) {
		facts.States = append(facts.States, "marked")
	}
	if n.table != nil {
		facts.HasColumn = func(text string) bool {
			return slices.ContainsFunc(n.table.Table.Schema, func(c model.Column) bool {
				return strings.Contains(strings.ToLower(c.Name), text)
			})
		}
	}
	return facts
}

func (p *browsePage) line(n *node, width int) screen.Line {
	lead, name := screen.Space(2*n.depth), screen.Name(themes.Text, n.name)
	var note screen.Line
	switch {
	case n.start != nil:
		lead = screen.Text(themes.Focus, "+ ")
		if n.start.kind == "recent" {
			note = screen.Muted(n.start.kind)
		}
	case n.table == nil:
		lead = screen.Cat(lead, screen.Muted(map[bool]string{true: "+ ", false: "- "}[n.folded]))
		name, note = name.Bold(), p.groupNote(n)
	default:
		lead, note = screen.Cat(lead, p.markBox(n)), p.tableNote(n)
	}
	if len(note) == 0 {
		return screen.Cat(lead, name.ClipMiddle(width-lead.Width()))
	}
	return screen.Spread(screen.Cat(lead, name.ClipMiddle(width-lead.Width()-note.Width()-1)), note, width)
}

func (p *browsePage) markBox(n *node) screen.Line {
	switch {
	case !n.isTable():
		return screen.Space(4)
	case p.isMarked(n):
		return screen.Text(themes.Focus, "[x] ").Bold()
	}
	return screen.Muted("[ ] ")
}

func (p *browsePage) groupNote(n *node) screen.Line {
	switch source := n.source; {
	case n == source.root && !source.since.IsZero():
		return p.e.waiting(source.since)
	case n == source.root && source.err != nil:
		return screen.Text(themes.Failed, "failed")
	}
	count := len(n.children)
	if count > 0 && n.children[0].table == nil {
		count = 0
		for _, schema := range n.children {
			count += len(schema.children)
		}
	}
	return screen.Muted(screen.Number(count))
}

func (p *browsePage) tableNote(n *node) screen.Line {
	switch kind := n.kind(); {
	case n.table.Table.Fault != nil || n.table.err != nil:
		return screen.Text(themes.Failed, "unreadable")
	case p.list.Filter() != "" && n.depth == 2: // the filter may hide the rows that say where it is
		return screen.Muted(n.table.Schema()).Clip(14)
	case p.list.Filter() != "" && len(p.open) > 1:
		return screen.Muted(n.source.root.name).ClipMiddle(14)
	case kind != "table" && kind != "file":
		return screen.Muted(kind)
	}
	return nil
}

func (p *browsePage) showCurrent() {
	n := p.current
	if !n.isTable() {
		p.notes.Title, p.notes.Subtitle = "Start", nil
		if n != nil && n.source != nil {
			p.notes.Title, p.notes.Subtitle = "About", screen.Plain(n.fullName())
		}
		p.notes.Show(n, pane.Prose(p.describe(n)...))
		return
	}
	p.columns.Subtitle, p.columns.Note = screen.Plain(n.fullName()), nil
	switch t := n.table; {
	case t.Table.Comment != "":
		p.columns.Note = screen.Muted(t.Table.Comment)
	case n.source.keysErr != nil:
		p.columns.Note = screen.Text(themes.Unchecked, "only its primary key could be read")
	}
	p.columns.Show(n.id, p.columnsContent(n.table))
	declared := n.table.keys()
	p.keys.Show(n.id, pane.Content{
		Len: len(declared), Headings: []string{"key"},
		Line: func(i int, _ pane.Window) screen.Line { return screen.Plain(declared[i].String()) },
		Facts: func(i int) pane.Facts {
			return pane.Facts{Cells: []string{declared[i].String()}, Copy: declared[i].String()}
		},
	})
}

// describe says what a row is that has no columns to show, and what can be done with it.
func (p *browsePage) describe(n *node) []screen.Line {
	e := p.e
	switch {
	case n == nil:
		return nil
	case n.start != nil:
		lines := []screen.Line{screen.Plain(n.start.about), e.hint(keys.Open, "opens it")}
		if e.hasNothing() && len(p.open) == 0 {
			lines = append(lines, welcome("Nothing to check here yet", e.opts.Project.Searched, startTips...)...)
		}
		return lines
	case n.table != nil:
		return []screen.Line{screen.Plain("A database's file."), e.hint(keys.Open, "lists its tables")}
	case n.source.err != nil:
		return append(screen.Paragraphs(themes.Failed, plain.Message(n.source.err)),
			nil, e.hint(keys.Recheck, "tries again"), e.hint(keys.OpenSource, "corrects it, or opens another"),
			e.hint(keys.TestConnection, "tests the connection, step by step"))
	case !n.source.listed:
		return []screen.Line{screen.Muted("listing its tables")}
	}
	lines := []screen.Line{screen.Plain(p.census(n)), nil, e.hint(keys.Adopt, "records the columns of its tables, "+
		"or of the marked ones, to check them from now on")}
	if n.allTables != "" {
		lines = append(lines, e.hint(keys.Compare, "compares the rows of every table with another schema or database"))
	}
	lines = append(lines, e.hint(keys.OpenSource, "opens another source"))
	if err := n.source.keysErr; err != nil {
		lines = append(append(lines, nil),
			screen.Paragraphs(themes.Unchecked, "Only the primary keys could be read: "+plain.Message(err))...)
	}
	if notes := p.variableNotes(n.source.locator); len(notes) > 0 {
		lines = append(append(lines, nil), notes...)
	}
	return lines
}

// census counts what is under a row, as in "12 tables, 1 view".
func (p *browsePage) census(n *node) string {
	var kinds []string
	counts := map[string]int{}
	var count func(n *node)
	count = func(n *node) {
		for _, child := range n.children {
			if counts[child.kind()]++; counts[child.kind()] == 1 {
				kinds = append(kinds, child.kind())
			}
			count(child)
		}
	}
	count(n)
	for i, kind := range kinds {
		kinds[i] = plain.Count(counts[kind], kind)
	}
	return cmp.Or(strings.Join(kinds, ", "), "It has no tables that this user can see") + "."
}
