// Package impact follows a change of a table's columns through a dbt project. It leaves a
// model out only where the model's SQL proves that it is not affected.
package impact

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"driftline/catalog/internal/lineage"
	"driftline/model"
	"driftline/model/dbt"
)

// A Graph knows what each model of a project reads. It parses a model when a change first reaches it.
type Graph struct {
	manifest *dbt.Manifest
	recorded func(*dbt.Node) []string
	parser   lineage.Parser
	// Edited holds the models whose files have changed since the manifest was written.
	Edited []*dbt.Node

	// tables is by "schema.name". A seed and a source may be one table.
	tables map[string][]*dbt.Node
	// namers has, by table, the nodes whose SQL spells its name, with or without ref().
	namers map[string][]*dbt.Node
	// had has the columns of each changed table before its change, which its SQL may no longer give.
	had     map[string][]string
	queries map[*dbt.Node]*query
}

// A query is a node's SQL, bound to the columns that its tables had.
type query struct {
	*lineage.Query
	lineage.Result
	// unknown says why the SQL proves nothing, if it does not.
	unknown error
}

// New returns the graph of a manifest. recorded gives the columns that a table had, or nil.
func New(manifest *dbt.Manifest, recorded func(*dbt.Node) []string, parser lineage.Parser) *Graph {
	return &Graph{manifest: manifest, recorded: recorded, parser: parser, queries: map[*dbt.Node]*query{}}
}

// tableOf identifies a node's table.
func tableOf(n *dbt.Node) string {
	if !n.HasTable() || n.ExternalLocation != "" {
		return n.ID
	}
	return unquoted(n.Database + "." + n.Schema + "." + n.Identifier)
}

var quotes = strings.NewReplacer(`"`, "", "`", "")

func unquoted(text string) string { return strings.ToLower(quotes.Replace(text)) }

func lastTwo(name []string) string { return strings.Join(name[max(0, len(name)-2):], ".") }

func (g *Graph) index() {
	if g.tables != nil {
		return
	}
	g.tables, g.namers = map[string][]*dbt.Node{}, map[string][]*dbt.Node{}
	byBareName := map[string][]*dbt.Node{}
	for _, n := range g.manifest.Nodes {
		name := unquoted(n.Schema + "." + n.Identifier)
		if n.ExternalLocation != "" {
			name = strings.Trim(unquoted(n.RelationName), "'")
		}
		if n.HasTable() {
			g.tables[name] = append(g.tables[name], n)
			byBareName[unquoted(n.Identifier)] = append(byBareName[unquoted(n.Identifier)], n)
		}
	}
	for _, n := range g.manifest.Nodes {
		named := g.tablesIn(n.SQL + " " + n.Template + " " + n.Settings)
		for _, name := range bareTables(cmp.Or(n.SQL, n.Template) + " " + n.Settings) {
			named = append(named, byBareName[name]...)
		}
		for _, table := range named {
			id := tableOf(table)
			if namers := g.namers[id]; table != n && (namers == nil || namers[len(namers)-1] != n) {
				g.namers[id] = append(namers, n)
			}
		}
	}
}

// tablesIn returns the tables that a text names with their schemas.
func (g *Graph) tablesIn(text string) (tables []*dbt.Node) {
	isBreak := func(r rune) bool { return r != '.' && r != '-' && !isNamePart(r) }
	for word := range strings.FieldsFuncSeq(unquoted(text), isBreak) {
		if strings.Contains(word, ".") {
			tables = append(tables, g.find(strings.Split(word, "."))...)
		}
	}
	return tables
}

