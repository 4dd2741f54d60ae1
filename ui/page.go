package ui

import (
	"slices"

	"driftline/ui/internal/board"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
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
	// hints lists the actions that work here, most useful first, for the footer, the help and the palette.
	// A page may also be an itemLister, a worder or a describer.
	hints() []keys.Action
}

// A view is a page with a tab, and a list that its other panes follow.
type view interface {
	page
	// recheck checks the selection again, and reports whether there is one.
	recheck() bool
	nextOrder() board.Order
	// visit clears the flag of what the user is looking at.
	visit()
}

type placed struct {
	*pane.Pane
	area screen.Rect
}

// pageState is what all pages have.
type pageState struct {
	focus  *pane.Pane
	zoomed bool
	// narrowed are the panes that show only differences. A resize may take some out of the layout.
	narrowed []placed
	// chain, if set, is the panes that the keys for differences walk. Each details the row selected in the one before.
	chain []*pane.Pane
	// sources, if set, is the pane that the keys for sources move.
	sources *pane.Pane
}

func (s *pageState) state() *pageState { return s }

func (e *explorer) toggleOnlyDifferences() {
	state, on := e.page().state(), e.page().state().narrowed == nil
	panes := append(e.panesOf(e.page()), state.narrowed...)
	for _, p := range panes {
		p.SetOnlyDifferences(on)
	}
	state.narrowed = nil
	if on {
		state.narrowed = panes
	}
}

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
		return area.CutLeft(min(max(width, 30), area.Width*3/8))
	}
	return area.CutTop(min(max(rows, 1)+borders, area.Height*2/5))
}

// stepDifference moves to the next difference in the page's chain, or else its focused pane, and wraps at the end.
func (e *explorer) stepDifference(direction int) {
	p := e.page()
	chain := p.state().chain
	if chain == nil {
		chain = []*pane.Pane{e.focused()}
	}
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
