// Package yaml11 reads YAML as version 1.1 has it, which is how Python tools
// read their files: unquoted no is a boolean, 010 is eight and 1e-3 is text.
//
// The YAML library only parses here. It gives scalars their meaning by version
// 1.2, under which the same configuration would compare rows differently.
package yaml11

import "driftline/catalog/internal/syntax/yamldoc"

// A Value is one node of a document, with aliases and merges resolved.
type Value struct {
	// Data is nil, bool, int64, *big.Int (beyond int64), float64, string, Date, List or Map.
	Data         any
	Line, Column int
}

// A Date is a date or timestamp written without quotes.
type Date string

// A List is a sequence.
type List []Value

// A Map holds each key once, in the order of first appearance.
type Map []Pair

// A Pair is one entry of a Map.
type Pair struct {
	Key, Value Value
	// Repeated is set if the mapping spells the key out more than once. The last stands.
	Repeated bool
}

// Get returns the value under a text key.
func (m Map) Get(key string) (Value, bool) {
	for _, pair := range m {
		if pair.Key.Data == key {
			return pair.Value, true
		}
	}
	return Value{}, false
}

// Kind names what v is, for a message that must not show it.
func (v Value) Kind() string {
	switch v.Data.(type) {
	case nil:
		return "null"
	case bool:
		return "a boolean"
	case string:
		return "text"
	case Date:
		return "a date"
	case List:
		return "a list"
	case Map:
		return "a mapping"
	}
	return "a number"
}

// An Error is a fault in the YAML itself.
type Error = yamldoc.Error
