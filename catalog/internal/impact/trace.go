package impact

import (
	"cmp"
	"slices"
	"strings"

	"driftline/catalog/internal/lineage"
	"driftline/model"
	"driftline/model/dbt"
)

// A Change is what happened to one table.
type Change struct {
	Before, After model.Schema
	// Missing is set if the table is gone.
	Missing bool
	// Values names the columns whose values differ.
	Values []string
}

func (c Change) impacts() (impacts []model.Impact) {
	if c.Missing {
		return []model.Impact{{Change: model.ChangeDropped}}
	}
	for _, pair := range model.Align(c.Before, c.After) {
		switch {
		case pair.Added():
			impacts = append(impacts, model.Impact{Column: c.After[pair.Live].Name, Change: model.ChangeAdded})
		case pair.Dropped():
			impacts = append(impacts, model.Impact{Column: c.Before[pair.Expected].Name, Change: model.ChangeDropped})
		}
		if pair.Retyped {
			impacts = append(impacts, model.Impact{Column: c.After[pair.Live].Name, Change: model.ChangeRetyped})
		}
		if pair.Moved {
			impacts = append(impacts, model.Impact{Column: c.After[pair.Live].Name, Change: model.ChangeMoved})
		}
	}
	for _, column := range c.Values {
		impacts = append(impacts, model.Impact{Column: column, Change: model.ChangeValues})
	}
	return impacts
}

// A consequence is a change that another one brings about.
type consequence struct {
	table, column string
	change        model.Change
}

// Trace returns what each change of each table reaches. One that an earlier change explains only names that one.
func (g *Graph) Trace(changes map[*dbt.Node]Change) map[*dbt.Node][]model.Impact {
	traced := map[*dbt.Node][]model.Impact{}
	type cause struct {
		name     string
		isUnread bool
	}
	causes := map[consequence]cause{}
	g.had = map[string][]string{}
	for _, n := range g.manifest.Nodes {
		if before := changes[n].Before; len(before) > 0 {
			g.had[tableOf(n)] = before.Names()
		}
	}
	for _, n := range g.manifest.Nodes {
		change, changed := changes[n]
		if !changed {
			continue
		}
		g.index()
		traced[n] = change.impacts()
		for i := range traced[n] {
			impact := &traced[n][i]
			earlier := causes[consequence{tableOf(n), strings.ToLower(impact.Column), impact.Change}]
			impact.Follows, impact.FollowsUnread = earlier.name, earlier.isUnread
			if impact.Follows != "" {
				continue
			}
			t := g.follow(n, change, *impact)
			impact.Reached = append(t.tree(n, 1), t.freshness(n)...)
			this := cause{n.Label(), impact.ReachesNothing()}
			for _, each := range t.consequences() {
				causes[each] = cmp.Or(causes[each], this)
			}
		}
	}
	return traced
}

// A trace follows one change.
type trace struct {
	*Graph
	change model.Change
	// alone is whether the table has no other change, which could make up for this one.
	alone bool

	hits  map[*dbt.Node]*hit
	below map[*dbt.Node][]*dbt.Node
	// gone and altered hold the columns that the change takes away, and those whose types or values it alters.
	gone, altered lineage.Set
	// reshaped has the columns of each table that no longer has the same ones in the same order.
	reshaped map[string][]string
}

// A hit is what the change does to one node.
type hit struct {
	// effect is empty if the node only passes a new or moved column on.
	effect model.Effect
	why    string
	via    *dbt.Node
	// whole, if set, is the effect on everything that reads the node, whichever columns it reads.
	whole                 model.Effect
	lost, gained, derived []string
}

func (g *Graph) follow(start *dbt.Node, change Change, impact model.Impact) *trace {
	t := &trace{
		Graph: g, change: impact.Change, alone: len(change.impacts()) == 1,
		hits: map[*dbt.Node]*hit{}, below: map[*dbt.Node][]*dbt.Node{},
		gone: lineage.Set{}, altered: lineage.Set{}, reshaped: map[string][]string{},
	}
	first, column := &hit{effect: model.Uses}, []string{impact.Column}
	before := change.Before.Names()
	switch {
	case change.Missing:
		first.whole = model.Breaks
	case impact.Change == model.ChangeDropped:
		first.lost, t.reshaped[tableOf(start)] = column, without(before, column)
	case impact.Change == model.ChangeAdded:
		first.gained, t.reshaped[tableOf(start)] = column, append(without(before, column), column...)
	case impact.Change == model.ChangeMoved:
		after := change.After.Names()
		t.reshaped[tableOf(start)] = append(without(after, without(after, before)), without(before, after)...)
	default:
		first.derived = column
	}
	t.note(start, first)

	order, inputs := g.downstream(start)
	for _, n := range order {
		reached := slices.DeleteFunc(inputs[n], func(input *dbt.Node) bool { return !t.passesOn(input) })
		if len(reached) == 0 {
			continue
		}
		if h := t.judge(n, reached); h != nil {
			t.note(n, h)
			t.below[h.via] = append(t.below[h.via], n)
		}
	}
	return t
}

