package ui

import (
	"slices"

	"driftline/ui/internal/keys"
	"driftline/ui/internal/pane"
	"driftline/ui/internal/screen"
)

const (
	// Panes stack in a terminal narrower than this.
	wideLayout = 100
	// In less height than this, only the focused pane is shown.
	shortestLayout = 13
	// The rows that a box's border takes.
	borders = 2
)

// A page is a view or a dialog: some panes, and what keys do to them.
type page interface {
	state() *pageState
	// layout places the panes, in the order in which focus visits them.
	layout(area screen.Rect) []placed
	// sync makes each pane follow the selection and the latest results.
	sync()
	// act carries out an action that is particular to the page, if it is one.
	act(action keys.Action) bool
	// hints lists the actions for the footer, most useful first.
	hints() []keys.Action
}

type placed struct {
	*pane.Pane
	area screen.Rect
}

// pageState is what all pages have.
type pageState struct {
	focus           *pane.Pane
	zoomed          bool
	onlyDifferences bool
}

func (s *pageState) state() *pageState { return s }

// panesOf returns the panes that can take focus, and makes sure that one has it.
func (e *explorer) panesOf(p page) []placed {
	area := e.body()
	area.Width, area.Height = max(area.Width, minWidth), max(area.Height, shortestLayout)
	panes := p.layout(area)
	if s := p.state(); !slices.ContainsFunc(panes, func(at placed) bool { return at.Pane == s.focus }) {
		s.focus = panes[0].Pane
	}
	return panes
}

// visiblePanes returns the panes that are drawn.
func (e *explorer) visiblePanes(p page) []placed {
	panes := e.panesOf(p)
	if p.state().zoomed || e.body().Height < shortestLayout {
		return []placed{{p.state().focus, e.body()}}
	}
	return panes
}

func (e *explorer) focused() *pane.Pane {
	e.panesOf(e.page())
	return e.page().state().focus
}

func (e *explorer) moveFocus(steps int, wrap bool) {
	panes, s := e.panesOf(e.page()), e.page().state()
	at := slices.IndexFunc(panes, func(p placed) bool { return p.Pane == s.focus }) + steps
	if wrap || at >= 0 && at < len(panes) {
		s.focus = panes[(at+len(panes))%len(panes)].Pane
	}
}

// splitList gives a list its place, beside the rest or above it.
func splitList(area screen.Rect, rows, width int) (list, rest screen.Rect) {
	if area.Width >= wideLayout {
		return area.CutLeft(min(max(width, 30), area.Width/3))
	}
	return area.CutTop(min(max(rows, 1)+borders, area.Height*2/5))
}

// stepDifference moves to the next difference in a chain of panes, each of
// which details the row selected in the one before, and wraps at the end.
func (e *explorer) stepDifference(p page, direction int, chain ...*pane.Pane) {
	last := chain[len(chain)-1]
	enterFrom := func(level int) {
		p.sync()
		for _, inner := range chain[level+1:] {
			inner.FirstDifference(direction)
			p.sync()
		}
	}
	arriving := p.state().focus != last && last.OnDifference() && direction > 0
	p.state().focus = last
	if arriving {
		return
	}
	for level, inner := range slices.Backward(chain) {
		if inner.NextDifference(direction) {
			enterFrom(level)
			return
		}
	}
	if !chain[0].FirstDifference(direction) {
		e.say("no differences")
		return
	}
	enterFrom(0)
	e.say("wrapped around")
}

// A dialog is a page over the view.
type dialog struct {
	pageState
	place   func(area screen.Rect) []placed
	onSync  func()
	onAct   func(keys.Action) bool
	onClose func()
	actions []keys.Action
}

func (d *dialog) layout(area screen.Rect) []placed { return d.place(area) }
func (d *dialog) act(action keys.Action) bool      { return d.onAct != nil && d.onAct(action) }
func (d *dialog) hints() []keys.Action             { return append([]keys.Action{keys.Back}, d.actions...) }

func (d *dialog) sync() {
	if d.onSync != nil {
		d.onSync()
	}
}

// dialogArea leaves a margin of the view around a dialog, where there is room for one.
func dialogArea(area screen.Rect, width, height int) screen.Rect {
	if area.Width >= wideLayout {
		width = min(width, area.Width-8)
	}
	if area.Height >= 32 {
		height = min(height, area.Height-2)
	}
	return area.Centered(width, height)
}

// show opens a dialog of one pane, as tall as its content.
func (e *explorer) show(p *pane.Pane, width, headerLines int) *dialog {
	d := &dialog{actions: []keys.Action{keys.Filter, keys.Copy}, place: func(area screen.Rect) []placed {
		p.FitWidth(dialogArea(area, width, 0).Width)
		return []placed{{p, dialogArea(area, width, max(p.Unfiltered(), 2)+headerLines+borders)}}
	}}
	e.dialogs = append(e.dialogs, d)
	return d
}

func (e *explorer) showProse(title string, lines ...screen.Line) (*dialog, *pane.Pane) {
	p := &pane.Pane{Title: title}
	p.Set(pane.Prose(lines...))
	return e.show(p, 96, 0), p
}

// closeDialogs closes all but the lowest few.
func (e *explorer) closeDialogs(keep int) {
	for _, open := range e.dialogs[keep:] {
		if open.onClose != nil {
			open.onClose()
		}
	}
	e.dialogs = slices.Delete(e.dialogs, keep, len(e.dialogs))
}
