package model

import (
	"fmt"
	"regexp"
	"strings"
)

// A TableName is a table's name in segments, outermost first: catalog, schema,
// table. Leading segments may be left to the connection's defaults.
type TableName []string

var tableSegment = regexp.MustCompile(`^(?:"((?:[^"]|"")+)"|([^".]+))(\.|$)`)

// ParseTableName splits a dotted name. A segment may be double-quoted as in
// SQL, as in public."stock.v2". Letter case is always kept.
func ParseTableName(text string) (TableName, error) {
	var name TableName
	for rest, more := text, true; more; {
		m := tableSegment.FindStringSubmatch(rest)
		if m == nil || len(name) == 3 {
			return nil,
				fmt.Errorf(`a table's name is one to three segments joined by dots; `+
					`put a segment that holds a dot in double quotes, as in public.%q`, "stock.v2")
		}
		name = append(name, strings.ReplaceAll(m[1], `""`, `"`)+m[2])
		rest, more = rest[len(m[0]):], m[3] != ""
	}
	return name, nil
}

// String spells n so that [ParseTableName] reads it back.
func (n TableName) String() string {
	segments := make([]string, len(n))
	for i, segment := range n {
		if strings.ContainsAny(segment, `."*#`) {
			segment = `"` + strings.ReplaceAll(segment, `"`, `""`) + `"`
		}
		segments[i] = segment
	}
	return strings.Join(segments, ".")
}

// Parts returns the three segments, with "" for those left out.
func (n TableName) Parts() (catalog, schema, table string) {
	var parts [3]string
	copy(parts[max(0, 3-len(n)):], n)
	return parts[0], parts[1], parts[2]
}

// A TableKind says what a relation in a database is.
type TableKind string

// The kinds of relation.
const (
	BaseTable        TableKind = "table"
	View             TableKind = "view"
	MaterializedView TableKind = "materialized view"
	Partition        TableKind = "partition"
)

// A Table is what a database's catalog says of one relation.
type Table struct {
	// Name has the schema and the table. SQLite's has only the table.
	Name TableName
	// InDefaultSchema is whether the last segment alone finds the table.
	InDefaultSchema bool
	Kind            TableKind
	Comment         string
	PrimaryKey      []string
	Schema          Schema
	// Auxiliary is set on a search index, and on a table in which the database stores one. Neither has rows of its own.
	Auxiliary bool
	// Fault says why the columns could not be read, as for a broken view.
	Fault *Fault
}

// IsUnder reports whether "#schema.*" takes t, or "#*" if schema is empty. A partition is left to its parent.
func (t Table) IsUnder(schema string) bool {
	_, own, _ := t.Name.Parts()
	return t.Kind != Partition && (schema == "" || schema == own)
}
