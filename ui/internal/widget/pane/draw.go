package pane

import (
	"driftline/themes"
	"driftline/ui/internal/widget/screen"
)

// The cursor's column, and a space before the right border.
const margins = 2

// Draw returns the pane in its box, scrolled so that the cursor shows.
// clearKey is the key that clears a filter.
func (p *Pane) Draw(width, height int, focused bool, clearKey string) []screen.Line {
	resized := p.height != height-2
	p.height = height - 2
	p.FitWidth(width)
	if resized && p.isCut && p.reflow != nil {
		p.Set(Content{Reflow: p.reflow})
	}
	inner := p.window.Width
	p.window.Height = height - 2
	p.Shift(0)

	var header []screen.Line
	if p.content.Header != nil {
		header = p.content.Header(p.window)
		header = header[:min(len(header), max(0, height-3))]
	}
	p.header, p.window.Height = len(header), height-2-len(header)
	p.scrollToCursor()

	box := screen.Box{Title: p.title(focused), Note: p.note(), Count: p.count(focused), Focused: focused}
	for _, line := range header {
		box.Body = append(box.Body, screen.Cat(screen.Space(1), line.Clip(inner)))
	}
	for y, line := range p.body(clearKey) {
		cursor := screen.Space(1)
		selected := p.top+y == p.at && p.Len() > 0 && !p.content.Prose
		switch {
		case selected && focused:
			cursor = screen.Text(themes.Focus, ">").Bold()
		case selected && p.Leads:
			cursor = screen.Muted(">")
		}
		line = screen.Cat(cursor, line.Fit(inner), screen.Space(1))
		if selected && focused {
			line = line.Selected()
		}
		box.Body = append(box.Body, line)
	}
	if rows, room := p.Len(), p.window.Height; rows > room && room > 1 {
		size := max(1, room*room/rows)
		box.ThumbFrom = p.header + p.top*(room-size)/(rows-room)
		box.ThumbTo = box.ThumbFrom + size
	}
	return box.Lines(width, height)
}

// FitWidth wraps the content for a box of this width.
func (p *Pane) FitWidth(width int) {
	inner := width - 2 - margins
	resized := inner != p.window.Width
	p.window.Width = inner
	if resized && p.reflow != nil {
		p.Set(Content{Reflow: p.reflow})
	}
}

func (p *Pane) scrollToCursor() {
	room := p.window.Height
	if !p.content.Prose {
		context := min(2, (room-1)/2)
		p.top = max(min(p.top, p.at-context), p.at+context+1-room)
	}
	p.top = max(0, min(p.top, p.Len()-room))
}

func (p *Pane) body(clearKey string) []screen.Line {
	body := make([]screen.Line, p.window.Height)
	if p.Len() == 0 {
		copy(body, screen.WrapAll(p.whyEmpty(clearKey), p.window.Width))
		return body
	}
	for y := range min(len(body), p.Len()-p.top) {
		body[y] = p.content.Line(p.index(p.top+y), p.window)
	}
	if p.content.Finish != nil {
		p.content.Finish(body, p.window)
	}
	return body
}

func (p *Pane) whyEmpty(clearKey string) []screen.Line {
	total := screen.Number(p.total())
	switch {
	case p.content.Len == 0:
		return p.content.Empty
	case p.filter != "":
		return []screen.Line{screen.Textf(themes.Muted, " 0 of %s match; %s clears", total, clearKey)}
	}
	return []screen.Line{screen.Textf(themes.Muted, " no differences; %s hidden", total)}
}

func (p *Pane) title(focused bool) screen.Line {
	title := screen.Plain(p.Title)
	if focused {
		title = screen.Text(themes.Focus, p.Title)
	}
	return screen.Join(screen.Space(1), title.Bold(), p.Subtitle)
}

func (p *Pane) note() screen.Line {
	var filter, hidden screen.Line
	if p.filter != "" {
		filter = screen.Text(themes.Focus, "/"+p.filter)
	}
	if n := p.total() - p.rowsAmong(p.Len()); n > 0 {
		hidden = screen.Text(themes.Focus, screen.Number(n)+" hidden")
	}
	return screen.Dotted(filter, hidden, p.Note)
}

func (p *Pane) count(focused bool) screen.Line {
	if p.Len() == 0 || p.content.Prose || !focused && !p.Leads && p.Len() <= p.window.Height {
		return nil
	}
	return screen.Muted(screen.Number(p.rowsAmong(p.at+1)) + "/" + screen.Number(p.rowsAmong(p.Len())))
}

// rowsAmong counts the rows that start in the first lines shown.
func (p *Pane) rowsAmong(lines int) int {
	rows := lines
	for at := 0; p.content.Continues != nil && at < lines; at++ {
		if p.continues(at) {
			rows--
		}
	}
	return rows
}

// total counts the rows of the content, shown or not.
func (p *Pane) total() int {
	return (&Pane{content: p.content}).rowsAmong(p.content.Len)
}
