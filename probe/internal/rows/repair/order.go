package repair

import (
	"slices"

	"driftline/model"
)

// A step is a change, or a part of one, in the graph of what must come first.
type step struct {
	change
	whole *change
	// previous is the part of the same change that comes before, and parked the columns that it was split on.
	previous *step
	parked   []int

	waits []wait
	// These serve the search for cycles.
	index, lowest int
	component     []*step
}

// A wait says that another step must come first.
type wait struct {
	first  *step
	reason reason
	// columns are those of the unique key, or of the referring row.
	columns []int
}

type reason int

const (
	sameRow     reason = iota
	freesKey           // the first gives up a unique value
	addsParent         // the first makes the row that is to be referred to
	leavesChild        // the first stops referring to a row that is to go
)

// A link is a foreign key between two tables that were compared.
type link struct {
	child, parent  *table
	from, referred []int
}

// order puts changes in an order that the keys allow. Each group is one statement, or several that
// must be checked together. A change that has no place is given a why, and so is all that needs it.
func order(changes []*change, links []link) [][]*step {
	for {
		steps := make([]*step, len(changes))
		for i, c := range changes {
			steps[i] = &step{change: *c, whole: c}
		}
		groups := componentsOf(steps, links)
		for count := -1; count != len(steps); {
			count = len(steps)
			if steps = append(steps, untangle(groups, links)...); count != len(steps) {
				groups = componentsOf(steps, links)
			}
		}
		if !giveUp(groups) {
			return groups
		}
	}
}

// moved gives the value that a step takes from some columns, and the one that it puts there.
func (s *step) moved(columns []int) (taken, put string) {
	taken, put = s.table.token(s.before, columns), s.table.token(s.after, columns)
	if taken == put {
		return "", ""
	}
	return taken, put
}

// connect finds what each step waits for.
func connect(steps []*step, links []link) {
	byTable := map[*table][]*step{}
	for _, s := range steps {
		s.waits, s.index, s.component = nil, 0, nil
		if s.previous != nil {
			s.waits = []wait{{first: s.previous}}
		}
		byTable[s.table] = append(byTable[s.table], s)
	}
	for t, own := range byTable {
		for _, key := range t.uniques {
			freed, _ := movers(own, key.columns)
			for _, s := range own {
				_, put := s.moved(key.columns)
				s.waitFor(freed[put], freesKey, key.columns)
			}
		}
	}
	for _, l := range links {
		left, _ := movers(byTable[l.child], l.from)
		_, added := movers(byTable[l.parent], l.referred)
		for _, s := range byTable[l.child] {
			_, put := s.moved(l.from)
			s.waitFor(added[put], addsParent, l.from)
		}
		for _, s := range byTable[l.parent] {
			taken, _ := s.moved(l.referred)
			s.waitFor(left[taken], leavesChild, l.from)
			if len(added[taken]) > 0 && s.why == "" {
				s.why = "another row takes over its key, which " + l.child.sql + " refers to"
			}
		}
	}
}

// movers lists the steps by the value that they take from some columns, and by the one that they put there.
func movers(steps []*step, columns []int) (takers, putters map[string][]*step) {
	takers, putters = map[string][]*step{}, map[string][]*step{}
	for _, s := range steps {
		taken, put := s.moved(columns)
		takers[taken], putters[put] = append(takers[taken], s), append(putters[put], s)
	}
	delete(takers, "")
	delete(putters, "")
	return takers, putters
}

func (s *step) waitFor(others []*step, why reason, columns []int) {
	engine := s.table.Engine
	mayReferToItself := engine == model.Postgres || engine == model.SQLite || engine == model.MySQL && s.before == nil
	for _, first := range others {
		isNeedless := first == s && mayReferToItself || first.whole == s.whole && why == freesKey
		if s.why == "" && !isNeedless {
			s.waits = append(s.waits, wait{first, why, columns})
		}
	}
}

// componentsOf groups the steps that wait for one another, by Tarjan's method. Each group follows those it waits for.
func componentsOf(steps []*step, links []link) (components [][]*step) {
	connect(steps, links)
	var stack []*step
	visited := 0
	var visit func(*step)
	visit = func(s *step) {
		visited++
		s.index, s.lowest = visited, visited
		base := len(stack)
		stack = append(stack, s)
		for _, w := range s.waits {
			if w.first.index == 0 {
				visit(w.first)
			}
			if w.first.component == nil {
				s.lowest = min(s.lowest, w.first.lowest)
			}
		}
		if s.lowest == s.index {
			component := slices.Clone(stack[base:])
			for _, member := range component {
				member.component = component
			}
			components, stack = append(components, component), stack[:base]
		}
	}
	for _, s := range steps {
		if s.index == 0 {
			visit(s)
		}
	}
	return components
}

// cycle lists the waits of a step that lead back to it.
func (s *step) cycle() (waits []wait) {
	for _, w := range s.waits {
		if w.first.component[0] == s.component[0] {
			waits = append(waits, w)
		}
	}
	return waits
}

// giveUp says why of the changes that cannot be made in this order, and reports whether it found any that is new.
func giveUp(groups [][]*step) (found bool) {
	for _, group := range groups {
		why := obstacle(group)
		for _, s := range group {
			if s.why == "" {
				s.why = why
			}
			if s.why != "" && s.whole.why == "" {
				s.whole.why, found = s.why, true
			}
		}
	}
	return found
}

func obstacle(group []*step) string {
	for _, s := range group {
		for _, w := range s.waits {
			if w.first.why != "" {
				return "it needs " + w.first.whole.subject() + " to be repaired first"
			}
		}
		for _, w := range s.cycle() {
			if w.reason == sameRow || w.reason == freesKey || s.table.Engine == model.DuckDB {
				return "it is one of some rows that each need another to be repaired first"
			}
		}
	}
	return ""
}
