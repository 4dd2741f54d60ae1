// Package contract compares the columns that a SQLLoad project declares with
// the live tables: portable types, findings and proposals. It does no I/O.
package contract

import (
	"fmt"
	"slices"
)

// Options choose what a comparison covers. The zero value compares every table.
type Options struct {
	// Select and Exclude hold source names, resource names, relations and table keys.
	Select, Exclude []string
	// From names a target that stands in for every source's own.
	From string
	// AllFiles checks every file of a files target, not only the newest load.
	AllFiles bool
	// Propose adds the declarations that would adopt each live table.
	Propose bool
	// Overwrite lets proposals retype and remove declared columns.
	Overwrite bool
}

// A Report is the outcome of comparing one project with its live tables.
type Report struct {
	From   string  `json:"from,omitempty"` // as in [Options]
	Tables []Table `json:"tables,omitempty"`
	// Problems fail the run without counting as differences.
	Problems []Problem `json:"problems,omitempty"`
	// Warnings are the project's. They fail nothing.
	Warnings []Problem `json:"warnings,omitempty"`
	// Written lists the files that proposals were written to.
	Written []string `json:"written,omitempty"`
}

// A Problem is something wrong with a project, or with listing one of its sources.
type Problem struct {
	Message string `json:"message"`
	// File and Line are set if one line of the project is at fault.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

func problemf(format string, args ...any) Problem {
	return Problem{Message: fmt.Sprintf(format, args...)}
}

// Differences counts the findings.
func (r Report) Differences() int {
	n := 0
	for _, table := range r.Tables {
		n += len(table.Findings)
	}
	return n
}

// ExitCode is 1 if there is a finding or a problem, and otherwise 0.
func (r Report) ExitCode() int {
	if r.Differences() > 0 || len(r.Problems) > 0 {
		return 1
	}
	return 0
}

// A Table is one table of a project, compared with its live relation.
type Table struct {
	Resource string `json:"resource"` // its name in the warehouse, as in "app__orders"
	Relation string `json:"relation"` // with its schema, or its folder on a files target
	Source   string `json:"source,omitempty"`
	Key      string `json:"key"` // its name in its source, as in "public.orders"
	Enforced bool   `json:"enforced,omitempty"`
	// File and Line are those of its entry, or of its source if it has none.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`

	// Rows has the live columns in order, less the loader's own, and then the
	// columns that are only declared.
	Rows     []Row     `json:"rows,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
	Proposal *Proposal `json:"proposal,omitempty"` // nil if there is nothing to adopt
	// Freshness says how old a source's newest row is, if that was read.
	Freshness string `json:"freshness,omitempty"`
	// Rules are those that a data contract sets on the table's data.
	Rules []Rule `json:"rules,omitempty"`
	// Unproved lists what a data contract promises of the table, and no check covers.
	Unproved []string `json:"unproved,omitempty"`
}

// Read reports whether the live columns are known. If not, the findings
// say why, and a row without a live side proves nothing.
func (t Table) Read() bool {
	return len(t.Findings) == 0 ||
		!slices.Contains([]Kind{RelationMissing, InspectionUnavailable, NotChecked}, t.Findings[0].Kind)
}

// A Row is one column, declared and live side by side. The side that lacks it is empty.
type Row struct {
	DeclaredName string `json:"declared_name,omitempty"`
	DeclaredType string `json:"declared_type,omitempty"` // portable
	Line         int    `json:"line,omitempty"`          // of the declaration

	LiveName string `json:"live_name,omitempty"`
	LiveType string `json:"live_type,omitempty"` // portable
	Native   string `json:"native,omitempty"`    // as the warehouse spells it

	// Finding is TypeMismatch, MissingDeclaration, MissingPhysicalColumn or empty.
	Finding Kind `json:"finding,omitempty"`
}

// StoredAlike reports whether the two types agree only because the warehouse
// stores them the same way.
func (r Row) StoredAlike() bool {
	return r.Finding == "" && r.DeclaredType != "" && r.LiveType != "" && r.DeclaredType != r.LiveType
}

// A Kind is a sort of finding.
type Kind string

// The kinds of finding. Either of the first two stands in place of all others.
const (
	RelationMissing       Kind = "relation_missing"
	InspectionUnavailable Kind = "inspection_unavailable"
	TypeMismatch          Kind = "type_mismatch"
	MissingDeclaration    Kind = "missing_declaration"
	MissingPhysicalColumn Kind = "missing_physical_column"
	FilesTypeMismatch     Kind = "files_type_mismatch"
	FilesMissingColumn    Kind = "files_missing_column"
	FilesExtraColumn      Kind = "files_extra_column"
	Stale                 Kind = "stale" // a source's newest row is older than it may be
	FreshnessUnavailable  Kind = "freshness_unavailable"
)

// A Finding is one difference. Fields that its kind does not use are empty.
type Finding struct {
	Kind         Kind     `json:"kind"`
	Message      string   `json:"message"`
	Column       string   `json:"column,omitempty"`
	DeclaredType string   `json:"declared_type,omitempty"`
	PhysicalType string   `json:"physical_type,omitempty"`
	Files        []string `json:"files,omitempty"` // every file behind it, below the table's folder
	// Settled is set if writing the table's proposal would end the finding.
	Settled bool `json:"settled,omitempty"`
	// Line is that of the property or rule in a data contract.
	Line int `json:"line,omitempty"`
}

// A Proposal is the change of declarations that adopts a live table.
type Proposal struct {
	// Location is the entry's header, as in [sources.app.tables."public.orders"], or a Python file.
	Location string    `json:"location"`
	Columns  []Adopted `json:"columns,omitempty"` // in live order
	Removed  []string  `json:"removed,omitempty"`
	// Paste is the whole columns={...} argument of a Python table, which is never written.
	Paste string `json:"paste,omitempty"`
	// Description is the source table's comment, with which a new entry starts.
	Description string `json:"description,omitempty"`
}

// An Adopted column takes its live type.
type Adopted struct {
	Column       string `json:"column"`
	DeclaredType string `json:"declared_type,omitempty"` // set if the column is retyped
	PhysicalType string `json:"physical_type"`
}
