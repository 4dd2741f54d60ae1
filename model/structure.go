package model

import (
	"cmp"
	"slices"
	"strings"
)

// A Structure is all that a source declares of one table: its columns, and the constraints on them.
type Structure struct {
	Engine Engine `json:"engine"`
	// Table is the name as the catalog spells it. A file or a query has none, and no Kind.
	Table TableName `json:"table,omitempty"`
	Kind  TableKind `json:"kind,omitempty"`
	// Schema has the declared types. It is empty if the source declares none, as a CSV file does not.
	Schema      Schema       `json:"columns,omitempty"`
	Constraints []Constraint `json:"constraints,omitempty"`
	// Unread says why nothing is known of a kind of constraint, as in "a view declares none".
	Unread map[ConstraintKind]string `json:"unread,omitempty"`
	// HidesRows is whether row-level security may keep some rows from this user, and
	// HidesTables whether the catalog may keep other tables from them.
	HidesRows   bool `json:"hides_rows,omitempty"`
	HidesTables bool `json:"hides_tables,omitempty"`
	// Charsets has the character set of each text column, where the engine gives each its own.
	Charsets map[string]string `json:"charsets,omitempty"`
	// IsInherited is whether the table's rows include those of Postgres tables that inherit from it.
	IsInherited bool `json:"is_inherited,omitempty"`
}

// A ConstraintKind is a sort of thing that a table declares besides its columns.
type ConstraintKind string

// The kinds of constraint.
const (
	PrimaryKey ConstraintKind = "primary key"
	UniqueKey  ConstraintKind = "unique key" // a constraint or an index
	ForeignKey ConstraintKind = "foreign key"
	Check      ConstraintKind = "check"
	Default    ConstraintKind = "default"
	Generated  ConstraintKind = "generated column"
	Sequence   ConstraintKind = "sequence" // also an identity or auto-increment column
	Index      ConstraintKind = "index"
	Trigger    ConstraintKind = "trigger"
)

// ConstraintKinds lists every kind, in the order in which they are shown.
func ConstraintKinds() []ConstraintKind {
	return []ConstraintKind{PrimaryKey, UniqueKey, ForeignKey, Check, Default, Generated, Sequence, Index, Trigger}
}

// A Constraint is a key, check, default, sequence, index or trigger that is in force.
// Fields that its Kind does not use are zero.
type Constraint struct {
	Kind ConstraintKind `json:"kind"`
	Name string         `json:"name,omitempty"`
	// Columns are those that it covers, or that its expression mentions.
	Columns []string `json:"columns,omitempty"`
	// Expression is the SQL of a check, a default or a generated column, or the keys of an index on expressions.
	Expression string `json:"expression,omitempty"`
	// Where is the condition of a partial index.
	Where string `json:"where,omitempty"`
	// Deferrable is whether a transaction may put off the check of a key until it commits.
	Deferrable bool `json:"deferrable,omitempty"`
	// NullsNotDistinct is whether a unique key also refuses a second NULL.
	NullsNotDistinct bool `json:"nulls_not_distinct,omitempty"`

	References *Reference `json:"references,omitempty"`
	Counter    *Counter   `json:"counter,omitempty"`

	// Timing is "before", "after" or "instead of", and Events are among "insert", "update" and "delete".
	// MySQL's ON UPDATE CURRENT_TIMESTAMP is a trigger with no name, on its column.
	Timing string   `json:"timing,omitempty"`
	Events []string `json:"events,omitempty"`
}

// A Reference is what a foreign key refers to.
type Reference struct {
	Table   TableName `json:"table"`
	Columns []string  `json:"columns"`
	// OnDelete and OnUpdate are actions such as "cascade" and "no action", or empty if the catalog hides them.
	OnDelete string `json:"on_delete,omitempty"`
	OnUpdate string `json:"on_update,omitempty"`
}

// A Counter is the state of the sequence that numbers a column.
type Counter struct {
	// Always is whether the column refuses other values, as GENERATED ALWAYS AS IDENTITY does.
	Always bool `json:"always,omitempty"`
	// Implicit marks SQLite's INTEGER PRIMARY KEY, which numbers rows without being asked to.
	Implicit bool `json:"implicit,omitempty"`
	// Checked is whether it is known if the next value is free. Where rows
	// have already got that far, Next is that value.
	Checked bool   `json:"checked,omitempty"`
	Next    string `json:"next,omitempty"`
}

// IsBehind reports whether the sequence has yet to give a value that a row already holds.
func (c *Counter) IsBehind() bool { return c != nil && c.Next != "" }

// Of lists the constraints of one kind.
func (s Structure) Of(kind ConstraintKind) []Constraint {
	var found []Constraint
	for _, constraint := range s.Constraints {
		if constraint.Kind == kind {
			found = append(found, constraint)
		}
	}
	return found
}

// PrimaryKey lists the columns of the primary key, if there is one.
func (s Structure) PrimaryKey() []string {
	if keys := s.Of(PrimaryKey); len(keys) > 0 {
		return keys[0].Columns
	}
	return nil
}

// UniqueKeys lists the other keys that cover whole columns of every row. Those that
// cannot hold NULL come first, and among them the shortest.
func (s Structure) UniqueKeys() [][]string {
	var keys [][]string
	for _, key := range s.Of(UniqueKey) {
		if key.Where == "" && key.Expression == "" {
			keys = append(keys, key.Columns)
		}
	}
	nullable := func(key []string) int {
		for _, name := range key {
			if i := s.Schema.Index(name); i < 0 || !s.Schema[i].Type.NotNull {
				return 1
			}
		}
		return 0
	}
	slices.SortStableFunc(keys, func(a, b []string) int { return cmp.Or(nullable(a)-nullable(b), len(a)-len(b)) })
	return keys
}

// String spells c on one line, much as SQL would, as in "foreign key (film_id) references film (film_id)".
// It leaves out what differs between two copies of a table: a key's name, and the state of a sequence.
func (c Constraint) String() string {
	columns := "(" + joinNames(c.Columns) + ")"
	switch c.Kind {
	case ForeignKey:
		table := c.References.Table
		return "foreign key " + columns + " references " + table[max(0, len(table)-1):].String() +
			" (" + joinNames(c.References.Columns) + ")"
	case Check:
		return "check " + c.Expression
	case Default:
		return "default " + columns + " " + c.Expression
	case Generated:
		return strings.TrimSuffix("generated "+columns+" as "+c.Expression, " as ")
	case Trigger:
		subject := cmp.Or(c.Name, columns)
		return "trigger " + subject + " " + c.Timing + " " + strings.Join(c.Events, " or ")
	}
	text := string(c.Kind) + " " + columns
	if c.Expression != "" {
		text = string(c.Kind) + " (" + c.Expression + ")"
	}
	if c.Where != "" {
		text += " where " + c.Where
	}
	return text
}

// joinNames quotes the names that would otherwise read as two.
func joinNames(names []string) string {
	spelled := slices.Clone(names)
	for i, name := range names {
		if strings.ContainsAny(name, `,()"`) {
			spelled[i] = `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
		}
	}
	return strings.Join(spelled, ", ")
}
