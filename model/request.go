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
}

// Key is equal for equal requests, which a sweep probes once. It holds
// secrets: never show or store it.
func (r Request) Key() string { return fmt.Sprintf("%s %d %s", r.Source.Key(), r.Reading, r.Declared) }

// An Observation is what one probe saw: a schema, or a fault.
type Observation struct {
	Schema     Schema
	PrimaryKey []string // as declared, if the source has one
	TableKind  TableKind
	Fault      *Fault
	At         time.Time
}
