// Package csvfile reads delimited text by the row engine's rules.
//
// It is our own because those rules tell an empty field from "", fill short lines, refuse stray quotes, and
// widen a column's type to fit every row. encoding/csv cannot tell the two empty fields apart and reads on one
// core. DuckDB's reader types a column by a sample, and rounds or refuses a later value that does not fit.
package csvfile

import "io"

// A File is text that can be read from its start any number of times.
type File struct {
	Name string
	Open func() (io.ReadCloser, error)

	// like is set if the text is only some records of another file, which are decoded already.
	like *body
}

// Options say how files are laid out and how their values are read.
type Options struct {
	Dialect
	Encoding Encoding

	SkipLines       int64 // before the header, whatever quotes they hold
	SkipRows        int64 // before the header
	SkipAfterHeader int64
	NoHeader        bool
	NewColumns      []string
	Limit           int64 // of rows in all files together

	Nulls         []string
	NullsByColumn map[string]string
	EmptyIsText   bool  // in a text column, an empty field is not NULL
	SampleRows    int64 // 0 makes every column text
	Point         Point
	ParseDates    bool
	IgnoreErrors  bool // a value that does not fit the sample's type is NULL
	CutLongLines  bool
	KeepEmptyRows bool     // a record with every field, and all of them empty, is a row of NULLs
	Decimals      []string // columns that are decimals, even if floats would hold them
	Texts         []string // columns that are text, whatever they hold
	Binary        []string // columns of raw bytes, which need not be UTF-8

	// Guess lists what was left unsaid, and may be worked out from the file.
	Guess struct{ Separator, Title, Point, EOL, Padding bool }
	// HasKeys reports whether a header holds the key columns. It may be nil.
	HasKeys func(header []string) bool
}

// A Dialect says how text divides into records and fields.
type Dialect struct {
	Separator, EOL byte
	Quote          byte // 0 for none
	Comment        string
	// Escape, unless it is 0, makes the character after it part of the field.
	Escape byte
	// EscapesOnlyInQuotes has Escape stand for itself in a field that is not quoted, as Spark writes it.
	EscapesOnlyInQuotes bool
	// Padded says that a space follows each separator.
	Padded bool
}

// A Point says what divides a number's whole part from its fraction.
type Point uint8

// The decimal points.
const (
	Dot Point = 1 << iota
	Comma
)
