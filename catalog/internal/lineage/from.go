package lineage

import (
	"maps"
	"slices"
	"strings"
)

// from binds a FROM clause, adds its relations to the scope, and returns what a * gives.
func (b *binder) from(table node, s *scope) relation {
	var r relation
	switch kind := table.text("type"); kind {
	case "EMPTY":
		return r
	case "JOIN":
		return b.join(table, s)
	case "BASE_TABLE":
		r = b.table(table, s)
	case "SUBQUERY": // which may be lateral
		r = b.query(table.child("subquery").child("node"), s)
	case "TABLE_FUNCTION", "EXPRESSION_LIST":
		r.rest = b.expression([]any{table["function"], table["values"]}, s)
		r.alias = table.child("function").text("function_name")
		maps.Copy(b.Rows, r.rest)
	default:
		b.giveUp(kind)
		r.rest = Set{}
	}
	if alias := table.text("alias"); alias != "" {
		r.alias = alias
	}
	r = r.renamed(table.texts("column_name_alias"))
	s.relations = append(s.relations, r)
	return r
}

func (b *binder) table(table node, s *scope) relation {
	var name []string
	for _, part := range []string{"catalog_name", "schema_name", "table_name"} {
		if segment := table.text(part); segment != "" {
			name = append(name, strings.ToLower(segment))
		}
	}
	r := relation{alias: table.text("table_name")}
	if defined := s.cte(strings.ToLower(r.alias)); defined != nil && len(name) == 1 {
		bound := b.bind(defined)
		r.columns, r.rest = bound.columns, bound.rest
		return r
	}
	found := b.find(name)
	b.Tables[found.ID] = true
	if found.Columns == nil {
		r.rest = Set{}
	}
	for _, column := range found.Columns {
		r.columns = append(r.columns, Output{column, Set{{found.ID, strings.ToLower(column)}: true}})
	}
	return r
}

func (b *binder) join(join node, s *scope) relation {
	before := s.joined
	left := b.from(join.child("left"), s)
	s.joined = before.beside(left) // for a lateral right side
	right := b.from(join.child("right"), s)
	s.joined = before.beside(left).beside(right)
	b.collect(join["condition"], s, b.Rows)
	s.joined = before

	shared := join.texts("using_columns")
	if join.text("ref_type") == "NATURAL" {
		if left.rest != nil || right.rest != nil {
			b.giveUp("a natural join")
		}
		for _, column := range left.columns {
			if _, count := right.named(column.Name); count > 0 {
				shared = append(shared, column.Name)
			}
		}
	}
	for _, name := range shared {
		left, right = b.merge(join, name, left, right)
	}
	if kind := join.text("join_type"); kind == "SEMI" || kind == "ANTI" {
		return left
	}
	return left.beside(right)
}

// merge makes one column, on the left, of the two that USING names.
func (b *binder) merge(join node, name string, left, right relation) (relation, relation) {
	from := Set{}
	for _, side := range []relation{left, right} {
		found := lookup{from: from}
		found.add(side, name)
		if !found.mayExist {
			b.fault(join, "names "+name)
		}
	}
	maps.Copy(b.Named, from)
	maps.Copy(b.Rows, from)
	isMerged := func(column Output) bool { return strings.EqualFold(column.Name, name) }
	left.columns = slices.Clone(left.columns)
	if at := slices.IndexFunc(left.columns, isMerged); at >= 0 {
		left.columns[at].From = from
	} else {
		left.columns = append(left.columns, Output{name, from})
	}
	right.columns = slices.DeleteFunc(slices.Clone(right.columns), isMerged)
	return left, right
}
