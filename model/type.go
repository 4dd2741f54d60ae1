// Package model holds driftline's values: types, schemas, sources, entries and
// verdicts, and the pure functions that judge them. It does no I/O.
package model

import (
	"strconv"
	"strings"
)

// A Kind is a family of types. Its value is the word that spells it.
// Spatial kinds, such as "point:geometry", have no constant.
type Kind string

// The kinds that drivers report.
const (
	Null       Kind = "null"
	Boolean    Kind = "boolean"
	Int8       Kind = "int8"
	Int16      Kind = "int16"
	Int32      Kind = "int32"
	Int64      Kind = "int64"
	Int128     Kind = "int128"
	Uint8      Kind = "uint8"
	Uint16     Kind = "uint16"
	Uint32     Kind = "uint32"
	Uint64     Kind = "uint64"
	Float16    Kind = "float16"
	Float32    Kind = "float32"
	Float64    Kind = "float64"
	Decimal    Kind = "decimal"
	String     Kind = "string"
	Binary     Kind = "binary"
	BinaryView Kind = "binaryview" // only in xorq's reading of Parquet
	Date       Kind = "date"
	Time       Kind = "time"
	Timestamp  Kind = "timestamp"
	Interval   Kind = "interval"
	UUID       Kind = "uuid"
	INET       Kind = "inet"
	MACAddr    Kind = "macaddr"
	JSON       Kind = "json"
	JSONB      Kind = "jsonb"
	Array      Kind = "array"
	Map        Kind = "map"
	Struct     Kind = "struct"
	Unknown    Kind = "unknown"
)

// IsInteger reports whether k is a signed or unsigned integer of any width.
func (k Kind) IsInteger() bool {
	switch k {
	case Int8, Int16, Int32, Int64, Int128, Uint8, Uint16, Uint32, Uint64:
		return true
	}
	return false
}

// IsFloat reports whether k is a binary floating-point number.
func (k Kind) IsFloat() bool { return k == Float16 || k == Float32 || k == Float64 }

// IsNumeric reports whether k is an integer, a float or a decimal.
func (k Kind) IsNumeric() bool { return k.IsInteger() || k.IsFloat() || k == Decimal }

// A Type describes the values of a column. Fields that its Kind does not use are zero.
type Type struct {
	Kind    Kind
	NotNull bool

	Precision int  // a decimal's digits; 0 if not declared
	Scale     int  // digits after the point, for a decimal, time or timestamp
	HasScale  bool // whether Scale was declared
	Length    int  // the limit of a string or binary, or the size of a fixed array; 0 if none

	Zone string // of a time or timestamp; empty if naive
	Unit string // of an interval: "s", "ms", "us" or "ns" for a duration, else the engine's word

	// Name is the engine's own word where the kind alone would hide a change:
	// an unknown type, an enum, a padded "char". Times, timestamps, intervals
	// and containers have none.
	Name string

	Key    *Type  // of a map
	Elem   *Type  // of an array, or a map's value
	Fields Schema // of a struct
}

// Equal reports whether two types are the same in every part.
func (t Type) Equal(other Type) bool {
	return t.Kind == other.Kind && t.NotNull == other.NotNull &&
		t.Precision == other.Precision && t.Scale == other.Scale && t.HasScale == other.HasScale &&
		t.Length == other.Length && t.Zone == other.Zone && t.Unit == other.Unit && t.Name == other.Name &&
		equalParts(t.Key, other.Key) && equalParts(t.Elem, other.Elem) && t.Fields.Equal(other.Fields)
}

func equalParts(a, b *Type) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Equal(*b)
}

// String spells t as xorq does, adding what xorq drops, as in "!string(50)".
func (t Type) String() string { return t.spell(func(name string) string { return name }) }

// MarshalText spells t so that [ParseType] reads it back. It differs from
// String only in quoting struct fields whose names hold punctuation.
func (t Type) MarshalText() ([]byte, error) { return []byte(t.spell(quoteFieldName)), nil }

// UnmarshalText reads what MarshalText wrote, which for the zero Type is nothing.
func (t *Type) UnmarshalText(text []byte) (err error) {
	*t = (Type{})
	if len(text) > 0 {
		*t, err = ParseType(string(text))
	}
	return err
}

func (t Type) spell(fieldName func(string) string) string {
	var args, parts []string
	for _, word := range []string{t.Zone, t.Unit} {
		if word != "" {
			args = append(args, quoteWord(word))
		}
	}
	for _, size := range []int{t.Length, t.Precision} {
		if size > 0 {
			args = append(args, strconv.Itoa(size))
		}
	}
	if t.HasScale {
		args = append(args, strconv.Itoa(t.Scale))
	}
	if t.Name != "" {
		args = append(args, quoteWord(t.Name))
	}
	for _, part := range []*Type{t.Key, t.Elem} {
		if part != nil {
			parts = append(parts, part.spell(fieldName))
		}
	}
	for _, field := range t.Fields {
		parts = append(parts, fieldName(field.Name)+": "+field.Type.spell(fieldName))
	}

	text := string(t.Kind)
	if t.NotNull {
		text = "!" + text
	}
	if len(args) > 0 {
		text += "(" + strings.Join(args, ", ") + ")"
	}
	if len(parts) > 0 || t.Kind == Struct {
		text += "<" + strings.Join(parts, ", ") + ">"
	}
	return text
}

func quoteWord(word string) string { return "'" + strings.ReplaceAll(word, "'", "''") + "'" }

func quoteFieldName(name string) string {
	if name == "" || name != strings.TrimSpace(name) || strings.ContainsAny(name, ":,<>'") {
		return quoteWord(name)
	}
	return name
}
