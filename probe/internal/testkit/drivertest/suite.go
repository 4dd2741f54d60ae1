// Package drivertest is the suite that every driver passes, and the helpers of their own tests.
package drivertest

import (
	"cmp"
	"testing"

	"driftline/model"
	"driftline/probe/internal/driver"
)

// A Backend tells the suite how to put tables where a driver can read them.
type Backend struct {
	Open driver.Opener
	// Create stores a new table and returns its source. Every source has the
	// same connection. [Table.SQL] does most of it for a database.
	Create func(t *testing.T, table Table) model.Source

	// The rest is optional.

	// Dir is a folder that holds the tables, in which reading must change nothing.
	Dir string
	// Holds reports whether the back end allows a table or column of this name.
	Holds func(name string) bool
	// Quote spells a table's name in SQL, for a back end that takes queries.
	Quote func(name model.TableName) string
	// At returns the connection as it would be if the server were at a host:port,
	// with [Secret] for its password or token.
	At func(address string) model.Connection
	// ManyRows is the size of the table that must span several pages; 20,000 if zero.
	ManyRows int
}

// Secret is a password that no error may show.
const Secret = `hunter2/p@ss 'word"`

// Run tests a driver.
func Run(t *testing.T, backend Backend) {
	s := &suite{Backend: backend}
	s.ManyRows = cmp.Or(s.ManyRows, 20_000)
	for _, table := range append([]Table{plainTable(), emptyTable(), longTable(s.ManyRows)},
		hostileTables(s.Holds)...) {
		s.tables = append(s.tables, stored{table, s.Create(t, table)})
	}
	if s.Dir != "" {
		Unchanged(t, s.Dir)
	}
	t.Run("schemas", s.schemas)
	t.Run("missing table", s.missing)
	t.Run("listing", s.listing)
	t.Run("rows", s.rows)
	t.Run("both sides", s.bothSides)
	t.Run("schema only", s.schemaOnly)
	t.Run("peek", s.peek)
	t.Run("cancel", s.cancel)
	if s.plain().source.Connection.Server() == "" {
		t.Run("confinement", s.confinement)
		t.Run("guarded from outputs", s.guarded)
	}
	if s.Quote != nil {
		t.Run("query", s.query)
		t.Run("writing query", s.writingQuery)
	}
	if s.At != nil {
		t.Run("refusing server", s.refusingServer)
		t.Run("silent server", s.silentServer)
	}
}

type stored struct {
	Table
	source model.Source
}

type suite struct {
	Backend
	tables []stored
}

func (s *suite) plain() stored { return s.tables[0] }
func (s *suite) long() stored  { return s.tables[2] }