// downstream lists all that follows start, each node after its inputs.
func (g *Graph) downstream(start *dbt.Node) (order []*dbt.Node, inputs map[*dbt.Node][]*dbt.Node) {
	inputs = map[*dbt.Node][]*dbt.Node{}
	var visit func(*dbt.Node)
	visit = func(n *dbt.Node) {
		readers := g.readers(n)
		if n == start { // an edit may have made any model a reader
			readers = append(readers, g.Edited...)
		}
		for _, reader := range readers {
			if reader == start || slices.Contains(inputs[reader], n) {
				continue
			}
			inputs[reader] = append(inputs[reader], n)
			if len(inputs[reader]) == 1 {
				visit(reader)
				order = append(order, reader)
			}
		}
	}
	visit(start)
	slices.Reverse(order)
	return order, inputs
}

func (t *trace) note(n *dbt.Node, h *hit) {
	t.hits[n] = h
	for _, name := range h.lost {
		t.gone[lineage.Column{Table: tableOf(n), Name: strings.ToLower(name)}] = true
	}
	for _, name := range h.derived {
		t.altered[lineage.Column{Table: tableOf(n), Name: strings.ToLower(name)}] = true
	}
}

func (t *trace) passesOn(n *dbt.Node) bool {
	h := t.hits[n]
	return h != nil && (h.whole != "" || t.hasColumnsHit(n))
}

func (t *trace) hasColumnsHit(n *dbt.Node) bool {
	return len(t.hits[n].lost)+len(t.hits[n].derived) > 0 || t.reshaped[tableOf(n)] != nil
}

// tree lists what is reached through n, depth first.
func (t *trace) tree(n *dbt.Node, depth int) (reached []model.Dependent) {
	slices.SortFunc(t.below[n], func(a, b *dbt.Node) int {
		worse := t.hits[b].effect.Compare(t.hits[a].effect)
		return cmp.Or(worse, cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Label(), b.Label()))
	})
	for _, next := range t.below[n] {
		h, further := t.hits[next], t.tree(next, depth+1)
		if h.effect == "" && further == nil {
			continue
		}
		reached = append(reached, model.Dependent{
			Name: next.Label(), Kind: string(next.Kind), Depth: depth, Effect: cmp.Or(h.effect, model.PassesOn), Why: h.why,
			Columns: slices.Concat(h.lost, h.gained, h.derived), Type: next.Type, Owner: next.Owner, URL: next.URL,
		})
		reached = append(reached, further...)
	}
	return reached
}

// freshness lists a source's own freshness check, if that names the changed column.
func (t *trace) freshness(n *dbt.Node) []model.Dependent {
	settings := n.Freshness.Field + " " + n.Freshness.Filter + " " + n.Freshness.Query
	h := t.judgeText(settings, []*dbt.Node{n}, "it names ")
	if h == nil {
		return nil
	}
	return []model.Dependent{{Name: n.Label(), Kind: "freshness_check", Depth: 1, Effect: h.effect, Why: h.why}}
}

// consequences lists the changes that this one may show up as, in its own table and in those that it reaches.
func (t *trace) consequences() (all []consequence) {
	for n, h := range t.hits {
		add := func(change model.Change, columns ...string) {
			for _, column := range columns {
				all = append(all, consequence{tableOf(n), strings.ToLower(column), change})
			}
		}
		if h.whole == model.Breaks { // as when a DROP cascades to the views
			add(model.ChangeDropped, "")
		}
		add(model.ChangeDropped, h.lost...)
		add(model.ChangeAdded, h.gained...)
		if t.change == model.ChangeRetyped || t.change == model.ChangeValues {
			add(t.change, h.derived...)
		}
	}
	return all
}
