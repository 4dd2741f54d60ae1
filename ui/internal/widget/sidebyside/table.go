package sidebyside

import (
	"math"
	"slices"
	"strings"

	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

const (
	// In a terminal under 60 columns, the two sides become one list.
	narrowestSplit = 56
	// Notes get a column of their own from this width.
	narrowestWithNotes = 64
	// Notes are cut before names and types are, but no shorter than this.
	shortestNotes = len("type_mismatch")
	// A side has a mark before its name, and a gap after it.
	sideMargins  = len("~ ") + 2
	sidewaysStep = 8
	unlimited    = math.MaxInt32
)

// A Table is rows under headings.
type Table struct {
	Left, Right string
	// Notes heads a third column; with "" there is none.
	Notes string
	Rows  []Row
	// Status follows the right heading. It is asked for in each frame, and may be nil.
	Status func() screen.Line
	// Notice stands in for a right side that could not be read.
	Notice []screen.Line
	// Wrap shows every text in full, on as many lines as it needs.
	Wrap bool

	wrapsCut bool // Wrap, for only the rows that need it
}

// Content returns t for a pane.
func (t Table) Content() pane.Content {
	var longest layout
	for _, row := range t.Rows {
		for _, cell := range []*Cell{row.Left, row.Right} {
			if cell != nil {
				longest.name = max(longest.name, row.label(cell).Width())
				longest.text = max(longest.text, screen.Plain(cell.Text).Width()+len("[]"))
			}
		}
		longest.notes = max(longest.notes, len(t.Notes), screen.Plain(row.Note).Width())
	}
	return pane.Content{Reflow: func(width int) pane.Content {
		l := t.layoutAt(width, longest)
		content := t.contentAt(l, longest)
		if !t.Wrap && t.Notice == nil {
			content.Uncut = func(height int) (pane.Content, bool) { return t.uncutAt(width, height, longest) }
		}
		return content
	}}
}

// uncutAt wraps the rows that would be cut, if there are any and the pane has the lines to spare.
// Notes that would be cut give up their column, and each goes under its row.
func (t Table) uncutAt(width, height int, longest layout) (_ pane.Content, fits bool) {
	const heading = 1
	l := t.layoutAt(width, longest)
	cutsNotes := l.notes > 0 && l.notes < longest.notes
	if cutsNotes {
		t.Notes = ""
		l = t.layoutAt(width, longest)
	}
	isCut := func(r Row) bool { return r.isCutBy(l) }
	if len(t.Rows)+heading >= height || !cutsNotes && !slices.ContainsFunc(t.Rows, isCut) {
		return pane.Content{}, false
	}
	t.wrapsCut = true
	content := t.contentAt(l, longest)
	return content, content.Len+heading <= height
}

// Selected returns the row under the cursor of the pane that shows t.
func (t Table) Selected(p *pane.Pane) (Row, bool) {
	id := p.SelectedID()
	at := slices.IndexFunc(t.Rows, func(row Row) bool { return row.id() == id })
	if at < 0 {
		return Row{}, false
	}
	return t.Rows[at], true
}

// A layout holds widths: of a side, of its name and text, and of the notes.
type layout struct {
	split                   bool
	side, name, text, notes int
}

func (t Table) layoutAt(width int, longest layout) layout {
	l := layout{split: width >= narrowestSplit, side: width}
	if t.Notes != "" && width >= narrowestWithNotes {
		l.notes = min(longest.notes, width/3)
		spare := width - 2*(sideMargins+longest.name+longest.text+screen.Divider().Width())
		if !t.Wrap {
			l.notes = min(l.notes, max(spare, shortestNotes))
		}
		width -= l.notes + screen.Divider().Width()
	}
	if l.split {
		l.side = (width - screen.Divider().Width()) / 2
	}
	room := l.side - sideMargins
	l.name = min(max(longest.name, min(10, room-longest.text)), max(room/2, room-longest.text))
	l.text = room - l.name
	return l
}

// A line is one row, or a part of one that takes several.
type line struct {
	row  int
	draw func(left int) screen.Line
}

func (t Table) contentAt(l, longest layout) pane.Content {
	lines := make([]line, 0, len(t.Rows))
	for i := range t.Rows {
		for _, draw := range t.linesOf(&t.Rows[i], l) {
			lines = append(lines, line{i, draw})
		}
	}
	first := func(i int) bool { return i == 0 || lines[i-1].row != lines[i].row }
	content := pane.Content{
		Len: len(lines), Headings: []string{"column", t.Left, t.Right, "change"},
		Line:      func(i int, w pane.Window) screen.Line { return lines[i].draw(w.Left * sidewaysStep) },
		ID:        func(i int) string { return t.Rows[lines[i].row].id() },
		Differs:   func(i int) bool { return t.Rows[lines[i].row].Differs() },
		Facts:     func(i int) pane.Facts { return t.Rows[lines[i].row].facts() },
		Header:    func(w pane.Window) []screen.Line { return t.header(l, w) },
		Finish:    func(body []screen.Line, _ pane.Window) { t.finish(body, l) },
		Empty:     append([]screen.Line{screen.Muted(" no columns")}, t.Notice...),
		Continues: func(i int) bool { return !first(i) },
	}
	if t.Notice != nil {
		content.Differs = nil // nothing was compared, so "no differences" must not take the notice's place
	}
	if !t.Wrap && !t.wrapsCut && (longest.name > l.name || longest.text > l.text) {
		content.MaxLeft = func(int) int { return (longest.name+longest.text-l.name-l.text)/sidewaysStep + 1 }
	}
	return content
}

func (t Table) header(l layout, w pane.Window) []screen.Line {
	var status screen.Line
	if t.Status != nil {
		status = t.Status()
	}
	heading := func(text string) screen.Line { return screen.Muted(text).Bold() }
	if !l.split {
		notice := screen.WrapAll(t.Notice, w.Width)
		both := screen.Cat(heading("- "+t.Left+"  + "+t.Right), status)
		return append([]screen.Line{both}, notice[:min(len(notice), max(1, w.Height*2/3))]...)
	}
	return []screen.Line{l.join(heading("  "+t.Left), screen.Cat(heading("  "+t.Right), status), heading(t.Notes))}
}

// finish runs the dividers to the bottom, and writes the notice on the right side.
func (t Table) finish(body []screen.Line, l layout) {
	if !l.split {
		return
	}
	notice := screen.WrapAll(t.Notice, l.side-2)
	for y := range body {
		if body[y] == nil {
			body[y] = l.join(nil, nil, nil)
		}
		if y < len(notice) {
			body[y] = body[y].Overlay(l.side+screen.Divider().Width()+2, notice[y])
		}
	}
}

func (l layout) join(left, right, note screen.Line) screen.Line {
	joined := screen.Cat(left.Fit(l.side), screen.Divider(), right.Fit(l.side))
	if l.notes > 0 {
		joined = screen.Cat(joined, screen.Divider(), note.Clip(l.notes))
	}
	return joined
}

func (r Row) facts() pane.Facts {
	var left, right string
	if r.Left != nil {
		left = r.Left.Text
	}
	if r.Right != nil {
		right = r.Right.Text
	}
	word := r.Change().Word
	states := []string{word, r.Note}
	if r.Differs() {
		states = append(states, "changed")
	}
	if r.Moved {
		states = append(states, Moved.Word)
	}
	copied := r.Path() + " " + left + right
	switch {
	case left == right:
		copied = r.Path() + " " + left
	case r.Left != nil && r.Right != nil:
		copied = r.Path() + " " + left + " -> " + right
	}
	if r.Note != "" {
		word = r.Note
	}
	return pane.Facts{
		Cells: []string{r.Path(), left, right, word}, Search: []string{r.Path(), left, right, r.Note}, Copy: copied,
		States: states,
		HasColumn: func(name string) bool {
			return strings.EqualFold(name, r.Name()) || len(r.Parents) > 0 && strings.EqualFold(name, r.Parents[0])
		},
	}
}
