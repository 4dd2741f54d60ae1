package csvfile

import (
	"fmt"

	"github.com/apache/arrow-go/v18/parquet"

	"driftline/model"
	"driftline/probe/internal/embedded"
)

// A kind is the narrowest family that holds every value seen.
type kind uint8

const (
	unseen kind = iota
	boolean
	integer
	float
	date
	clock
	timestamp
	zoned
	text
)

func (k kind) join(other kind) kind {
	switch {
	case k == other || other == unseen:
		return k
	case k == unseen:
		return other
	case min(k, other) == integer && max(k, other) == float:
		return float
	}
	return text
}

// facts are what the values of a column have shown. They only ever widen.
type facts struct {
	kind         kind
	traits       traits
	whole, scale int
}

func (f *facts) has(t traits) bool { return f.traits&t == t }

func (f *facts) merge(other facts) {
	f.kind, f.traits = f.kind.join(other.kind), f.traits|other.traits
	f.whole, f.scale = max(f.whole, other.whole), max(f.scale, other.scale)
	if f.has(withDot|withComma) || f.has(nanoseconds|farOff) {
		f.kind = text
	}
}

const decimalDigits = 38

func (f *facts) isDecimal() bool {
	return f.kind == float && f.has(inexact) && !f.has(notPlain) && f.whole+f.scale <= decimalDigits
}

// rounds reports whether some of the numbers lose digits as floats, and no decimal holds them all.
func (f *facts) rounds() bool { return f.kind == float && f.has(inexact) && !f.isDecimal() }

// A form is how a column's values are spooled. Rows are read again when it changes.
type form struct {
	kind     kind
	physical parquet.Type
	inNanos  bool
}

func (f *facts) form() form {
	physical := parquet.Types.Int64
	switch {
	case f.kind == text, f.isDecimal(), f.kind == integer && f.traits&(respelled|wide) != 0:
		physical = parquet.Types.ByteArray
	case f.kind == float:
		physical = parquet.Types.Double
	case f.kind == boolean:
		physical = parquet.Types.Int32
	}
	return form{f.kind, physical, f.has(nanoseconds)}
}

// column gives the type of these facts, and the SQL that reads it from a spooled column.
func (f *facts) column(name, spooled string) embedded.Column {
	t, sql := model.Type{Kind: model.String}, spooled
	switch f.kind {
	case text:
		if f.has(rawBytes) {
			t.Kind, sql = model.Binary, "unhex("+spooled+")"
		}
	case boolean:
		t.Kind, sql = model.Boolean, "("+spooled+" <> 0)"
	case integer:
		t.Kind = model.Int64
		if f.has(wide) {
			t.Kind = model.Int128
		}
	case float:
		t.Kind = model.Float64
		if f.isDecimal() {
			t = model.Type{Kind: model.Decimal, Precision: decimalDigits, Scale: f.scale, HasScale: true}
			sql = "replace(" + spooled + ", ',', '.')"
		}
	case date:
		t.Kind, sql = model.Date, "CAST(make_timestamp("+spooled+") AS DATE)"
	case clock:
		t = model.Type{Kind: model.Time, Scale: 9, HasScale: true}
	case timestamp, zoned:
		t = model.Type{Kind: model.Timestamp, Scale: 6, HasScale: true}
		sql = "make_timestamp(" + spooled + ")"
		if f.has(nanoseconds) {
			t.Scale, sql = 9, "make_timestamp_ns("+spooled+")"
		}
		if f.kind == zoned {
			t.Zone = "UTC"
		}
	}
	if f.kind != text && f.form().physical == parquet.Types.ByteArray {
		sql = "CAST(" + sql + " AS " + embedded.StorageType(t) + ")"
	}
	column := embedded.Column{Column: model.Column{Name: name, Type: t}, SQL: sql}
	if f.kind == integer {
		column.DigitsSQL = "CAST(" + spooled + " AS VARCHAR)"
		column.LeadingZeros = f.has(leadingZeros)
	}
	if t.Kind == model.Float64 {
		column.Digits = f.whole + f.scale
	}
	return column
}

// note says what a reader of the column should know, if anything.
func (f *facts) note(name string) string {
	if f.kind == text || !f.has(dayFirst) || f.has(surelyDay) {
		return ""
	}
	return fmt.Sprintf("took the dates in column %q as day first; "+
		"for month first, drop the option try_parse_dates and give the column a datetime_format", name)
}

// Numbers finds the narrowest type that holds some numbers without loss.
type Numbers struct {
	facts   facts
	inexact int64
}

// Add takes in a number as written, and reports whether it is one that some type holds.
func (n *Numbers) Add(written []byte) bool {
	seen := parseNumber(written, Dot)
	n.facts.merge(facts{seen.kind, seen.traits, seen.whole, seen.scale})
	if seen.traits&inexact != 0 {
		n.inexact++
	}
	return seen.kind != text
}

// KeepDigits makes [Numbers.Type] a decimal in place of a float, if one holds the numbers.
func (n *Numbers) KeepDigits() { n.facts.traits |= inexact }

// Rounded counts the numbers that lose digits in their [Numbers.Type].
func (n *Numbers) Rounded() int64 {
	if !n.facts.rounds() {
		return 0
	}
	return n.inexact
}

// Type is an integer, a float, a decimal if a float would round, or else text.
func (n *Numbers) Type() model.Type { return n.facts.column("", "").Type }
