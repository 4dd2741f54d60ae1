package lineage

import (
	"maps"
	"slices"
	"strings"
)

// A relation is a table, a subquery or a join, as far as its columns are known.
type relation struct {
	alias   string
	columns []Output
	// rest is not nil if there may be more columns, and holds what they may come from.
	rest Set
}

// all is what any of the columns comes from.
func (r relation) all() Set {
	from := union(r.rest)
	for _, column := range r.columns {
		maps.Copy(from, column.From)
	}
	return from
}

// named gives what the columns of one name come from, and counts them.
func (r relation) named(name string) (from Set, count int) {
	from = Set{}
	for _, column := range r.columns {
		if strings.EqualFold(column.Name, name) {
			maps.Copy(from, column.From)
			count++
		}
	}
	return from, count
}

// beside puts two relations side by side.
func (r relation) beside(other relation) relation {
	both := relation{columns: slices.Concat(r.columns, other.columns)}
	if r.rest != nil || other.rest != nil {
		both.rest = union(r.rest, other.rest)
	}
	return both
}

// renamed applies a list of names, as in t(a, b), by position.
func (r relation) renamed(names []string) relation {
	r.columns = slices.Clone(r.columns)
	if r.rest != nil && len(names) > 0 { // positions mean nothing
		all := r.all()
		r.columns, r.rest = nil, all
		for _, name := range names {
			r.columns = append(r.columns, Output{name, all})
		}
	}
	for i, name := range names[:min(len(names), len(r.columns))] {
		r.columns[i].Name = name
	}
	return r
}

// A scope holds the names that one SELECT can see.
type scope struct {
	outer *scope
	ctes  map[string]*cte
	// joined is what a * gives, and relations are its parts by their own names.
	joined    relation
	relations []relation
	// aliases are the SELECT's own columns so far, which many engines let later clauses name.
	aliases relation
	// preferAliases is set in the clauses where an alias may hide a column of the same name.
	preferAliases bool
}

// A cte is bound when it is first read, as engines do.
type cte struct {
	definition node
	scope      *scope
	bound      *relation
}

func (s *scope) cte(name string) *cte {
	for ; s != nil; s = s.outer {
		if found := s.ctes[name]; found != nil {
			return found
		}
	}
	return nil
}

// reference resolves a column's name, and notes that the query needs it.
func (b *binder) reference(ref node, s *scope) Set {
	names := ref.texts("column_names")
	from, mayExist := Set{}, false
	for ; s != nil && len(names) > 0; s = s.outer {
		found := s.lookUp(names)
		maps.Copy(from, found.from)
		mayExist = mayExist || found.mayExist
		if found.ambiguous {
			b.fault(ref, strings.Join(names, ".")+" is ambiguous")
		}
		if found.exists {
			break
		}
	}
	if !mayExist {
		b.fault(ref, "names "+strings.Join(names, "."))
	}
	maps.Copy(b.Named, from)
	return from
}

type lookup struct {
	from                        Set
	exists, mayExist, ambiguous bool
}

func (l *lookup) add(r relation, name string) {
	from, count := r.named(name)
	maps.Copy(l.from, from)
	l.exists = l.exists || count > 0
	l.ambiguous = l.ambiguous || count > 1
	if count == 0 {
		maps.Copy(l.from, r.rest)
	}
	l.mayExist = l.mayExist || count > 0 || r.rest != nil
}

// lookUp takes every reading of a dotted name, since a.b is a table's column or a column's field.
func (s *scope) lookUp(names []string) lookup {
	found := lookup{from: Set{}}
	qualified := false
	for i, qualifier := range names[:len(names)-1] {
		for _, r := range s.relations {
			if strings.EqualFold(r.alias, qualifier) {
				found.add(r, names[i+1])
				qualified = true
			}
		}
	}
	if _, count := s.joined.named(names[0]); count > 0 || !qualified {
		found.add(s.joined, names[0])
	}
	if !qualified && (!found.exists || s.preferAliases) {
		from, count := s.aliases.named(names[0])
		maps.Copy(found.from, from)
		if count > 0 {
			found.exists, found.mayExist, found.ambiguous = true, true, false
		}
	}
	for _, r := range s.relations { // a table's name alone is its whole row
		if !found.exists && len(names) == 1 && strings.EqualFold(r.alias, names[0]) {
			maps.Copy(found.from, r.all())
			found.mayExist = true
		}
	}
	return found
}

// expression gives what any part of the tree comes from.
func (b *binder) expression(tree any, s *scope) Set {
	from := Set{}
	b.collect(tree, s, from)
	return from
}

func (b *binder) collect(tree any, s *scope, from Set) {
	switch tree := tree.(type) {
	case []any:
		for _, item := range tree {
			b.collect(item, s, from)
		}
	case map[string]any:
		b.collect(node(tree), s, from)
	case node:
		switch class := tree.text("class"); class {
		case "CONSTANT", "TYPE":
		case "COLUMN_REF":
			maps.Copy(from, b.reference(tree, s))
		case "SUBQUERY":
			result := b.query(tree.child("subquery").child("node"), s)
			if tree.text("subquery_type") != "EXISTS" {
				maps.Copy(from, result.all())
			}
			b.collect(tree["child"], s, from)
		case "STAR": // as in hash(*)
			maps.Copy(from, b.star(tree, s).all())
		case "POSITIONAL_REFERENCE":
			b.giveUp("a column's position")
		default:
			for _, part := range tree {
				b.collect(part, s, from)
			}
		}
	}
}

// star expands a *, with what it excludes, replaces and renames.
func (b *binder) star(star node, s *scope) relation {
	if star["columns"] == true || star["expr"] != nil {
		b.giveUp("COLUMNS()")
	}
	expanded := s.joined
	if qualifier := star.text("relation_name"); qualifier != "" {
		at := slices.IndexFunc(s.relations, func(r relation) bool { return strings.EqualFold(r.alias, qualifier) })
		if at < 0 { // the fields of a struct
			return relation{rest: b.reference(node{"column_names": []any{qualifier}}, s)}
		}
		expanded = s.relations[at]
	}
	columns := slices.Clone(expanded.columns)
	edit := func(name string, change func(*Output)) {
		from, count := expanded.named(name)
		maps.Copy(b.Named, from)
		if count == 0 && expanded.rest == nil {
			b.fault(star, "names "+name)
		}
		for i := range columns {
			if strings.EqualFold(columns[i].Name, name) {
				change(&columns[i])
			}
		}
	}
	for _, name := range star.texts("exclude_list") {
		edit(name, func(column *Output) { column.From = nil })
	}
	for _, replacement := range star.children("replace_list") {
		from := b.expression(replacement["value"], s)
		edit(replacement.text("key"), func(column *Output) { column.From = from })
	}
	for _, rename := range star.children("rename_list") {
		edit(rename.child("key").text("column"), func(column *Output) { column.Name = rename.text("value") })
	}
	if star["qualified_exclude_list"] != nil {
		b.giveUp("a qualified name in EXCLUDE")
	}
	return relation{columns: slices.DeleteFunc(columns, func(c Output) bool { return c.From == nil }), rest: expanded.rest}
}
