package ui

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"driftline/themes"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/widget/screen"
)

const minWidth, minHeight = 40, 10

func (e *explorer) View() tea.View {
	e.drawn = e.frame()
	view := tea.NewView(e.looks.painter.Paint(e.drawn))
	view.AltScreen, view.WindowTitle = true, "driftline"
	if e.mouse {
		view.MouseMode = tea.MouseModeCellMotion
	}
	view.Cursor = e.cursor()
	return view
}

func (e *explorer) tooSmall() bool { return e.width < minWidth || e.height < minHeight }

// body is what the header, a tip, the status bar and the footer leave.
func (e *explorer) body() screen.Rect {
	body := screen.Rect{Y: 1, Width: e.width, Height: e.height - 3}
	if e.showsTip() {
		body.Height--
	}
	return body
}

func (e *explorer) frame() []screen.Line {
	frame := make([]screen.Line, max(e.height, 0))
	if e.tooSmall() {
		need := fmt.Sprintf("driftline needs %dx%d; this terminal is %dx%d", minWidth, minHeight, e.width, e.height)
		copy(frame, screen.Plain(need).Wrap(e.width))
	} else {
		e.drawPages(frame)
		frame[0], frame[e.height-2], frame[e.height-1] = e.header(), e.statusBar(), e.footer()
		if e.showsTip() {
			frame[e.height-3] = e.tipLine()
		}
	}
	for y := range frame {
		frame[y] = frame[y].Fit(e.width)
	}
	return frame
}

func (e *explorer) drawPages(frame []screen.Line) {
	draw := func(p page) {
		for _, at := range e.visiblePanes(p) {
			focused := at.Pane == p.state().focus && p == e.page()
			screen.Place(frame, at.area, at.Draw(at.area.Width, at.area.Height, focused, e.key(keys.Back)))
		}
	}
	draw(e.view)
	if len(e.dialogs) > 0 {
		for y := range frame {
			frame[y] = frame[y].Faded()
		}
		draw(e.page())
	}
}

// key names an action's first key.
func (e *explorer) key(action keys.Action) string { return e.keys.Help(action).Key }

// hint shows an action's key before some words, or nothing if it has no key. A click on it is that key.
func (e *explorer) hint(action keys.Action, words string) screen.Line {
	if e.key(action) == "" {
		return nil
	}
	return keyHint(e.key(action), words).Linked(string(action))
}

func keyHint(key, words string) screen.Line {
	return screen.Cat(screen.Text(themes.Focus, key).Bold(), screen.Muted(" "+words))
}

func (e *explorer) header() screen.Line {
	var line screen.Line
	if e.width >= wideLayout {
		line = screen.Cat(screen.Text(themes.Focus, " driftline").Bold(), screen.Space(2))
	}
	for i, view := range e.views() {
		line = screen.Cat(line, e.tab(viewActions[i], view == e.view).Linked(string(viewActions[i])))
	}
	room := e.width - line.Width() - 2
	mode := e.mode()
	place := screen.Muted(e.place).ClipStart(room - mode.Width() - 2)
	if place.Width() < 8 && place.String() != e.place {
		place = nil
	}
	right := screen.Join(screen.Space(2), place, mode)
	if about := screen.Muted(" " + e.about()); about.Width()+2+right.Width() <= room {
		line, room = screen.Cat(line, about), room-about.Width()
	}
	return screen.Cat(line, right.FitRight(room+1))
}

func (e *explorer) tab(action keys.Action, open bool) screen.Line {
	help := e.keys.Help(action)
	if open {
		return screen.Cat(screen.Textf(themes.Focus, "[%s %s]", help.Key, help.Desc).Reversed(), screen.Space(1))
	}
	name := screen.Plain(" " + help.Desc)
	if e.width < 72 {
		name = nil
	}
	return screen.Cat(screen.Muted(" "+help.Key), name, screen.Space(2))
}

func (e *explorer) mode() screen.Line {
	switch {
	case e.opts.Saved != nil && e.width < 80:
		return screen.Text(themes.Unchecked, "saved")
	case e.opts.Saved != nil:
		return screen.Text(themes.Unchecked, "saved report, offline")
	}
	var readOnly, watch screen.Line
	if e.opts.ReadOnly {
		readOnly = screen.Text(themes.Unchecked, "read-only")
	}
	if e.watch.on {
		watch = screen.Textf(themes.Equal, "watch %gs", e.watch.pause.Seconds())
	}
	return screen.Join(screen.Space(2), readOnly, watch)
}
