package ui

import (
	tea "charm.land/bubbletea/v2"

	"driftline/ui/internal/keys"
)

const wheelRows = 3

// click selects a tab or a row. A click on the selected row opens it, and one beside a dialog closes that.
func (e *explorer) click(mouse tea.Mouse) {
	if mouse.Button != tea.MouseLeft || !e.mouse {
		return
	}
	e.filtering = nil
	for i, tab := range e.tabs {
		if tab.Contains(mouse.X, mouse.Y) {
			e.do(viewActions[i])
			return
		}
	}
	target, ok := e.paneAt(mouse)
	if !ok {
		e.closeDialog()
		return
	}
	state := e.page().state()
	hadFocus := state.focus == target.Pane
	state.focus = target.Pane
	if target.Click(mouse.Y-target.area.Y) && hadFocus {
		e.do(keys.Open)
	}
	e.visit()
}

// wheel scrolls the pane under the pointer, and leaves focus where it is.
func (e *explorer) wheel(mouse tea.Mouse) {
	target, ok := e.paneAt(mouse)
	if !ok || !e.mouse {
		return
	}
	switch mouse.Button {
	case tea.MouseWheelDown:
		target.Move(wheelRows)
	case tea.MouseWheelUp:
		target.Move(-wheelRows)
	case tea.MouseWheelLeft:
		target.Shift(-1)
	case tea.MouseWheelRight:
		target.Shift(1)
	}
	e.visit()
}

func (e *explorer) paneAt(mouse tea.Mouse) (placed, bool) {
	for _, p := range e.visiblePanes(e.page()) {
		if p.area.Contains(mouse.X, mouse.Y) {
			return p, true
		}
	}
	return placed{}, false
}
