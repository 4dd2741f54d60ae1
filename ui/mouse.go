package ui

import (
	tea "charm.land/bubbletea/v2"

	"driftline/ui/internal/keys"
)

const wheelRows = 3

// click follows a hint or a tab, or selects a row. A click on the selected row opens it,
// and one beside a dialog closes that.
func (e *explorer) click(mouse tea.Mouse) {
	if mouse.Button != tea.MouseLeft || !e.mouse || e.tooSmall() {
		return
	}
	e.filtering = nil
	if mouse.Y >= 0 && mouse.Y < len(e.drawn) && e.followLink(e.drawn[mouse.Y].LinkAt(mouse.X)) {
		return
	}
	target, ok := e.paneAt(mouse)
	if !ok {
		e.closeDialog()
		return
	}
	state := e.page().state()
	hadFocus := state.focus == target.Pane
	state.focus = target.Pane
	opens := target.Click(mouse.Y-target.area.Y) && hadFocus
	if top, ok := e.page().(*dialog); ok && top.isMenu {
		opens = target.Click(mouse.Y - target.area.Y) // the cursor is there now, if it is a row
	}
	if opens {
		e.do(keys.Open)
	}
	e.visit()
}

// followLink does what a clicked link names, and reports whether there was one.
func (e *explorer) followLink(link string) bool {
	switch link {
	case "":
		return false
	case enterLink:
		e.typeText(tea.KeyPressMsg{Code: tea.KeyEnter})
	case escapeLink:
		e.typeText(tea.KeyPressMsg{Code: tea.KeyEscape})
	default:
		e.notice = notice{}
		e.do(keys.Action(link))
	}
	return true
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
