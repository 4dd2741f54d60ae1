package ui

import (
	"slices"
	"strings"

	"driftline/themes"
	"driftline/ui/internal/board"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

// A schemasPage is the Entries view or, by source, the Sources view. Both list
// groups, the readings of one group, and the two schemas of one reading.
type schemasPage struct {
	pageState
	e        *explorer
	bySource bool

	list, readings, schema, impact, history, notes pane.Pane

	// What the panes show now.
	version      int
	group        *board.Group
	reading      *board.Reading
	shown        shownSchema
	entryVersion int
	listWidth    int
	pinned       bool
}

func newSchemasPage(e *explorer, bySource bool) *schemasPage {
	p := &schemasPage{e: e, bySource: bySource, version: -1}
	p.list.Title, p.readings.Title = "Entries", "Sources"
	p.list.Subtitle = screen.Muted("as recorded")
	if bySource {
		p.list.Title, p.readings.Title = "Sources", "Impact"
		p.list.Subtitle = screen.Muted("live tables")
	}
	p.schema.Title, p.impact.Title, p.history.Title = "Schema", "Impact", "History"
	p.notes.Title = "Notes"
	p.list.Leads, p.readings.Leads = true, true
	p.chain, p.sources = []*pane.Pane{&p.list, &p.readings, &p.schema}, &p.readings
	return p
}

func (p *schemasPage) groups() []*board.Group {
	if p.bySource {
		return p.e.board.Sources
	}
	return p.e.board.Entries
}

func (p *schemasPage) selectedEntry() *board.Group {
	if !p.bySource {
		return p.group
	}
	if p.reading != nil {
		return p.reading.Entry
	}
	return nil
}

func (p *schemasPage) layout(area screen.Rect) []placed {
	if len(p.groups()) == 0 {
		return []placed{{&p.list, area}}
	}
	list, rest := splitList(area, len(p.groups()), p.listWidth)
	panes := []placed{{&p.list, list}}
	wide := area.Width >= wideLayout
	p.schema.Title, p.schema.Subtitle = p.schemaTitle(wide)
	if p.showsTree() {
		return append(panes, p.layoutTree(rest)...)
	}
	if p.reading == nil || !wide {
		return append(panes, placed{&p.schema, rest})
	}
	readings, rest := rest.CutTop(min(max(len(p.group.Readings), 2), rest.Height/4) + borders)
	panes = append(panes, placed{&p.readings, readings})

	extras := []*pane.Pane{&p.impact, &p.history}
	if p.bySource {
		extras = extras[1:]
	}
	if rest.Width >= widthForExtrasBeside {
		return append(panes, p.layoutBeside(rest, extras)...)
	}
	const shortestExtra, tallestExtra, enoughSchema = 5, 8, 20
	spare := rest.Height - min(len(p.reading.Rows())+1+borders, enoughSchema)
	extras = extras[:max(0, min(len(extras), spare/shortestExtra))]
	each := min(max(shortestExtra, area.Height/5), spare/max(1, len(extras)), tallestExtra)
	schema, rest := rest.CutTop(rest.Height - each*len(extras))
	panes = append(panes, placed{&p.schema, schema})
	for _, extra := range extras {
		var at screen.Rect
		at, rest = rest.CutTop(each)
		panes = append(panes, placed{extra, at})
	}
	return panes
}

// From this width, the two sides of a schema would be too far apart to read as one row.
const widthForExtrasBeside = 150

// layoutBeside gives the schema the whole height, and stacks the other panes at its right.
func (p *schemasPage) layoutBeside(area screen.Rect, extras []*pane.Pane) []placed {
	schema, rest := area.CutLeft(area.Width * 3 / 5)
	panes := []placed{{&p.schema, schema}}
	for i, extra := range extras {
		var at screen.Rect
		at, rest = rest.CutTop(rest.Height / (len(extras) - i))
		panes = append(panes, placed{extra, at})
	}
	return panes
}

// showsTree reports whether the impact is that of a dbt table's columns, which the Entries view shows as a tree.
func (p *schemasPage) showsTree() bool { return !p.bySource && p.reading != nil && p.reading.Entry.DBT }

// layoutTree shares an area among a dbt table's schema, what its changes reach, and the project's notes.
func (p *schemasPage) layoutTree(area screen.Rect) []placed {
	const leastPane = 3 + borders
	var below []placed
	takeFromBottom := func(from *pane.Pane, height int) {
		if height = min(height, area.Height-leastPane); height > borders {
			var at screen.Rect
			area, at = area.CutTop(area.Height - height)
			below = slices.Insert(below, 0, placed{from, at})
		}
	}
	if len(p.e.board.Notes) > 0 && area.Height >= 3*leastPane {
		p.notes.FitWidth(area.Width)
		takeFromBottom(&p.notes, min(p.notes.Unfiltered()+borders, area.Height/4))
	}
	if p.reading.Verdict.Drifted() {
		schema := len(p.reading.Rows()) + 1 + borders
		if p.reading.Live.Fault != nil {
			schema += 3
		}
		takeFromBottom(&p.impact, max(area.Height-schema, min(max(p.impact.Unfiltered(), 1)+borders, area.Height/2)))
	}
	return append([]placed{{&p.schema, area}}, below...)
}

func (p *schemasPage) sync() {
	b := p.e.board
	changed := p.version != b.Version
	p.version = b.Version
	if changed {
		p.list.Set(p.listContent())
		p.notes.Set(pane.Prose(screen.Paragraphs(themes.Unchecked, strings.Join(b.Notes, "\n"))...))
	}
	if first := p.e.opts.FirstEntry; first != "" && changed && !p.bySource && !p.list.Touched() {
		if at := slices.IndexFunc(p.groups(), func(g *board.Group) bool { return g.Name == first }); at >= 0 {
			p.list.Select(at)
		}
	}
	// Until the first sweep ends, an untouched cursor stays at the top, and so lands on the worst.
	if !p.pinned && !b.Busy() && len(p.groups()) > 0 {
		p.pinned = true
		p.list.Pin()
	}
	group := pane.Pick(&p.list, p.groups())
	moved := group != p.group
	p.group = group
	if moved || changed {
		p.readings.Show(group, p.readingsContent())
		if group != nil && !p.readings.Touched() {
			p.readings.Suggest(slices.IndexFunc(group.Readings, func(r *board.Reading) bool {
				return r.Standing() == group.Standing
			}))
		}
	}
	var reading *board.Reading
	if group != nil {
		reading = pane.Pick(&p.readings, group.Readings)
	}
	if moved || changed || reading != p.reading {
		p.showReading(reading)
	}
}

func (p *schemasPage) visit() {
	if p.group != nil {
		p.group.Flagged = false
	}
	if p.focus != nil && p.focus != &p.list || len(p.e.dialogs) > 0 {
		p.list.Pin() // keep the opened row selected when the list is sorted
	}
}

func (p *schemasPage) hints() []keys.Action {
	if len(p.groups()) == 0 {
		return nil
	}
	hints := []keys.Action{
		keys.NextDifference, keys.OnlyDifferences, keys.Recheck, keys.Filter, keys.Impact, keys.History, keys.Copy,
		keys.Watch,
	}
	if len(p.driftedSelection()) > 0 {
		hints = slices.Insert(hints, 1, keys.Adopt)
	} else if p.showsTree() {
		hints = append(hints, keys.Adopt)
	}
	if entry := p.selectedEntry(); entry != nil && (isOwn(entry) || entry.DBT) {
		hints = append(hints, keys.Edit)
	}
	if p.reading != nil && p.reading.Standing() == board.Unreachable {
		hints = slices.Insert(hints, 0, keys.TestConnection)
	}
	return append(hints, keys.RecheckAll, keys.CopyView, keys.Open, keys.Sort, keys.Zoom)
}

func (p *schemasPage) act(action keys.Action) bool {
	switch action {
	case keys.Impact:
		p.showImpact()
	case keys.History:
		p.showHistory()
	case keys.Open:
		p.open()
	case keys.Adopt:
		p.accept()
	case keys.Edit:
		p.edit()
	default:
		return false
	}
	return true
}

func (p *schemasPage) open() {
	switch {
	case p.focus == &p.impact && p.showsTree():
		p.e.openDependent(&p.impact, p.reading)
	case p.focus == &p.impact && p.reading != nil:
		p.e.goToEntry(pane.Pick(&p.impact, p.reading.Source.Readings))
	case p.focus == &p.readings && p.bySource:
		p.e.goToEntry(p.reading)
	case p.focus == &p.history:
		p.showHistory()
	case p.focus == &p.schema:
		p.showDetail()
	default:
		p.focus = &p.schema
	}
}

func (p *schemasPage) nextOrder() board.Order {
	p.list.Pin()
	p.e.board.NextOrder()
	return p.e.board.Order
}

func (p *schemasPage) recheck() bool {
	if p.group == nil {
		return false
	}
	entries := []*board.Group{p.group}
	if p.bySource {
		entries = nil
		for _, reading := range p.group.Readings {
			entries = append(entries, reading.Entry)
		}
	}
	p.e.checkEntries(entries)
	return true
}

// goToEntry shows a reading in the Entries view.
func (e *explorer) goToEntry(reading *board.Reading) {
	if reading == nil {
		return
	}
	p := e.entries
	e.switchTo(p)
	p.sync()
	p.list.Select(slices.Index(p.groups(), reading.Entry))
	p.sync()
	p.readings.Select(slices.Index(reading.Entry.Readings, reading))
	p.focus = &p.list
}
