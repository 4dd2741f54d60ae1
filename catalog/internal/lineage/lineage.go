// Package lineage works out which columns of which tables a SELECT reads, and
// where each of its own columns comes from. It binds the names in a syntax tree
// that DuckDB's json_serialize_sql made, and errs towards "it may read that".
package lineage

import (
	"encoding/json"
	"errors"
	"maps"
	"strings"
)

// A Column is a column of a table, in lower case.
type Column struct{ Table, Name string }

// A Set holds columns.
type Set map[Column]bool

func union(sets ...Set) Set {
	all := Set{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return all
}

// Meets reports whether the two sets share a column.
func (s Set) Meets(other Set) bool {
	for column := range s {
		if other[column] {
			return true
		}
	}
	return false
}

// An Output is a column of a query's result.
type Output struct {
	Name string
	From Set
}

// Unnamed is the name of an output that has none in the query.
const Unnamed = "?column?"

// A Table is what a name in a query refers to.
type Table struct {
	ID string
	// Columns is nil if they are not known.
	Columns []string
}

// A Result says what a query does with its tables.
type Result struct {
	Outputs []Output
	// Rest is not nil if there may be more outputs, and holds what they may come from.
	Rest Set
	// Tables has the ID of each table that is read.
	Tables map[string]bool
	// Named holds the columns that the query needs by name, and not only through a *.
	Named Set
	// Rows holds the columns that decide which rows there are, as in a filter or a join.
	Rows Set
	// Faults has a message for each place that does not bind. Some are harmless, such as the day in
	// dateadd(day, 1, x), so only those count that a change of the tables adds.
	Faults map[Fault]bool
	// Unsure names a construct that was not understood. If it is set, the rest proves nothing.
	Unsure string
}

// A Fault is a place where a query does not bind.
type Fault struct {
	Message string
	at      float64
}

// A Query is a parsed SELECT.
type Query struct{ root node }

// A Parser gives the JSON of json_serialize_sql, with defaults and empty values skipped.
type Parser func(sql string) ([]byte, error)

// Parse reads one SELECT.
func Parse(sql string, parser Parser) (*Query, error) {
	text, err := parser(sql)
	if err != nil {
		return nil, err
	}
	var tree node
	if err := json.Unmarshal(text, &tree); err != nil {
		return nil, err
	}
	if message := tree.text("error_message"); message != "" {
		message, _, _ = strings.Cut(message, "\n")
		return nil, errors.New(message)
	}
	statements := tree.children("statements")
	if len(statements) != 1 {
		return nil, errors.New("it is not one SELECT")
	}
	return &Query{statements[0].child("node")}, nil
}

// Bind resolves the query's names. find is given a table's name in lower-case segments.
func (q *Query) Bind(find func(name []string) Table) Result {
	b := &binder{find: find, Result: Result{Tables: map[string]bool{}, Named: Set{}, Rows: Set{}, Faults: map[Fault]bool{}}}
	result := b.query(q.root, nil)
	b.Outputs, b.Rest = result.columns, result.rest
	return b.Result
}

type binder struct {
	Result
	find func(name []string) Table
}

func (b *binder) fault(at node, message string) {
	location, _ := at["query_location"].(float64)
	b.Faults[Fault{message, location}] = true
}

func (b *binder) giveUp(construct string) {
	if b.Unsure == "" {
		b.Unsure = strings.ToLower(construct)
	}
}

// A node is one object of the syntax tree.
type node map[string]any

func (n node) text(key string) string {
	text, _ := n[key].(string)
	return text
}

func (n node) child(key string) node {
	child, _ := n[key].(map[string]any)
	return child
}

func (n node) children(key string) (children []node) {
	list, _ := n[key].([]any)
	for _, item := range list {
		if child, ok := item.(map[string]any); ok {
			children = append(children, child)
		}
	}
	return children
}

func (n node) texts(key string) (texts []string) {
	list, _ := n[key].([]any)
	for _, item := range list {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}
