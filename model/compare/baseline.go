package compare

import (
	"bytes"
	"encoding/json"
	"regexp"
)

// A Baseline lists differences that are known, so that only new ones fail.
// Each key has a value for each of PrimaryKeys, after the keys' transforms.
type Baseline struct {
	PrimaryKeys    []string
	Added, Removed [][]Value
	Changed        []AcceptedChange
}

// WholeRow is the name under which a baseline lists the hashes of rows that have no key.
const WholeRow = "(whole row)"

// LendKey gives settings that would infer a key the one that the baseline names rows by.
// Otherwise a change in the data, such as a repeated row, could have another key chosen.
func (b Baseline) LendKey(settings *Settings) {
	if !settings.InferKeys || len(settings.PrimaryKeys) > 0 || len(b.PrimaryKeys) == 0 {
		return
	}
	settings.InferKeys = false
	if b.PrimaryKeys[0] != WholeRow {
		settings.PrimaryKeys = b.PrimaryKeys
	}
}

// An AcceptedChange lets one row differ in some columns.
type AcceptedChange struct {
	Key     []Value
	Columns []string
	// Digests pin the two values of a column. A column without one may differ in any way.
	Digests map[string]string
}

var jsonLiteral = regexp.MustCompile(`^(true|false|-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?)$`)

// KeyObject spells a key as a JSON object, in the order of its names and with every digit of its numbers.
func KeyObject(names []string, key []Value) json.RawMessage {
	object := bytes.NewBufferString("{")
	encoder := json.NewEncoder(object)
	encoder.SetEscapeHTML(false)
	quote := func(text string) {
		_ = encoder.Encode(text)          // a string always encodes
		object.Truncate(object.Len() - 1) // the encoder's line break
	}
	for i, value := range key {
		if i > 0 {
			object.WriteString(", ")
		}
		quote(names[i])
		object.WriteString(": ")
		switch {
		case value.Null:
			object.WriteString("null")
		case !value.IsText && jsonLiteral.MatchString(value.Text):
			object.WriteString(value.Text)
		default:
			quote(value.Text)
		}
	}
	return append(object.Bytes(), '}')
}
