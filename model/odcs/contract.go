// Package odcs judges live tables against a contract in the Open Data Contract
// Standard: their columns, and what was measured for each rule on their data. It does no I/O.
package odcs

import (
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/contract"
)

// A Contract is what one file promises of the tables on one of its servers.
type Contract struct {
	Path    string
	Server  string
	Objects []Object
	// DatesHoldTimes is set before version 3.1, whose "date" stood for timestamps and times too.
	DatesHoldTimes bool
	// Problems are faults that spoil only one property or rule. Warnings fail nothing.
	Problems, Warnings []contract.Problem
}

// An Object is one table of a contract.
type Object struct {
	Name, PhysicalName string
	Line               int
	// Places lists what the object's name may mean, such as a name in two letter cases. The first that exists counts.
	Places []model.Source
	// WhyUnchecked is set if there is no place, as on a kind of server that has no driver.
	WhyUnchecked string
	Properties   []Property
	Rules        []Rule
	// Unproved lists the promises that no check covers.
	Unproved []string
}

// A Property is a column, or a part of a nested one.
type Property struct {
	Name                      string // the physical one, if it has two
	Line                      int
	LogicalType, PhysicalType string
	Required                  bool
	Dimensions                int // of a vector
	Properties                []Property
	Items, Key, Value         *Property
}

// A Path leads to a column, and from there to a part of it. Each step is a name, or one of the constants.
type Path []string

// The steps of a [Path] that are not names.
const (
	Items  = "[]"
	Keys   = "[key]"
	Values = "[value]"
)

// String spells p as in "lines[].sku".
func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		if i > 0 && step != Items && step != Keys && step != Values {
			text.WriteByte('.')
		}
		text.WriteString(step)
	}
	return text.String()
}

// Into returns the path one step further.
func (p Path) Into(step string) Path { return append(slices.Clip(p), step) }

// Find returns the position of the column with this name or, failing that, of
// the only one that differs from it just in letter case. Otherwise it is -1.
func Find(schema model.Schema, name string) int {
	if at := schema.Index(name); at >= 0 {
		return at
	}
	alike := func(column model.Column) bool { return strings.EqualFold(column.Name, name) }
	at := slices.IndexFunc(schema, alike)
	if at >= 0 && slices.ContainsFunc(schema[at+1:], alike) {
		return -1
	}
	return at
}
