package ui

import (
	"cmp"
	"slices"

	"driftline/ui/internal/keys"
	"driftline/ui/internal/widget/screen"
)

// An item is something that the palette finds by name and goes to, such as an entry or a table.
type item struct {
	name, kind string
	// mark, if set, draws the item's verdict. It is asked only for the rows on screen.
	mark func() screen.Line
	open func()
}

// An itemLister is a view whose rows the palette finds.
type itemLister interface{ paletteItems() []item }

// A worder is a page on which an action has words of its own, such as "accept drift".
// It returns "" for an action that keeps those of the key table.
type worder interface {
	words(action keys.Action) string
}

// A describer is a view that says in one sentence what it lists, for the header and the help.
type describer interface{ about() string }

// needsSources are the actions that a saved report cannot offer.
var needsSources = []keys.Action{
	keys.TestConnection, keys.Recheck, keys.RecheckAll, keys.Watch, keys.AllFiles, keys.Explain, keys.Adopt,
}

// changesThings are the actions that neither a saved report nor --read-only offers.
var changesThings = []keys.Action{keys.Undo, keys.Edit, keys.Ignore, keys.Key, keys.Where, keys.Save}

// actionsHere lists what works on the page that takes keys, most useful first.
// The footer shows as many as fit. The help and the palette put them before the rest.
func (e *explorer) actionsHere() (here []keys.Action) {
	var first []keys.Action
	if e.busy() {
		first = append(first, keys.Cancel)
	}
	if e.page().state().zoomed {
		first = append(first, keys.Back)
	}
	if len(e.steps) > 0 && len(e.dialogs) == 0 {
		first = append(first, keys.Undo)
	}
	for _, action := range append(first, e.page().hints()...) {
		offline := e.opts.Saved != nil && slices.Contains(needsSources, action)
		frozen := (e.opts.Saved != nil || e.opts.ReadOnly) && slices.Contains(changesThings, action)
		if !offline && !frozen && !slices.Contains(here, action) {
			here = append(here, action)
		}
	}
	return here
}

// ownWords are the page's words for an action, or "".
func (e *explorer) ownWords(action keys.Action) string {
	if page, ok := e.page().(worder); ok {
		return page.words(action)
	}
	return ""
}

// An offer is an action as the help and the palette list it.
type offer struct {
	keys.Binding
	// here is set if the page lists the action among those that work on it.
	here bool
}

// offers lists every action: those that work here first, and those that only move last.
func (e *explorer) offers() (offers []offer) {
	here := e.actionsHere()
	for _, action := range here {
		binding := e.keys.Binding(action)
		binding.Description = cmp.Or(e.ownWords(action), binding.Description)
		offers = append(offers, offer{binding, true})
	}
	var moves []offer
	for _, binding := range e.keys {
		switch {
		case slices.Contains(here, binding.Action):
		case binding.Group == e.keys.Binding(keys.Down).Group:
			moves = append(moves, offer{binding, false})
		default:
			offers = append(offers, offer{binding, false})
		}
	}
	return append(offers, moves...)
}

// about says what the view lists, or is "".
func (e *explorer) about() string {
	if view, ok := e.view.(describer); ok {
		return view.about()
	}
	return ""
}

func (p *schemasPage) about() string {
	if p.bySource {
		return "Each live table once, with its readers"
	}
	return "Each recording, against its live tables"
}

func (p *contractsPage) about() string { return "Declared columns, against the live ones" }
func (p *rowsPage) about() string      { return "Datasets whose rows should match" }