func isNamePart(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

// mentions reports whether text has a name, in lower case, as a whole word.
func mentions(text, name string) bool {
	text = strings.ToLower(text)
	if strings.ContainsFunc(name, func(r rune) bool { return !isNamePart(r) }) {
		return strings.Contains(text, name)
	}
	return slices.Contains(strings.FieldsFunc(text, func(r rune) bool { return !isNamePart(r) }), name)
}

// find returns the nodes of the table that a query names.
func (g *Graph) find(name []string) []*dbt.Node {
	nodes := g.tables[lastTwo(name)]
	if len(name) < 3 {
		return nodes
	}
	return slices.DeleteFunc(slices.Clone(nodes), func(n *dbt.Node) bool {
		return n.Database != "" && unquoted(n.Database) != name[len(name)-3]
	})
}

// twins returns the nodes that are one table with n, itself included.
func (g *Graph) twins(n *dbt.Node) []*dbt.Node {
	twins := []*dbt.Node{n}
	for _, other := range g.tables[unquoted(n.Schema+"."+n.Identifier)] {
		if other != n && tableOf(other) == tableOf(n) {
			twins = append(twins, other)
		}
	}
	return twins
}

// readers returns all that depends on n's table, by ref() or by spelling its name.
func (g *Graph) readers(n *dbt.Node) (readers []*dbt.Node) {
	for _, twin := range g.twins(n) {
		readers = append(readers, twin.Children...)
	}
	for _, namer := range g.namers[tableOf(n)] {
		// A model holds the SQL of its ephemeral parents, and is reached through them.
		if !slices.Contains(readers, namer) && !inlines(namer, n) {
			readers = append(readers, namer)
		}
	}
	return readers
}

func inlines(n, table *dbt.Node) bool {
	return slices.ContainsFunc(n.Parents, func(parent *dbt.Node) bool {
		return isEphemeral(parent) && (slices.Contains(parent.Parents, table) || inlines(parent, table))
	})
}

func isEphemeral(n *dbt.Node) bool { return n.Kind == dbt.Model && !n.HasTable() }

// keepsOldRows reports whether a build adds to n's table, whose columns then need not be those of its query.
func keepsOldRows(n *dbt.Node) bool { return n.Kind == dbt.Snapshot || n.Materialized == "incremental" }

func (g *Graph) query(n *dbt.Node) *query {
	if g.queries[n] != nil {
		return g.queries[n]
	}
	g.queries[n] = &query{unknown: errors.New("it reads itself")} // until it is bound
	q := &query{}
	q.Query, q.unknown = g.parse(n)
	if q.unknown == nil {
		q.Result = g.bind(q, nil)
	}
	if q.Unsure != "" {
		q.unknown = fmt.Errorf("its SQL has %s, which is not followed", q.Unsure)
	}
	g.queries[n] = q
	return q
}

func (g *Graph) parse(n *dbt.Node) (*lineage.Query, error) {
	switch {
	case n.Fault != "":
		return nil, errors.New("its part of the manifest could not be read")
	case slices.Contains(g.Edited, n):
		return nil, errors.New("it was edited after the manifest was written")
	case strings.HasSuffix(n.File, ".py"):
		return nil, errors.New("it is written in Python")
	case n.SQL == "":
		return nil, errors.New("the manifest lacks its compiled SQL, which `dbt compile` adds")
	}
	parsed, err := lineage.Parse(lineage.AsDuckDB(model.Engine(g.manifest.Adapter), n.SQL), g.parser)
	if err != nil { // whose message may quote a literal, and so a secret
		return nil, errors.New("its SQL could not be parsed")
	}
	return parsed, nil
}

// bind resolves a query's names. changed has the tables whose columns are no longer what they were.
func (g *Graph) bind(q *query, changed map[string][]string) lineage.Result {
	return q.Bind(func(name []string) lineage.Table {
		nodes := g.find(name)
		if len(nodes) == 0 {
			return lineage.Table{ID: strings.Join(name, ".")}
		}
		table := lineage.Table{ID: tableOf(nodes[0]), Columns: changed[tableOf(nodes[0])]}
		for _, n := range nodes {
			if table.Columns == nil {
				table.Columns = g.columns(n)
			}
		}
		return table
	})
}

// columns returns those that n had, or nil if they are not known.
func (g *Graph) columns(n *dbt.Node) []string {
	if had := g.had[tableOf(n)]; had != nil {
		return had
	}
	recorded := g.recorded(n)
	if n.Kind == dbt.Source || n.Kind == dbt.Seed {
		return recorded
	}
	q := g.query(n)
	if q.unknown != nil {
		return recorded
	}
	names := namesOf(q.Outputs)
	if q.Rest == nil && !keepsOldRows(n) && !slices.Contains(names, lineage.Unnamed) {
		return names
	}
	if recorded == nil {
		return nil
	}
	return slices.Concat(recorded, without(names, append(slices.Clip(recorded), lineage.Unnamed)))
}

func namesOf(outputs []lineage.Output) []string {
	names := make([]string, len(outputs))
	for i, output := range outputs {
		names[i] = output.Name
	}
	return names
}

// without returns the names that others lacks in any letter case. It is never nil.
func without(names, others []string) []string {
	taken := make(map[string]bool, len(others))
	for _, other := range others {
		taken[strings.ToLower(other)] = true
	}
	return slices.DeleteFunc(append([]string{}, names...), func(name string) bool { return taken[strings.ToLower(name)] })
}

// adapts reports whether n's Jinja looks at the warehouse, and so may compile to other SQL once a table has changed.
func (g *Graph) adapts(n *dbt.Node) bool {
	seen := map[string]bool{}
	var looks func(id string) bool
	looks = func(id string) bool {
		if seen[id] {
			return false
		}
		seen[id] = true
		macro := g.manifest.Macros[id]
		return macro.ListsColumns || slices.ContainsFunc(macro.Calls, looks)
	}
	isOwn := func(id string) bool { return !strings.HasPrefix(id, "macro.dbt.") && looks(id) }
	return strings.Contains(n.Template, "get_columns_in_relation") || slices.ContainsFunc(n.Definition.Macros, isOwn)
}
