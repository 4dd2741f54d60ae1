// Package pane is the explorer's one kind of panel: rows with a cursor, scrolling and a filter.
package pane

import (
	"slices"
	"sort"

	"driftline/ui/internal/widget/screen"
)

// A Pane shows content in a box. The zero value is an empty pane.
type Pane struct {
	Title string
	// Subtitle follows the title, and Note sits in the bottom edge.
	Subtitle, Note screen.Line
	// Leads marks a pane whose selection other panes follow. Its cursor shows even without focus.
	Leads bool

	subject any // what the content is about
	content Content
	reflow  func(width int) Content
	shown   []int // the rows that pass the filter; nil if all do

	filter          string
	onlyDifferences bool

	at, top int    // the cursor and the first row on screen, among the rows shown
	id      string // of the row last chosen, which a filter may be hiding
	touched bool   // whether the user chose it
	row     int    // and its place in the content
	window  Window // as last drawn
	header  int    // lines above the rows, as last drawn
	height  int    // inside the box, as last drawn
	isCut   bool   // whether the content depends on the height
}

// Set replaces the content. The cursor follows its row, or else keeps its place.
func (p *Pane) Set(content Content) {
	p.content, p.reflow = content, content.Reflow
	if p.reflow != nil {
		p.content = p.reflow(max(p.window.Width, 20))
	}
	p.isCut = p.content.Uncut != nil
	if p.isCut {
		if uncut, fits := p.content.Uncut(p.height); fits {
			p.content = uncut
		}
	}
	if id := p.content.ID; id != nil && p.id != "" && (p.row >= p.content.Len || id(p.row) != p.id) {
		for i := range p.content.Len {
			if id(i) == p.id {
				p.row = i
				break
			}
		}
	}
	p.refilter()
}

// Show is Set for content about a subject, such as the row of another pane.
// For another subject than before, the cursor goes back to the start.
func (p *Pane) Show(subject any, content Content) {
	if subject != p.subject {
		p.subject = subject
		p.at = 0
		p.top = 0
		p.id = ""
		p.row = 0
		p.window.Left = 0
		p.touched = false
	}
	p.Set(content)
}

// Filter returns the filter as it was typed.
func (p *Pane) Filter() string { return p.filter }

// SetFilter keeps the rows that match text.
func (p *Pane) SetFilter(text string) {
	p.filter = text
	p.refilter()
}

// SetOnlyDifferences hides or shows the rows that do not differ.
func (p *Pane) SetOnlyDifferences(on bool) {
	p.onlyDifferences = on
	p.refilter()
}

func (p *Pane) refilter() {
	c, query := p.content, ParseQuery(p.filter)
	byDifference := p.onlyDifferences && c.Differs != nil
	byQuery := len(query) > 0 && c.Facts != nil
	p.shown, p.at = nil, p.row
	if !c.Paged && (byDifference || byQuery) {
		p.shown = []int{}
		for i := range c.Len {
			if (!byDifference || c.Differs(i)) && (!byQuery || query.Matches(c.Facts(i))) {
				p.shown = append(p.shown, i)
			}
		}
		p.at = sort.SearchInts(p.shown, p.row)
	}
	p.at = max(0, min(p.at, p.Len()-1))
}

// Len counts the rows shown.
func (p *Pane) Len() int {
	if p.shown != nil {
		return len(p.shown)
	}
	return p.content.Len
}

// Unfiltered counts the lines of the content, shown or not.
func (p *Pane) Unfiltered() int { return p.content.Len }

func (p *Pane) index(at int) int {
	if p.shown != nil {
		return p.shown[at]
	}
	return at
}

// Selected returns the cursor's row in the content, unless no row is shown.
func (p *Pane) Selected() (i int, ok bool) {
	if p.Len() == 0 {
		return 0, false
	}
	return p.index(p.at), true
}

// Pick returns the item under the cursor of a pane that lists items, or the zero value.
func Pick[T any](p *Pane, items []T) (item T) {
	if i, ok := p.Selected(); ok && i < len(items) {
		return items[i]
	}
	return item
}

