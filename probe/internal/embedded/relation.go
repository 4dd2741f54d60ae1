package embedded

import (
	"context"

	"driftline/model"
)

// A Relation is one side of a comparison as the engine sees it.
type Relation struct {
	// From is SQL that may follow FROM any number of times.
	From    string
	Columns []Column
	// Rows is the number of rows, or -1 if only a scan can tell.
	Rows int64
	// Unique has the SQL of any columns that are known to hold no NULL and no value twice.
	Unique []string
	// Untyped marks a CSV or JSON side with no rows, which takes the other
	// side's types, and its columns too if it has none.
	Untyped bool
	// Notes tell the user what the reader took for granted, such as a separator.
	Notes []string
	// Losses count what the reader changed or left out. A comparison warns of each.
	Losses Losses
	// EmptyRows counts the lines of a CSV side that were skipped, though they may have stood for rows of NULLs.
	EmptyRows int64
	// Stored is set on files that may have a twin. Until it gives the whole, From may hold only their first rows.
	Stored Stored
	// Reread is set on a CSV, JSON or DuckDB side. It reads the side again, with other types for some columns.
	Reread func(context.Context, Retyping) (Relation, error)
}

// A Retyping names the columns that [Relation.Reread] reads otherwise.
type Retyping struct {
	// Decimals have decimals where they would have floats. Texts are as they were written, or would be exported.
	Decimals, Texts []string
}

// A Typing says where a column's type comes from.
type Typing int

// The typings.
const (
	// Declared is the type that a table or a typed file declares.
	Declared Typing = iota
	// ByValues is a type that holds values which each have their own, as in JSON.
	ByValues
	// BySpelling is what the text of a CSV column looks like.
	BySpelling
)

// A Column is a column of a relation, with its settled type.
type Column struct {
	model.Column
	// SQL reads the column from the relation, as [StorageType] of its type.
	// It never uses the column's own name, which DuckDB would fold.
	SQL    string
	Typing Typing
	// DigitsSQL is set on a CSV integer column, and reads its text as written.
	DigitsSQL string
	// LeadingZeros is whether that text holds a value such as 007.
	LeadingZeros bool
	// Digits is set on a CSV column of floats: none was written with more digits than this.
	Digits int
	// Mixed marks a column of SQLite that holds several classes. It is text
	// that keeps them apart, as in 1, '1' and x'31'.
	Mixed bool
}

// Schema lists the relation's columns.
func (r Relation) Schema() model.Schema {
	schema := make(model.Schema, len(r.Columns))
	for i, column := range r.Columns {
		schema[i] = column.Column
	}
	return schema
}
