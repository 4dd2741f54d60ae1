package ui

import (
	"slices"

	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

func (p *browsePage) markRow() {
	if p.current == nil {
		return
	}
	p.toggleMarks(p.current.tables())
	if p.current.isTable() {
		p.list.Move(1)
	}
}

// markShown marks every table that the filter lets through, even in a folded source.
func (p *browsePage) markShown() {
	tables := p.tables()
	if filter := p.list.Filter(); filter != "" {
		query := pane.ParseQuery(filter)
		tables = slices.DeleteFunc(tables, func(n *node) bool { return !query.Matches(p.facts(n)) })
	}
	p.toggleMarks(tables)
}

// toggleMarks marks some tables or, if they all are marked, clears them.
func (p *browsePage) toggleMarks(tables []*node) {
	// One that cannot be read would keep all the others from being recorded.
	tables = slices.DeleteFunc(tables, func(n *node) bool { return n.table.Table.Fault != nil })
	if len(tables) == 0 {
		p.e.say("there is no readable table here to mark")
		return
	}
	clears := !slices.ContainsFunc(tables, func(n *node) bool { return !p.isMarked(n) })
	for _, n := range tables {
		if clears {
			delete(p.marks, n.table.Locator)
		} else if !p.isMarked(n) {
			p.lastMark++
			p.marks[n.table.Locator] = p.lastMark
		}
	}
	p.marksChanged()
}

func (p *browsePage) isMarked(n *node) bool { return n.isTable() && p.marks[n.table.Locator] > 0 }

func (p *browsePage) clearMarks() {
	clear(p.marks)
	p.marksChanged()
}

func (p *browsePage) marksChanged() {
	p.list.Note = nil
	if len(p.marks) > 0 {
		p.list.Note = screen.Plain(plain.Count(len(p.marks), "table") + " marked")
	}
	p.list.SetFilter(p.list.Filter()) // which may be is:marked
}

// marked lists the marked tables, each once, in the order of marking.
func (p *browsePage) marked() []*node {
	marked := slices.DeleteFunc(p.tables(), func(n *node) bool { return !p.isMarked(n) })
	slices.SortStableFunc(marked, func(a, b *node) int { return p.marks[a.table.Locator] - p.marks[b.table.Locator] })
	return slices.CompactFunc(marked, func(a, b *node) bool { return a.table.Locator == b.table.Locator })
}

// chosen lists the tables that an action is for: the marked ones, or else those at or under the cursor.
func (p *browsePage) chosen() []*node {
	if marked := p.marked(); len(marked) > 0 || p.current == nil {
		return marked
	}
	return slices.DeleteFunc(p.current.tables(), func(n *node) bool { return n.table.Table.Fault != nil })
}
