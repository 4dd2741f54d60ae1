package ui

import (
	"math"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"driftline/ui/internal/keys"
	"driftline/ui/internal/output/plain"
)

var viewActions = []keys.Action{keys.Entries, keys.Sources, keys.Contracts, keys.Rows, keys.Browse}

// onlyFor says where the actions apply that only some views have.
var onlyFor = map[keys.Action]string{
	keys.Impact:        "a source, in the Entries and Sources views",
	keys.History:       "a source, in the Entries and Sources views, or a contract's rule",
	keys.Adopt:         "an entry, a contract, a rule or a row",
	keys.Edit:          "an entry, a contract or a comparison",
	keys.Ignore:        "a column, or a table that one side lacks, in the Rows view",
	keys.Key:           "a comparison, in the Rows view",
	keys.Where:         "a comparison, in the Rows view",
	keys.Save:          "a comparison, in the Rows view",
	keys.AllFiles:      "a table, in the Contracts view",
	keys.Explain:       "a column, in the Rows view",
	keys.Structure:     "a comparison, in the Rows view",
	keys.Peek:          "a table, in the Browse view",
	keys.WriteContract: "tables, in the Browse view",
	keys.MarkAll:       "tables, in the Browse view",
	keys.Compare:       "two tables or schemas, in the Browse view",
}

func (e *explorer) press(press tea.KeyPressMsg) {
	e.notice = notice{}
	action := e.keys.Action(press)
	leaves := press.Text == "" && (action == keys.ForceQuit || action == keys.Suspend)
	if leaves || !e.typeText(press) {
		e.do(action)
	}
}

func (e *explorer) do(action keys.Action) {
	focused := e.focused()
	top, _ := e.page().(*dialog)
	e.crossOff(action)
	switch {
	case action == "":
	case action == keys.Back && focused.Filter() != "":
		focused.SetFilter("")
	case top != nil && action == top.opener:
		e.closeDialog()
	case e.page().act(action), e.move(action), e.arrange(action), e.control(action):
	case onlyFor[action] != "":
		e.closeDialogs(0)
		if !e.view.act(action) {
			e.say(e.keys.Help(action).Desc + " is for " + onlyFor[action])
		}
	}
	e.visit()
}

func (e *explorer) visit() {
	e.view.sync()
	e.view.visit()
}

func (e *explorer) move(action keys.Action) bool {
	p, sources := e.focused(), e.page().state().sources
	page := p.PageSize()
	rows, vertical := map[keys.Action]int{
		keys.Down: 1, keys.Up: -1, keys.Bottom: math.MaxInt / 2, keys.Top: -math.MaxInt / 2,
		keys.PageDown: page, keys.PageUp: -page, keys.HalfPageDown: (page + 1) / 2, keys.HalfPageUp: -(page + 1) / 2,
	}[action]
	switch {
	case vertical:
		p.Move(rows)
	case action == keys.Left && !p.Shift(-1):
		e.moveFocus(-1, false)
	case action == keys.Right && !p.Shift(1):
		e.moveFocus(1, false)
	case action == keys.NextPane:
		e.moveFocus(1, true)
	case action == keys.PreviousPane:
		e.moveFocus(-1, true)
	case action == keys.NextDifference:
		e.stepDifference(1)
	case action == keys.PreviousDifference:
		e.stepDifference(-1)
	case action == keys.NextSource && sources != nil:
		sources.Move(1)
	case action == keys.PreviousSource && sources != nil:
		sources.Move(-1)
	default:
		return action == keys.Left || action == keys.Right
	}
	return true
}

// arrange changes what is on screen.
func (e *explorer) arrange(action keys.Action) bool {
	state := e.page().state()
	switch action {
	case keys.Entries, keys.Sources, keys.Contracts, keys.Rows:
		e.switchTo(e.views()[slices.Index(viewActions, action)])
	case keys.Browse:
		e.switchTo(e.browser)
	case keys.OpenSource:
		e.browser.askForSource()
	case keys.Back:
		e.back()
	case keys.Sort:
		e.say("sorted " + e.view.nextOrder().String())
	case keys.Zoom:
		state.zoomed = !state.zoomed
	case keys.OnlyDifferences:
		e.toggleOnlyDifferences()
	case keys.Filter:
		e.filtering = e.focused()
		e.input.SetValue(e.filtering.Filter())
		e.input.CursorEnd()
		e.queue(e.input.Focus())
	case keys.Theme:
		e.nextTheme()
	case keys.Mouse:
		e.mouse = !e.mouse
		e.say(map[bool]string{true: "mouse on", false: "mouse off; the terminal selects text again"}[e.mouse])
	case keys.Help:
		e.showHelp()
	case keys.Palette:
		e.showPalette()
	default:
		return false
	}
	return true
}

func (e *explorer) control(action keys.Action) bool {
	switch action {
	case keys.Quit, keys.ForceQuit:
		e.queue(tea.Quit)
	case keys.Suspend:
		if canSuspend() {
			e.queue(tea.Suspend)
		} else {
			e.say("there is no shell to suspend to")
		}
	case keys.TestConnection:
		e.showConnectionTest()
	case keys.Cancel:
		e.cancelChecks()
	case keys.Watch:
		if e.online() {
			e.watch.on = !e.watch.on
		}
	case keys.Recheck, keys.RecheckAll, keys.RecheckFailed:
		e.recheck(action)
	case keys.Undo:
		e.undo()
	case keys.Copy:
		e.copy(e.focused().Cell(), "")
	case keys.CopyView:
		e.copyView()
	default:
		return false
	}
	return true
}

func (e *explorer) switchTo(view view) {
	e.closeDialogs(0)
	e.view = view
}

// back undoes the innermost thing: a zoom, a dialog, focus, then any filter left.
func (e *explorer) back() {
	state, panes := e.page().state(), e.panesOf(e.page())
	switch {
	case state.zoomed:
		state.zoomed = false
	case len(e.dialogs) > 0:
		e.closeDialog()
	case state.focus != panes[0].Pane:
		state.focus = panes[0].Pane
	default:
		for _, p := range panes {
			p.SetFilter("")
		}
		if state.sources != nil { // which stacked panes leave out
			state.sources.SetFilter("")
		}
	}
}

// typeFilter applies the filter as it is typed.
func (e *explorer) typeFilter(msg tea.Msg) {
	press, _ := msg.(tea.KeyPressMsg)
	switch press.Code {
	case tea.KeyEnter, tea.KeyTab:
		e.filtering = nil
	case tea.KeyEscape:
		e.filtering.SetFilter("")
		e.filtering = nil
	case tea.KeyDown:
		e.filtering.Move(1)
	case tea.KeyUp:
		e.filtering.Move(-1)
	default:
		e.input, _ = e.input.Update(msg) // its commands only blink a cursor, which the terminal does
		e.filtering.SetFilter(e.input.Value())
	}
}

func (e *explorer) copy(text, what string) {
	if text == "" {
		e.say("nothing to copy")
		return
	}
	text = plain.EscapeLines(text) // it may well be pasted into a terminal
	if what == "" {
		what = text
		if lines := strings.Count(strings.TrimSpace(text), "\n"); lines > 0 {
			what = plain.Count(lines+1, "line")
		}
	}
	e.queue(tea.SetClipboard(text))
	e.say("copied " + what)
}

func (e *explorer) copyView() {
	var sections []string
	for _, p := range e.visiblePanes(e.page()) {
		if section := p.Markdown(); section != "" {
			sections = append(sections, section)
		}
	}
	e.copy(strings.Join(sections, "\n"), "the view as Markdown")
}
