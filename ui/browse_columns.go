package ui

import (
	"cmp"
	"slices"
	"strings"

	"driftline/model"
	"driftline/themes"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

// keys lists the table's primary key, and then its unique and foreign keys.
func (t *browsedTable) keys() []model.Constraint {
	if len(t.Table.PrimaryKey) == 0 {
		return t.constraints
	}
	return append([]model.Constraint{{Kind: model.PrimaryKey, Columns: t.Table.PrimaryKey}}, t.constraints...)
}

// typeOf spells a column's type as its database does. A file's format has its own words, which few would know.
func (t *browsedTable) typeOf(column model.Column) string {
	column.Type.NotNull = false
	if t.IsFile() {
		return column.Type.String()
	}
	return cmp.Or(column.Native, column.Type.String())
}

// noteOn says what the table declares of a column.
func (t *browsedTable) noteOn(column model.Column) string {
	var words []string
	for _, key := range t.keys() {
		if slices.Contains(key.Columns, column.Name) && !slices.Contains(words, string(key.Kind)) {
			words = append(words, string(key.Kind))
		}
	}
	if column.Type.NotNull && !slices.Contains(t.Table.PrimaryKey, column.Name) {
		words = append(words, "not null")
	}
	return strings.Join(words, ", ")
}

func (p *browsePage) columnsContent(t *browsedTable) pane.Content {
	switch {
	case t.Table.Fault != nil:
		return pane.Prose(p.e.faultLines(t.Table.Fault)...)
	case t.err != nil:
		return pane.Prose(append(screen.Paragraphs(themes.Failed, plain.Message(t.err)), p.e.retryHint()...)...)
	case t.lacksColumns():
		return pane.Prose(screen.Muted("reading the columns"))
	}
	schema, nameWidth, typeWidth := t.Table.Schema, 0, 0
	for _, column := range schema {
		nameWidth = max(nameWidth, screen.Name(themes.Text, column.Name).Width())
		typeWidth = max(typeWidth, screen.Plain(t.typeOf(column)).Width())
	}
	return pane.Content{Reflow: func(width int) pane.Content {
		const gap, roomForNotes = 2, 24
		nameWidth := min(nameWidth, width/2)
		aligned := min(typeWidth, max(width/3, width-nameWidth-roomForNotes))
		name := func(i int) screen.Line { return screen.Name(themes.Text, schema[i].Name).Fit(nameWidth) }
		rest := func(i int) screen.Line {
			kind := screen.Plain(t.typeOf(schema[i]))
			if note := t.noteOn(schema[i]); note != "" {
				return screen.Cat(kind.Fit(max(kind.Width(), aligned)+gap), screen.Muted(note))
			}
			return kind
		}
		content := t.columnLines(len(schema), func(i int) int { return i })
		content.Line = func(i int, _ pane.Window) screen.Line { return screen.Cat(name(i), screen.Space(gap), rest(i)) }
		content.Uncut = func(height int) (pane.Content, bool) {
			var lines []screen.Line
			var columns []int
			for i := 0; i < len(schema) && len(lines) <= height; i++ {
				lead := screen.Cat(name(i), screen.Space(gap))
				for _, part := range rest(i).Wrap(width - lead.Width()) {
					lines, columns = append(lines, screen.Cat(lead, part)), append(columns, i)
					lead = screen.Space(lead.Width())
				}
			}
			wrapped := t.columnLines(len(lines), func(i int) int { return columns[i] })
			wrapped.Line = func(i int, _ pane.Window) screen.Line { return lines[i] }
			wrapped.Continues = func(i int) bool { return i > 0 && columns[i-1] == columns[i] }
			return wrapped, len(lines) <= height
		}
		return content
	}}
}

// columnLines is all of the content but its drawing. columnOf says which column a line belongs to.
func (t *browsedTable) columnLines(lines int, columnOf func(line int) int) pane.Content {
	schema := t.Table.Schema
	return pane.Content{
		Len: lines, Headings: []string{"column", "type", "declared"},
		Empty: []screen.Line{screen.Muted(" it has no columns")},
		ID:    func(i int) string { return schema[columnOf(i)].Name },
		Facts: func(i int) pane.Facts {
			column := schema[columnOf(i)]
			return pane.Facts{Cells: []string{column.Name, t.typeOf(column), t.noteOn(column)}, Copy: column.Name}
		},
	}
}

// showColumn gives the selected column in full, which the pane may have cut.
func (p *browsePage) showColumn() {
	t := p.current.table
	if at := t.Table.Schema.Index(p.columns.SelectedID()); t.err == nil && at >= 0 {
		column := t.Table.Schema[at]
		p.e.showProse(plain.Name(column.Name), screen.Plain(t.typeOf(column)), screen.Muted(t.noteOn(column)))
	}
}
