package sidebyside

import (
	"strings"

	"driftline/themes"
	"driftline/ui/internal/widget/screen"
)

// A drawer draws one line, scrolled left by some cells.
type drawer = func(left int) screen.Line

// linesOf puts off drawing, since most rows never reach the screen.
func (t Table) linesOf(r *Row, l layout) []drawer {
	if t.Wrap || t.wrapsCut && r.isCutBy(l) {
		return fixed(r.wrapped(l))
	}
	change := r.Change()
	side := func(cell, other *Cell, mark Change) drawer {
		return func(left int) screen.Line { return r.side(cell, other, mark, l, left) }
	}
	if l.split {
		both := []drawer{func(left int) screen.Line {
			return l.join(r.side(r.Left, r.Right, change, l, left), r.side(r.Right, r.Left, change, l, left), r.note())
		}}
		return append(both, fixed(r.noteBelow(l))...)
	}
	var list []drawer
	switch {
	case r.Left == nil:
		list = []drawer{side(r.Right, nil, change)}
	case r.Right == nil || r.Left.Text == r.Right.Text:
		list = []drawer{side(r.Left, r.Right, change)}
	case r.Changed:
		list = []drawer{side(r.Left, r.Right, Dropped), side(r.Right, r.Left, Added)}
	default:
		list = []drawer{side(r.Left, r.Right, change), side(r.Right, r.Left, change)}
	}
	return append(list, fixed(r.noteBelow(l))...)
}

// isCutBy reports whether a name or a type of r is too long for one line. A moved row keeps its line for its positions.
func (r Row) isCutBy(l layout) bool {
	isCut := func(cell, other *Cell) bool {
		return cell != nil && (r.label(cell).Width() > l.name || r.text(cell, other, unlimited).Width() > l.text)
	}
	return !r.Moved && (isCut(r.Left, r.Right) || isCut(r.Right, r.Left))
}

func fixed(lines []screen.Line) []drawer {
	drawers := make([]drawer, len(lines))
	for i, line := range lines {
		drawers[i] = func(int) screen.Line { return line }
	}
	return drawers
}

func (r Row) side(cell, other *Cell, mark Change, l layout, left int) screen.Line {
	if cell == nil {
		return nil
	}
	var position screen.Line
	switch {
	case r.Moved && l.split:
		position = screen.Textf(themes.Moved, "#%d", cell.Position)
	case r.Moved:
		position = screen.Cat(screen.Textf(themes.Moved, "#%d", r.Left.Position), screen.Glyph(themes.Moved, "→"),
			screen.Textf(themes.Moved, "#%d", r.Right.Position))
	}
	name, textWidth := r.label(cell).ClipMiddle(l.name).Fit(l.name), l.text
	if position != nil {
		textWidth -= position.Width() + 1
	}
	if left > 0 {
		name, textWidth = r.label(cell).Fit(max(l.name, r.label(cell).Width())), unlimited
	}
	rest := screen.Cat(name, screen.Space(2), r.text(cell, other, textWidth)).Skip(max(0, left-sidewaysStep))
	return screen.Spread(screen.Cat(screen.Text(mark.Role, mark.Mark+" ").Bold(), rest), position, l.side)
}

func (r Row) label(cell *Cell) screen.Line {
	return screen.Cat(screen.Space(2*len(r.Parents)), screen.Name(r.Change().Role, cell.Name))
}

func (r Row) text(cell, other *Cell, width int) screen.Line {
	switch change := r.Change(); {
	case change == Retyped && r.Ending == "":
		return bracketed(cell.Text, other.Text, width)
	case change == Retyped && strings.HasSuffix(cell.Text, r.Ending):
		return bracketed(cell.Text, strings.TrimSuffix(cell.Text, r.Ending), width)
	case change == Dropped, change == Added:
		return screen.Text(change.Role, cell.Text).Clip(width)
	}
	return screen.Muted(cell.Text).Clip(width)
}

func (r Row) note() screen.Line {
	if r.Differs() {
		return screen.Text(r.Change().Role, r.Note)
	}
	return screen.Muted(r.Note)
}

// noteBelow places a note that has no column.
func (r Row) noteBelow(l layout) []screen.Line {
	if r.Note == "" || l.notes > 0 {
		return nil
	}
	if l.split {
		return screen.Cat(screen.Space(4), r.note()).Wrap(2 * l.side)
	}
	return screen.Cat(screen.Space(4), r.note()).Wrap(l.side)
}

// wrapped draws a row in full.
func (r Row) wrapped(l layout) []screen.Line {
	change := r.Change()
	block := func(cell, other *Cell, mark Change) []screen.Line {
		if cell == nil {
			return nil
		}
		names, texts := r.label(cell).Wrap(l.name), r.text(cell, other, unlimited).Wrap(l.text)
		lines := make([]screen.Line, max(len(names), len(texts)))
		for y := range lines {
			lines[y] = screen.Cat(screen.Text(mark.Role, mark.Mark+" ").Bold(), at(names, y).Fit(l.name+2),
				at(texts, y))
			mark = Same
		}
		return lines
	}
	if !l.split {
		switch {
		case r.Changed:
			return append(append(block(r.Left, r.Right, Dropped), block(r.Right, r.Left, Added)...), r.noteBelow(l)...)
		case r.Left != nil && r.Right != nil && *r.Left == *r.Right:
			return append(block(r.Left, r.Right, change), r.noteBelow(l)...)
		}
		return append(append(block(r.Left, r.Right, change), block(r.Right, r.Left, change)...), r.noteBelow(l)...)
	}
	left, right := block(r.Left, r.Right, change), block(r.Right, r.Left, change)
	var notes []screen.Line
	if l.notes > 0 {
		notes = r.note().Wrap(l.notes)
	}
	lines := make([]screen.Line, max(len(left), len(right), len(notes)))
	for y := range lines {
		lines[y] = l.join(at(left, y), at(right, y), at(notes, y))
	}
	return append(lines, r.noteBelow(l)...)
}

func at(lines []screen.Line, y int) screen.Line {
	if y < len(lines) {
		return lines[y]
	}
	return nil
}
