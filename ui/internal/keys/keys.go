// Package keys binds keys to the explorer's actions. The footer, the help and
// the manual's key reference all come from one table.
package keys

import (
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

// An Action is something that a key does. Its value is its name in keys.yaml.
type Action string

// The actions.
const (
	Up, Down, Left, Right              Action = "up", "down", "left", "right"
	Top, Bottom                        Action = "top", "bottom"
	HalfPageUp, HalfPageDown           Action = "half_page_up", "half_page_down"
	PageUp, PageDown                   Action = "page_up", "page_down"
	NextPane, PreviousPane             Action = "next_pane", "previous_pane"
	Entries, Sources, Contracts, Rows  Action = "entries", "sources", "contracts", "rows"
	Open, Back                         Action = "open", "back"
	PreviousSource, NextSource         Action = "previous_source", "next_source"
	NextDifference, PreviousDifference Action = "next_difference", "previous_difference"
	OnlyDifferences, Filter            Action = "only_differences", "filter"
	Sort, Zoom                         Action = "sort", "zoom"
	Recheck, RecheckAll, RecheckFailed Action = "recheck", "recheck_all", "recheck_failed"
	Cancel, Watch, AllFiles            Action = "cancel", "watch", "all_files"
	Impact, History, Explain, Adopt    Action = "impact", "history", "explain", "adopt"
	Structure                          Action = "structure"
	Browse, OpenSource                 Action = "browse", "open_source"
	Peek, MarkAll, Compare             Action = "peek", "mark_all", "compare"
	Undo, Edit, Save, Mark             Action = "undo", "edit", "save", "mark"
	Ignore, Key, Where                 Action = "ignore", "key", "where"
	TestConnection                     Action = "test_connection"
	WriteContract                      Action = "write_contract"
	Copy, CopyView                     Action = "copy", "copy_view"
	Theme, Mouse, Help, Palette        Action = "theme", "mouse", "help", "palette"
	Quit, ForceQuit, Suspend           Action = "quit", "force_quit", "suspend"
)

// A Binding ties keys to an action. Its help is the footer's short wording.
type Binding struct {
	key.Binding
	Action      Action
	Group       string
	Description string
}

// A Map holds every action's binding, in the order of the help.
type Map []Binding

// Default returns the built-in bindings.
func Default() Map {
	var m Map
	var group string
	bind := func(action Action, short, description string, keys ...string) {
		m = append(m, Binding{
			key.NewBinding(key.WithKeys(keys...), key.WithHelp(keys[0], short)), action, group, description,
		})
	}
	group = "Move"
	bind(Down, "down", "down", "j", "down")
	bind(Up, "up", "up", "k", "up")
	bind(Left, "left", "left, or previous pane", "h", "left")
	bind(Right, "right", "right, or next pane", "l", "right")
	bind(Top, "top", "first row", "g", "home")
	bind(Bottom, "bottom", "last row", "G", "end")
	bind(HalfPageDown, "half page", "half a page down", "ctrl+d")
	bind(HalfPageUp, "half page", "half a page up", "ctrl+u")
	bind(PageDown, "page", "a page down", "pgdown")
	bind(PageUp, "page", "a page up", "pgup")
	bind(NextPane, "pane", "next pane", "tab")
	bind(PreviousPane, "pane", "previous pane", "shift+tab")
	bind(Entries, "Entries", "Entries view", "1")
	bind(Sources, "Sources", "Sources view", "2")
	bind(Contracts, "Contracts", "Contracts view", "3")
	bind(Rows, "Rows", "Rows view", "4")
	bind(Browse, "Browse", "Browse view", "5")
	bind(Open, "open", "open the row", "enter")
	bind(Back, "back", "clear filter, or back", "esc")
	group = "Program"
	bind(Theme, "theme", "next theme", "T")
	bind(Mouse, "mouse", "mouse on or off", "M")
	bind(Palette, "find", "find an action or an item", ":")
	bind(Help, "help", "help and legend", "?")
	bind(Quit, "quit", "quit", "q")
	bind(ForceQuit, "quit", "quit while typing", "ctrl+c")
	bind(Suspend, "suspend", "suspend", "ctrl+z")
	group = "Find"
	bind(NextDifference, "next diff", "next difference", "n")
	bind(PreviousDifference, "previous diff", "previous difference", "N")
	bind(NextSource, "next source", "next source", "]")
	bind(PreviousSource, "previous source", "previous source", "[")
	bind(OnlyDifferences, "only diffs", "only differences", "o")
	bind(Filter, "filter", "filter the pane", "/")
	bind(Sort, "sort", "change the order", "s")
	bind(Zoom, "zoom", "zoom the pane", "+")
	group = "Check"
	bind(Recheck, "recheck", "recheck this", "r")
	bind(RecheckAll, "recheck all", "recheck all", "R")
	bind(RecheckFailed, "recheck failed", "recheck what failed", "F")
	bind(Cancel, "cancel", "cancel checks", "x")
	bind(Watch, "watch", "watch on or off", "w")
	bind(AllFiles, "all files", "inspect all files", "A")
	bind(TestConnection, "test connection", "test the connection", "C")
	group = "Understand"
	bind(Impact, "impact", "who reads this source", "i")
	bind(History, "history", "when it changed", "H")
	bind(Explain, "explain", "explain a column", "e")
	bind(Structure, "structure", "compare the structure", "S")
	bind(Copy, "copy", "copy the cell", "y")
	bind(CopyView, "copy view", "copy view as Markdown", "Y")
	group = "Act"
	bind(Adopt, "accept", "accept what is selected", "a")
	bind(Undo, "undo", "undo the last change", "u")
	bind(Edit, "edit", "open it in your editor", "E")
	bind(Ignore, "ignore", "ignore the column", "I")
	bind(Key, "key", "change the key", "K")
	bind(Where, "where", "compare only some rows", "f")
	bind(Save, "save", "save the comparison", "W")
	bind(Mark, "mark", "mark one of several", "space")
	group = "Browse"
	bind(OpenSource, "open another", "open a URL or a path", "O")
	bind(Peek, "peek", "peek at the first rows", "p")
	bind(MarkAll, "mark all", "mark every table shown", "*")
	bind(WriteContract, "contract", "write a data contract", "D")
	bind(Compare, "compare", "compare tables or schemas", "c")
	return m
}

// Action returns what a key does, or "".
func (m Map) Action(press tea.KeyPressMsg) Action {
	for _, binding := range m {
		if key.Matches(press, binding.Binding) {
			return binding.Action
		}
	}
	return ""
}

// Help returns an action's first key, which is "" if it has none, and its short wording.
func (m Map) Help(action Action) key.Help { return m[m.index(action)].Help() }

// Binding returns an action's keys and words.
func (m Map) Binding(action Action) Binding { return m[m.index(action)] }

func (m Map) index(action Action) int {
	return slices.IndexFunc(m, func(b Binding) bool { return b.Action == action })
}
