package model

import (
	"fmt"
	"time"
)

// A Reading names the rules by which a live schema is read. They must be those
// that made the expected schema, or an untouched source would look changed.
type Reading int

// The readings.
const (
	OwnReading  Reading = iota // the row engine's rules, which lose nothing
	XorqReading                // what xorq would see, blind spots included
	DBTReading                 // what dbt's catalog would record
)

// A Request asks for the live schema of a source.
type Request struct {
	Source  Source
	Reading Reading
	// Declared is the schema that a xorq entry imposed on a CSV file, if it did.
	Declared Schema
	// Constraints also asks for those of a table, as [Declarations].
	Constraints bool
	// AllTables asks for no columns, but for the tables of the source's database, or those InSchema.
	AllTables bool
	InSchema  string
}

// Key is equal for equal requests, which a sweep probes once. It holds
// secrets: never show or store it.
func (r Request) Key() string {
	return fmt.Sprintf("%s %d %s %t %t %q", r.Source.Key(), r.Reading, r.Declared, r.Constraints, r.AllTables, r.InSchema)
}

// An Observation is what one probe saw: a schema, or a fault.
type Observation struct {
	Schema       Schema
	PrimaryKey   []string // as declared, if the source has one
	TableKind    TableKind
	Declarations Declarations // if the request asked for them
	Fault        *Fault
	At           time.Time
}
