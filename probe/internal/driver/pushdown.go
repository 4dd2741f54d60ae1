package driver

import (
	"context"

	"driftline/model"
	"driftline/probe/internal/rows/rowsql"
)

// A Pushdown is a Conn to a server that can compare two of its own tables. A
// statement for rows reaches it as the query of a source to Attach. Any statement
// is cancelled on the server when the context ends.
type Pushdown interface {
	RowSource
	// Dialect says how the server spells SQL, and what it can do exactly.
	Dialect(ctx context.Context) (*rowsql.Server, error)
	// Table describes a table, and reads none of its rows.
	Table(ctx context.Context, source model.Source) (ServerTable, error)
	// Counts runs a statement that gives one row of n integers.
	Counts(ctx context.Context, statement string, n int) ([]int64, error)
}

// A ServerTable is one side of a comparison that runs on a server.
type ServerTable struct {
	// Table reads each column so that "=" and GROUP BY mean what they do locally.
	// So text has a binary collation and keeps its padding, and a type that a plan
	// takes for text, such as a UUID, is the text that Attach would give.
	rowsql.Table
	Schema model.Schema
	// UniqueBy is a primary key that the server enforces, which spares a check.
	UniqueBy []string
}
