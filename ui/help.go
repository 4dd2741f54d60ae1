package ui

import (
	"slices"
	"strings"

	"driftline/themes"
	"driftline/ui/internal/board"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
	"driftline/ui/internal/widget/sidebyside"
)

const (
	helpColumn = 44
	// From these widths, the help's panes stand in two columns and in three.
	twoHelpColumns, threeHelpColumns = 72, 116
)

// helpsOwn are the actions that work on the help itself. Any other closes it, and works on the page below.
var helpsOwn = []keys.Action{
	keys.Down, keys.Up, keys.Left, keys.Right, keys.Top, keys.Bottom, keys.HalfPageDown, keys.HalfPageUp,
	keys.PageDown, keys.PageUp, keys.NextPane, keys.PreviousPane, keys.Open, keys.Back, keys.Filter, keys.Help,
	keys.Theme, keys.Mouse,
}

// A help lists what works on the page below, every other action, and the legend. Each action can be run from it.
type help struct {
	here, others, legend pane.Pane
}

func (e *explorer) showHelp() {
	offers := e.offers()
	firstOther := slices.IndexFunc(offers, func(o offer) bool { return !o.here })
	here, others := offers[:firstOther], offers[firstOther:]
	h := &help{}
	h.here.Title, h.others.Title, h.legend.Title = "Works here", "Other keys", "Legend"
	h.here.Set(offersContent(here))
	h.others.Set(offersContent(others))
	h.legend.Set(pane.Prose(e.legend()...))

	d := &dialog{
		opener: keys.Help, isMenu: true, place: h.place, onKey: map[keys.Action]func(){},
		actions: []keys.Action{keys.Open, keys.NextPane, keys.Filter},
		labels:  map[keys.Action]string{keys.Open: "run it"},
	}
	run := func(action keys.Action) {
		e.closeDialog()
		e.do(action)
	}
	for _, o := range offers {
		if !slices.Contains(helpsOwn, o.Action) {
			d.onKey[o.Action] = func() { run(o.Action) }
		}
	}
	d.onKey[keys.Open] = func() {
		listed := map[*pane.Pane][]offer{&h.here: here, &h.others: others}[d.focus]
		if action := pane.Pick(d.focus, listed).Action; action != "" {
			run(action)
		}
	}
	e.dialogs = append(e.dialogs, d)
}

func (h *help) place(area screen.Rect) []placed {
	area = area.Centered(3*helpColumn, max(h.others.Unfiltered(), h.legend.Unfiltered())+borders)
	hereWants := max(h.here.Unfiltered(), 1) + borders
	var here, others, legend screen.Rect
	switch {
	case area.Width >= threeHelpColumns:
		here, others = area.CutLeft(area.Width / 3)
		others, legend = others.CutLeft(others.Width / 2)
	case area.Width >= twoHelpColumns:
		here, others = area.CutLeft(area.Width / 2)
		here, legend = here.CutTop(min(hereWants, area.Height*3/5))
	default:
		here, others = area.CutTop(min(hereWants, area.Height*2/5))
		others, legend = others.CutTop(others.Height / 2)
	}
	return []placed{{&h.here, here}, {&h.others, others}, {&h.legend, legend}}
}

// offersContent lists actions after their keys. One that the user left without a key can still be run.
func offersContent(offers []offer) pane.Content {
	keysOf := func(i int) string { return strings.Join(offers[i].Keys(), " ") }
	width := 0
	for i := range offers {
		width = max(width, screen.Plain(keysOf(i)).Width())
	}
	return pane.Content{
		Len: len(offers), Headings: []string{"keys", "does"},
		Empty: []screen.Line{screen.Muted("nothing is listed here yet")},
		Facts: func(i int) pane.Facts {
			cells := []string{keysOf(i), offers[i].Description}
			return pane.Facts{Cells: cells, Search: append([]string{string(offers[i].Action)}, cells...)}
		},
		Line: func(i int, _ pane.Window) screen.Line {
			return screen.Cat(screen.Text(themes.Focus, keysOf(i)).Bold().Fit(width+1),
				screen.Plain(offers[i].Description))
		},
	}
}

func heading(text string) screen.Line { return screen.Plain(text).Bold() }

func helpLine(term screen.Line, meaning string) screen.Line {
	return screen.Cat(term.Fit(max(4, term.Width())), screen.Muted(" "+meaning))
}

// legend says what the view lists, and what its marks mean.
func (e *explorer) legend() []screen.Line {
	var about []screen.Line
	if e.about() != "" {
		about = []screen.Line{screen.Plain(e.about() + "."), nil}
	}
	verdicts := []screen.Line{heading("Verdicts")}
	for standing, meaning := range []string{
		board.Missing: "table missing", board.Changed: "schema changed",
		board.Unreachable: "unreachable", board.Unreadable: "recording unreadable",
		board.Unchecked: "unchecked: no safe probe", board.Pending: "pending",
		board.Equal: "equal", board.NoSources: "no external sources",
	} {
		verdicts = append(verdicts, helpLine(markOf(board.Standing(standing)), meaning))
	}
	verdicts = append(verdicts, helpLine(newFlag, "changed since last visit"),
		helpLine(screen.Muted("2h"), "drift first seen"))

	changes := []screen.Line{heading("Columns and rows")}
	for _, change := range []sidebyside.Change{
		sidebyside.Dropped, sidebyside.Added, sidebyside.Retyped, sidebyside.Moved,
	} {
		changes = append(changes, helpLine(screen.Text(change.Role, change.Mark).Bold(), change.Word))
	}
	changes = append(changes, helpLine(screen.Text(themes.Retyped, "[18]"), "the part that differs"))

	filters := []screen.Line{heading("Filters")}
	for _, filter := range [][2]string{
		{"text", "rows that hold it"},
		{"!text", "rows that do not"},
		{"is:changed", "rows in that state"},
		{"col:total", "rows with that column"},
	} {
		filters = append(filters, helpLine(screen.Text(themes.Focus, filter[0]).Fit(10), filter[1]))
	}
	gap := []screen.Line{nil}
	return slices.Concat(about, verdicts, gap, changes, gap, filters)
}
