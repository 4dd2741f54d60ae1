package ui

import (
	"context"
	"slices"
	"strings"

	"driftline/model"
	"driftline/ui/internal/keys"
)

// compare starts a comparison: of the two marked tables, or else of the selected row with one that the user picks.
func (p *browsePage) compare() {
	switch marked, n := p.marked(), p.current; {
	case len(marked) == 2:
		p.compareTables(marked[0], marked[1])
	case n.isTable():
		p.pickTarget(n, p.tables(), p.compareTables)
	case n != nil && n.allTables != "":
		p.pickTarget(n, p.schemas(), func(source, target *node) {
			p.startComparison(source.allTables, target.allTables, keyChoice{})
		})
	default:
		p.e.say("choose a table, a schema or a database to compare")
	}
}

// schemas lists the rows that stand for all the tables of a database or of one schema.
func (p *browsePage) schemas() (schemas []*node) {
	for _, source := range p.open {
		schemas = append(append(schemas, source.root), source.root.children...)
	}
	return slices.DeleteFunc(schemas, func(n *node) bool { return n.allTables == "" })
}

// pickTarget asks what to compare source with. Namesakes come first, and then the rows of other sources.
func (p *browsePage) pickTarget(source *node, targets []*node, then func(source, target *node)) {
	targets = slices.DeleteFunc(targets, func(n *node) bool {
		isAround := n.source == source.source && n.table == nil && n.depth != source.depth
		return n.id == source.id || isAround
	})
	if len(targets) == 0 {
		p.e.say("nothing is open to compare it with; " + p.e.key(keys.OpenSource) + " opens another source")
		return
	}
	distance := map[*node]int{}
	for _, n := range targets {
		if !strings.EqualFold(n.stem(), source.stem()) {
			distance[n] += 2
		}
		if n.source == source.source {
			distance[n]++
		}
	}
	slices.SortStableFunc(targets, func(a, b *node) int { return distance[a] - distance[b] })
	choices := make([]choice, len(targets))
	for i, n := range targets {
		choices[i] = choice{name: n.qualifiedName(), note: n.source.root.name}
		if n.depth == 0 {
			choices[i].note = "every table"
		}
	}
	p.e.pick(&picker{
		title: "Compare", subject: source.fullName() + " with", choices: choices,
		picked: func(places []int) { then(source, targets[places[0]]) },
	})
}

// stem is a row's name without a file's folder and suffixes, which suits a table or an entry.
func (n *node) stem() string {
	if n.table != nil && !n.table.IsFile() {
		return n.name
	}
	name := strings.TrimRight(n.name, "/")
	name, _, _ = strings.Cut(name[strings.LastIndex(name, "/")+1:], ".")
	return name
}

// A keyChoice is what -k and --no-key say to diff. The zero value leaves the key to be found.
type keyChoice struct {
	columns []string
	none    bool
}

// compareTables asks for the key, once the columns of both sides are known.
func (p *browsePage) compareTables(source, target *node) {
	e := p.e
	sides := []browsedTable{*source.table, *target.table}
	e.await(e.ctx, "Compare", "reading the columns", func(ctx context.Context) (_ func(), err error) {
		for i := range sides {
			if side := &sides[i]; err == nil && side.IsFile() && len(side.Table.Schema) == 0 {
				side.Table.Schema, err = e.opts.App.ReadColumns(ctx, side.Dataset)
			}
		}
		return func() { p.pickKey(sides[0], sides[1]) }, err
	})
}

// pickKey offers what diff would choose, the keys that either side declares, and each column that both have.
func (p *browsePage) pickKey(source, target browsedTable) {
	choices := []choice{{name: "as diff finds it", note: "a declared key, or else a unique column", alone: true}}
	meanings := []keyChoice{{}}
	isShared := func(name string) bool {
		has := func(column model.Column) bool { return strings.EqualFold(column.Name, name) }
		return slices.ContainsFunc(source.Table.Schema, has) && slices.ContainsFunc(target.Table.Schema, has)
	}
	for _, key := range slices.Concat(target.keys(), source.keys()) {
		name := strings.Join(key.Columns, ", ")
		isWhole := key.Kind != model.ForeignKey && key.Where+key.Expression == ""
		lacksOne := slices.ContainsFunc(key.Columns, func(column string) bool { return !isShared(column) })
		if isWhole && !offers(choices, name) && !lacksOne {
			choices = append(choices, choice{name: name, note: string(key.Kind), alone: len(key.Columns) > 1})
			meanings = append(meanings, keyChoice{columns: key.Columns})
		}
	}
	declared := choices[1:]
	for _, column := range target.Table.Schema {
		if isShared(column.Name) && !offers(declared, column.Name) {
			choices = append(choices, choice{name: column.Name, note: target.typeOf(column)})
			meanings = append(meanings, keyChoice{columns: []string{column.Name}})
		}
	}
	choices = append(choices, noKey)
	meanings = append(meanings, keyChoice{none: true})
	names := strings.Join(slices.Compact([]string{source.Name, target.Name}), " and ")
	p.e.pick(&picker{
		title: "Key", subject: "that pairs the rows of " + names,
		choices: choices, many: true,
		picked: func(places []int) {
			var key keyChoice
			for _, at := range places {
				key.columns, key.none = append(key.columns, meanings[at].columns...), meanings[at].none
			}
			p.startComparison(source.Locator, target.Locator, key)
		},
	})
}

func offers(choices []choice, name string) bool {
	return slices.ContainsFunc(choices, func(c choice) bool { return strings.EqualFold(c.name, name) })
}
