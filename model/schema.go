package model

import (
	"slices"
	"strconv"
	"strings"
)

// A Column is a named, typed column of a table or field of a struct.
type Column struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
	// Native is the type as its engine's catalog prints it. A recorded column has none.
	Native string `json:"native,omitempty"`
}

// A Schema lists columns in order.
type Schema []Column

// Equal reports whether two schemas have the same names and types in the same order.
func (s Schema) Equal(other Schema) bool {
	return slices.EqualFunc(s, other, func(a, b Column) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

// Names lists the columns' names.
func (s Schema) Names() []string {
	names := make([]string, len(s))
	for i, column := range s {
		names[i] = column.Name
	}
	return names
}

// Index returns the position of the column with exactly this name, or -1.
func (s Schema) Index(name string) int {
	return slices.IndexFunc(s, func(c Column) bool { return c.Name == name })
}

// String spells s on one line, as in "id int64, region string", or "-" if it is empty.
func (s Schema) String() string {
	if len(s) == 0 {
		return "-"
	}
	columns := make([]string, len(s))
	for i, column := range s {
		columns[i] = column.Name + " " + column.Type.String()
	}
	return strings.Join(columns, ", ")
}

// WithDistinctNames returns a copy in which the repeats of a name are
// NAME_duplicated_0, NAME_duplicated_1 and so on, so that none hides another.
func (s Schema) WithDistinctNames() Schema {
	taken := make(map[string]bool, len(s))
	for _, column := range s {
		taken[column.Name] = true
	}
	distinct := slices.Clone(s)
	repeats := make(map[string]int, len(s))
	for i, column := range s {
		n, seen := repeats[column.Name]
		for ; seen && taken[distinct[i].Name]; n++ {
			distinct[i].Name = column.Name + "_duplicated_" + strconv.Itoa(n)
		}
		repeats[column.Name], taken[distinct[i].Name] = n, true
	}
	return distinct
}