// Select moves the cursor to a row of the content, dropping the filters if they hide it.
func (p *Pane) Select(i int) {
	if p.shown != nil && !slices.Contains(p.shown, i) {
		p.SetFilter("")
	}
	if p.shown != nil && !slices.Contains(p.shown, i) {
		p.SetOnlyDifferences(false)
	}
	if p.shown != nil {
		i = slices.Index(p.shown, i)
	}
	p.moveTo(i)
}

// SelectedID returns the ID of the cursor's row, or "".
func (p *Pane) SelectedID() string {
	if i, ok := p.Selected(); ok && p.content.ID != nil {
		return p.content.ID(i)
	}
	return ""
}

// Touched reports whether a row has been chosen since the subject changed.
func (p *Pane) Touched() bool { return p.touched }

// Pin chooses the cursor's row, so that the cursor follows it when the rows are sorted.
func (p *Pane) Pin() { p.moveTo(p.at) }

// Suggest puts the cursor on a row of the content, or near it, without choosing it.
func (p *Pane) Suggest(i int) {
	p.id, p.row, p.touched = "", max(i, 0), false
	p.refilter()
}

// SuggestDifference puts the cursor on the first row that differs, without choosing it.
func (p *Pane) SuggestDifference() {
	p.FirstDifference(1)
	p.touched = false
}

// Move moves the cursor by some rows, stopping at either end. Prose scrolls instead.
func (p *Pane) Move(rows int) {
	if p.content.Prose {
		p.top = max(0, min(p.top+rows, p.Len()-p.window.Height))
		p.moveTo(p.top)
		return
	}
	p.moveTo(p.at + rows)
}

func (p *Pane) moveTo(at int) {
	if p.Len() == 0 {
		return
	}
	p.at, p.touched = max(0, min(at, p.Len()-1)), true
	p.row = p.index(p.at)
	if p.content.ID != nil {
		p.id = p.content.ID(p.row)
	}
}

// PageSize is how many rows fit on screen.
func (p *Pane) PageSize() int { return max(p.window.Height, 1) }

// Left returns how many steps the pane is scrolled sideways.
func (p *Pane) Left() int { return p.window.Left }

// Shift scrolls sideways, and reports whether there was room to.
func (p *Pane) Shift(steps int) bool {
	before := p.window.Left
	if p.content.MaxLeft != nil {
		p.window.Left = max(0, min(before+steps, p.content.MaxLeft(p.window.Width)))
	}
	return p.window.Left != before
}

// Click moves the cursor to the row at a line of the box, and reports whether it was there already.
func (p *Pane) Click(y int) (again bool) {
	y -= 1 + p.header
	if y < 0 || y >= p.window.Height || p.top+y >= p.Len() || p.content.Prose {
		return false
	}
	again = p.at == p.top+y
	p.moveTo(p.top + y)
	return again
}

// OnDifference reports whether the cursor's row differs.
func (p *Pane) OnDifference() bool { return p.Len() > 0 && p.differs(p.at) }

func (p *Pane) continues(at int) bool {
	return p.content.Continues != nil && p.content.Continues(p.index(at))
}

func (p *Pane) differs(at int) bool {
	return p.content.Differs != nil && p.content.Differs(p.index(at))
}

// NextDifference moves to the next row that differs in a direction, 1 or -1, if there is one.
func (p *Pane) NextDifference(direction int) bool { return p.seek(p.at+direction, direction) }

// FirstDifference moves to the first row that differs, or with direction -1 the last.
func (p *Pane) FirstDifference(direction int) bool {
	if direction < 0 {
		return p.seek(p.Len()-1, direction)
	}
	return p.seek(0, direction)
}

func (p *Pane) seek(from, direction int) bool {
	for at := from; at >= 0 && at < p.Len(); at += direction {
		if p.differs(at) && !p.continues(at) {
			p.moveTo(at)
			return true
		}
	}
	return false
}
