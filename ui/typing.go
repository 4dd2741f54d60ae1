package ui

import (
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"driftline/themes"
	"driftline/ui/internal/widget/screen"
)

// A field is the part of a dialog that takes text. It gets every key but those that quit or suspend.
type field struct {
	take func(tea.Msg)
	// line draws the first line of the dialog, and says where its cursor is.
	line func(width int) (line screen.Line, cursor int)
	// enter and escape say what those keys do. Like those of the filter, they cannot be rebound.
	enter, escape string
}

// The links of a field's two hints. No action has these names.
const enterLink, escapeLink = "key:enter", "key:esc"

// footer stands in for the page's, whose keys would only be typed.
func (f *field) footer() screen.Line {
	return screen.Cat(screen.Space(1), keyHint("enter", f.enter).Linked(enterLink),
		screen.Space(2), keyHint("esc", f.escape).Linked(escapeLink))
}

func newInput() textinput.Model {
	input := textinput.New()
	input.SetVirtualCursor(false)
	input.KeyMap.Paste.Unbind() // it would run a clipboard program; terminals paste by themselves
	return input
}

// inputLine draws what is being typed after a prompt, and says where its cursor is.
func inputLine(prompt, text string, position, width int) (line screen.Line, cursor int) {
	typed := []rune(text)
	before := screen.Plain(string(typed[:position])).ClipStart(width - len(prompt) - 1)
	before = screen.Cat(screen.Text(themes.Focus, prompt).Bold(), before)
	return screen.Cat(before, screen.Plain(string(typed[position:]))), before.Width()
}

// openField returns the field of the top dialog, or nil.
func (e *explorer) openField() *field {
	if top, ok := e.page().(*dialog); ok {
		return top.field
	}
	return nil
}

// typeText gives a key or a paste to whatever takes text, and reports whether anything does.
func (e *explorer) typeText(msg tea.Msg) bool {
	switch field := e.openField(); {
	case e.filtering != nil:
		e.typeFilter(msg)
	case field != nil:
		field.take(msg)
	default:
		return false
	}
	return true
}

// cursor is the terminal's, which shows only while text is typed.
func (e *explorer) cursor() *tea.Cursor {
	switch field := e.openField(); {
	case e.tooSmall():
	case e.filtering != nil:
		_, x := e.filterLine()
		return tea.NewCursor(x, e.height-1)
	case field != nil:
		const edge = 2 // a border and a margin
		box := e.visiblePanes(e.page())[0].area
		_, x := field.line(box.Width - 2*edge)
		return tea.NewCursor(box.X+edge+x, box.Y+1)
	}
	return nil
}
