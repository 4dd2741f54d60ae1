package lineage

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

func (b *binder) query(query node, outer *scope) relation {
	var ctes []*cte
	for _, entry := range query.child("cte_map").children("map") {
		defined := &cte{definition: entry.child("value"), scope: outer}
		outer = &scope{outer: outer, ctes: map[string]*cte{strings.ToLower(entry.text("key")): defined}}
		ctes = append(ctes, defined)
	}
	s := &scope{outer: outer}
	switch kind := query.text("type"); kind {
	case "SELECT_NODE":
		b.selection(query, s)
	case "SET_OPERATION_NODE":
		s.aliases = b.setOperation(query, outer)
	case "RECURSIVE_CTE_NODE":
		s.aliases = b.recursion(query, outer)
	default:
		b.giveUp(kind)
	}
	b.modifiers(query, s)

	// Some engines bind a CTE that nothing reads and some do not, so its faults prove nothing.
	faults, rows := b.Faults, b.Rows
	b.Faults, b.Rows = map[Fault]bool{}, Set{}
	for _, unread := range ctes {
		if unread.bound == nil {
			b.bind(&cte{definition: unread.definition, scope: unread.scope})
		}
	}
	b.Faults, b.Rows = faults, rows
	return s.aliases
}

func (b *binder) bind(c *cte) relation {
	if c.bound == nil {
		query := maps.Clone(c.definition.child("query_node"))
		if query.text("type") == "RECURSIVE_CTE_NODE" {
			query["aliases"] = c.definition["aliases"]
		}
		c.bound = new(b.query(query, c.scope).renamed(c.definition.texts("aliases")))
	}
	return *c.bound
}

// selection leaves the result's columns in the scope's aliases.
func (b *binder) selection(query node, s *scope) {
	s.joined = b.from(query.child("from_table"), s)
	for _, item := range query.children("select_list") {
		if item.text("class") == "STAR" {
			s.aliases = s.aliases.beside(b.star(item, s))
			continue
		}
		if arguments := item.children("arguments"); item["is_operator"] == true && len(arguments) > 0 &&
			arguments[0].child("expression").text("class") == "STAR" {
			b.giveUp("* LIKE")
		}
		s.aliases.columns = append(s.aliases.columns, Output{nameOf(item), b.expression(item, s)})
	}
	b.collect(query["where_clause"], s, b.Rows)
	s.preferAliases = true
	for _, key := range query.children("group_expressions") {
		maps.Copy(b.Rows, b.sortKey(key, s))
	}
	if query.text("aggregate_handling") == "FORCE_AGGREGATES" { // GROUP BY ALL
		maps.Copy(b.Rows, s.aliases.all())
	}
	b.collect(query["having"], s, b.Rows)
	b.collect(query["qualify"], s, b.Rows)
}

// nameOf names a result's column as Postgres does.
func nameOf(item node) string {
	names := item.texts("column_names")
	switch {
	case item.text("alias") != "":
		return item.text("alias")
	case len(names) > 0:
		return names[len(names)-1]
	case item.text("class") == "CAST":
		return nameOf(item.child("child"))
	case item.text("function_name") != "":
		return item.text("function_name")
	}
	return Unnamed
}

// sortKey binds a key of GROUP BY, ORDER BY or DISTINCT ON, which may be a position.
func (b *binder) sortKey(key node, s *scope) Set {
	if key.text("class") == "STAR" { // ORDER BY ALL
		return s.aliases.all()
	}
	literal := key.child("literal")
	if literal.text("kind") != "INTEGER" {
		return b.expression(key, s)
	}
	position, _ := strconv.Atoi(literal.text("text"))
	switch {
	case s.aliases.rest != nil:
		return s.aliases.all()
	case position < 1 || position > len(s.aliases.columns):
		b.fault(key, fmt.Sprintf("has no column %d", position))
		return nil
	}
	return s.aliases.columns[position-1].From
}

func (b *binder) modifiers(query node, s *scope) {
	order, isCut := Set{}, false
	for _, modifier := range query.children("modifiers") {
		switch modifier.text("type") {
		case "ORDER_MODIFIER":
			for _, key := range modifier.children("orders") {
				maps.Copy(order, b.sortKey(key.child("expression"), s))
			}
		case "DISTINCT_MODIFIER":
			keys := modifier.children("distinct_on_targets")
			for _, key := range keys {
				maps.Copy(b.Rows, b.sortKey(key, s))
			}
			if len(keys) == 0 {
				maps.Copy(b.Rows, s.aliases.all())
			}
			isCut = true
		default: // a limit
			b.collect(modifier, s, b.Rows)
			isCut = true
		}
	}
	maps.Copy(b.Named, order)
	if isCut {
		maps.Copy(b.Rows, order)
	}
}

func (b *binder) setOperation(query node, outer *scope) (result relation) {
	operation := query.text("setop_type")
	for i, branch := range query.children("children") {
		next := b.query(branch, outer)
		switch {
		case i == 0:
			result = next
		case operation == "UNION_BY_NAME":
			result = stackByName(result, next)
		default:
			result = b.stack(result, next)
		}
	}
	maps.Copy(b.Named, result.all()) // the branches' types must agree, even under a *
	if query["setop_all"] == false || !strings.HasPrefix(operation, "UNION") {
		maps.Copy(b.Rows, result.all())
	}
	return result
}

// stack pairs the columns of two branches by position.
func (b *binder) stack(upper, lower relation) relation {
	result := relation{columns: slices.Clone(upper.columns)}
	if upper.rest == nil && lower.rest == nil && len(upper.columns) == len(lower.columns) {
		for i, column := range lower.columns {
			result.columns[i].From = union(result.columns[i].From, column.From)
		}
		return result
	}
	if upper.rest == nil && lower.rest == nil {
		b.fault(nil, fmt.Sprintf("has a UNION of %d and %d columns", len(upper.columns), len(lower.columns)))
	}
	// Which columns pair is not known, so every one matters, and any may feed any other.
	all := union(upper.all(), lower.all())
	maps.Copy(b.Named, all)
	for i := range result.columns {
		result.columns[i].From = all
	}
	if upper.rest != nil {
		result.rest = all
	}
	return result
}

func stackByName(upper, lower relation) relation {
	both := upper.beside(lower)
	result := relation{rest: both.rest}
	for _, column := range both.columns {
		if _, count := result.named(column.Name); count == 0 {
			from, _ := both.named(column.Name)
			result.columns = append(result.columns, Output{column.Name, union(from, both.rest)})
		}
	}
	return result
}

// recursion binds the recursive branch until its columns gain no more origins.
func (b *binder) recursion(query node, outer *scope) relation {
	result := b.query(query.child("left"), outer).renamed(query.texts("aliases"))
	size := func(r relation) (n int) {
		for _, column := range r.columns {
			n += len(column.From)
		}
		return n + len(r.rest)
	}
	for before := -1; size(result) > before; {
		before = size(result)
		self := &scope{outer: outer, ctes: map[string]*cte{strings.ToLower(query.text("cte_name")): {bound: new(result)}}}
		result = b.stack(result, b.query(query.child("right"), self))
	}
	if query["union_all"] != true {
		maps.Copy(b.Rows, result.all())
	}
	return result
}
