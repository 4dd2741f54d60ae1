package ui

import (
	"slices"

	"driftline/model/compare"
	"driftline/model/report"
	"driftline/ui/internal/app"
	"driftline/ui/internal/board"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

// The rowsPage lists comparisons, and opens one: its summary, its columns and its differing rows.
type rowsPage struct {
	pageState
	e *explorer
	// top has the comparisons and migrations. In comparisons, each migration is followed by its tables.
	top, comparisons []*comparison
	liveTables       []*comparison // the oldest first
	// opened is false while the list is shown.
	opened bool
	order  board.Order

	list, summary, bars, rows, structure pane.Pane
	listWidth                            int
	stale                                bool
	summed                               *rowsFigures // nil after a change

	// What the panes show now.
	current *comparison
	result  *compare.Summary
	columns []compare.ColumnSummary
	pager   *pager
	// kept is the column whose rows alone are shown, or "".
	kept string
}

func newRowsPage(e *explorer) *rowsPage {
	p := &rowsPage{e: e, stale: true}
	p.list.Title = "Comparisons"
	p.bars.Title = "Mismatches by column"
	p.rows.Title = "Differing rows"
	p.list.Leads, p.sources = true, &p.list
	p.top = e.listedComparisons()
	p.sort()
	p.opened = len(p.comparisons) == 1
	return p
}

// listedComparisons are those of the saved report or the project, and those of the command line.
func (e *explorer) listedComparisons() (listed []*comparison) {
	add := func(c *comparison) {
		c.label = e.shortened(c.Path)
		listed = append(listed, c)
	}
	if saved := e.opts.Saved; saved != nil {
		for _, result := range saved.Rows {
			add(&comparison{Comparison: result, finished: saved.At})
		}
		for _, outcome := range saved.Migrations {
			listed = append(listed, migrationOf(outcome, saved.At).overview(e.shortened(outcome.Path)))
		}
		return listed
	}
	for _, path := range e.opts.Project.Comparisons {
		listed = append(listed, e.comparisonOfFile(path))
	}
	for _, given := range e.opts.Comparisons {
		c := &comparison{Comparison: app.ComparisonOf(given.Name, given.Config), given: &given}
		if given.Err != nil {
			c.Comparison = report.Comparison{Path: given.Name, Error: app.FailureOf(given.Err)}
		}
		add(c)
	}
	if plan := e.opts.Migration; plan != nil {
		m := e.plannedMigration(*plan)
		m.fixed = true
		listed = append(listed, m.overview(""))
	}
	return listed
}

// asked reports whether the command line asked for a comparison to run.
func (p *rowsPage) asked(c *comparison) bool { return c.given != nil || p.e.opts.Rows }

func (p *rowsPage) sort() {
	p.changed()
	nameByTables(p.top)
	p.reorder()
}

// reorder is sort where no result has changed, so that the figures still hold.
func (p *rowsPage) reorder() {
	p.stale = true
	sortList(p.top, p.order)
	p.comparisons = nil
	for _, c := range p.top {
		p.comparisons = append(p.comparisons, c)
		if c.whole != nil {
			c.whole.sort(p.order)
			p.comparisons = append(p.comparisons, c.whole.tables...)
		}
	}
}

func (p *rowsPage) nextOrder() board.Order {
	p.list.Pin()
	p.order = otherOrder(p.order)
	p.reorder()
	if p.result != nil {
		p.bars.Pin()
		p.showBars()
	}
	return p.order
}

func (p *rowsPage) busy() bool { return p.figures().busy }

func (p *rowsPage) results() (comparisons []report.Comparison, migrations []report.Migration) {
	for _, c := range p.top {
		if c.whole != nil {
			migrations = append(migrations, c.whole.soFar())
		} else {
			comparisons = append(comparisons, c.Comparison)
		}
	}
	return comparisons, migrations
}

func (p *rowsPage) layout(area screen.Rect) []placed {
	if len(p.comparisons) == 0 {
		return []placed{{&p.list, area}}
	}
	var panes []placed
	if !p.opened {
		var list screen.Rect
		list, area = splitList(area, len(p.comparisons), p.listWidth)
		panes = []placed{{&p.list, list}}
	}
	if p.result == nil || area.Height < 10 || p.result.TotalMismatches()+int64(len(p.result.Outline)) == 0 {
		return append(panes, placed{&p.summary, area})
	}
	p.summary.FitWidth(area.Width)
	summary, rest := area.CutTop(min(p.summary.Unfiltered()+borders, max(4, area.Height*2/5)))
	return append(append(panes, p.layoutDifferences(rest)...), placed{&p.summary, summary})
}

// layoutDifferences places the bars, the rows and the structure. Columns with no mismatch give way to rows,
// and so does the structure, which has a key of its own.
func (p *rowsPage) layoutDifferences(area screen.Rect) (panes []placed) {
	const heading, leastStructure = 1, 7
	s := p.result
	if s.TotalMismatches() == 0 {
		return []placed{{&p.structure, area}}
	}
	rowsWant := int(min(s.TotalMismatches(), int64(area.Height))) + heading + borders
	if hasBars(*s) {
		if area.Height < 12 && !p.opened {
			return []placed{{&p.bars, area}}
		}
		barsWant := max(len(console.DriftingColumns(*s))+1+borders, area.Height-rowsWant)
		var bars screen.Rect
		bars, area = area.CutTop(min(len(p.columns)+borders, barsWant, max(4, area.Height/3)))
		panes = []placed{{&p.bars, bars}}
	}
	if len(s.Structure) == 0 || len(s.Outline) == 0 || area.Height-rowsWant < leastStructure {
		return append(panes, placed{&p.rows, area})
	}
	rows, structure := area.CutTop(max(rowsWant, area.Height-len(s.Outline)-heading-borders))
	return append(panes, placed{&p.rows, rows}, placed{&p.structure, structure})
}

func (p *rowsPage) sync() {
	stale := p.refreshMigrations() || p.stale
	p.stale = false
	if stale {
		p.list.Set(p.listContent())
	}
	c := pane.Pick(&p.list, p.comparisons)
	if c != p.current || c != nil && c.Summary != p.result {
		p.showResult(c)
		stale = true
	}
	if stale || c == nil || c.whole == nil { // a sign-off is long, and changes only with a result
		p.showSummary()
		p.summary.Note = screen.Dotted(p.tuningNote(c), p.summary.Note)
	}
	if p.pager != nil {
		p.pager.sync()
	}
}

func (p *rowsPage) showResult(c *comparison) {
	if c != p.current || p.rows.Unfiltered() == 0 {
		p.rows.Subtitle, p.rows.Note = nil, nil
		p.rows.Show(c, pane.Content{Empty: []screen.Line{screen.Muted(" reading the rows")}})
	}
	if c != p.current {
		p.kept = ""
	}
	p.current = c
	p.result, p.pager = nil, nil
	if c == nil || c.Summary == nil {
		return
	}
	p.result = c.Summary
	if p.focus == &p.summary {
		p.focus = nil // it had focus only for being alone
	}
	p.showBars()
	fillStructure(&p.structure, p.result, false)
	p.pager = newPager(p)
}

func (p *rowsPage) visit() {}

func (p *rowsPage) hints() []keys.Action {
	hints := p.viewingHints()
	return slices.Insert(hints, min(len(hints), 2), append(p.acceptHint(), p.revisingHints()...)...)
}

func (p *rowsPage) viewingHints() []keys.Action {
	switch {
	case len(p.comparisons) == 0:
		return nil
	case !p.opened:
		return p.withStructureHint(
			keys.Open, keys.Recheck, keys.RecheckAll, keys.OnlyDifferences, keys.Filter, keys.CopyView)
	case p.result == nil || p.result.TotalMismatches() == 0 && len(p.result.Outline) == 0:
		return []keys.Action{keys.Recheck, keys.Back}
	case p.result.TotalMismatches() == 0:
		return []keys.Action{keys.NextDifference, keys.OnlyDifferences, keys.NextPane, keys.Recheck, keys.Back}
	case p.result.Pushdown || !hasBars(*p.result):
		return p.withStructureHint(keys.Open, keys.NextPane, keys.Filter, keys.Recheck, keys.Copy, keys.Back)
	}
	return p.withStructureHint(
		keys.Open, keys.Explain, keys.NextPane, keys.Filter, keys.Recheck, keys.OnlyDifferences, keys.Copy, keys.Back)
}

func (p *rowsPage) act(action keys.Action) bool {
	switch action {
	case keys.Open:
		p.open()
	case keys.Back:
		return p.back()
	case keys.Explain:
		p.showExplanation(p.selectedColumn())
	case keys.Structure:
		p.showStructure()
	case keys.Adopt:
		p.accept()
	case keys.Ignore:
		p.ignoreColumn()
	case keys.Key:
		p.changeKey()
	case keys.Where:
		p.setFilter()
	case keys.Save:
		p.save()
	case keys.Edit:
		p.edit()
	default:
		return false
	}
	return true
}

func (p *rowsPage) open() {
	c := p.current
	if c == nil {
		return
	}
	p.list.Pin()
	switch {
	case p.focus == &p.rows:
		p.showRowDetail()
	case p.focus == &p.bars:
		p.keep(pane.Pick(&p.bars, p.columns).Name)
	case p.focus == &p.structure:
		p.showStructure()
	case c.runnable() && c.State() == report.Skipped && !c.pending() && p.e.online():
		p.recheck()
		fallthrough
	default:
		p.opened, p.focus = true, nil
	}
}

func (p *rowsPage) keep(column string) {
	if p.kept == column {
		p.kept = ""
		return
	}
	p.kept = column
	p.opened, p.focus = true, &p.rows
}

func (p *rowsPage) back() bool {
	switch {
	case p.zoomed:
		return false
	case p.kept != "":
		p.kept, p.focus = "", &p.bars
	case p.opened && len(p.comparisons) > 1:
		p.opened, p.focus = false, &p.list
	default:
		return false
	}
	return true
}

func (p *rowsPage) recheck() bool {
	p.runWhere(func(c *comparison) bool { return c == p.current || p.current != nil && p.current.sumsUp(c) })
	return true
}
