// Package form reads a YAML document by a declaration of its fields. One
// declaration gives both the reader, which reports every fault, and the JSON Schema.
package form

import (
	"fmt"
	"slices"
	"strings"

	"driftline/catalog/internal/syntax/yaml11"
)

// A Path leads from the root of a document to a value, by keys (string) and positions (int).
type Path []any

func (p Path) String() string {
	steps := make([]string, len(p))
	for i, step := range p {
		steps[i] = fmt.Sprint(step)
	}
	return strings.Join(steps, " -> ")
}

// A Fault is one thing wrong with a document.
type Fault struct {
	Path         Path
	Line, Column int
	Message      string
}

// Faults is an error that lists them.
type Faults []Fault

func (faults Faults) Error() string {
	parts := make([]string, len(faults))
	for i, fault := range faults {
		parts[i] = fault.Message
		if len(fault.Path) > 0 {
			parts[i] = fault.Path.String() + ": " + fault.Message
		}
	}
	return strings.Join(parts, "; ")
}

// A Cursor is a value and its place. Cursors into one document share its faults.
type Cursor struct {
	yaml11.Value
	Path Path
	// Secret keeps this value, and all inside it, out of messages.
	Secret bool
	faults *Faults
}

// Start returns a cursor at the root of a document.
func Start(root yaml11.Value) Cursor { return Cursor{Value: root, faults: new(Faults)} }

// Into returns a cursor at a value inside c.
func (c Cursor) Into(step any, value yaml11.Value) Cursor {
	return Cursor{value, append(slices.Clip(c.Path), step), c.Secret, c.faults}
}

// Key returns a cursor at the value under a key of c, which is null if there is none.
func (c Cursor) Key(name string) Cursor {
	m, _ := c.Data.(yaml11.Map)
	value, ok := m.Get(name)
	if !ok {
		value = yaml11.Value{Line: c.Line, Column: c.Column}
	}
	return c.Into(name, value)
}

// IsSet reports whether c holds something other than null.
func (c Cursor) IsSet() bool { return c.Data != nil }

// Fail records a fault at c.
func (c Cursor) Fail(format string, args ...any) {
	*c.faults = append(*c.faults, Fault{c.Path, c.Line, c.Column, fmt.Sprintf(format, args...)})
}

// Faults returns all that has been recorded in c's document.
func (c Cursor) Faults() Faults { return *c.faults }

// Passes runs read and reports whether it recorded no fault.
func (c Cursor) Passes(read func()) bool {
	before := len(*c.faults)
	read()
	return len(*c.faults) == before
}

// RepeatedKeys finds each key at or below c that is given twice. It records none.
func (c Cursor) RepeatedKeys() (found Faults) {
	list, _ := c.Data.(yaml11.List)
	for i, item := range list {
		found = append(found, c.Into(i, item).RepeatedKeys()...)
	}
	pairs, _ := c.Data.(yaml11.Map)
	for _, pair := range pairs {
		inner := c.Into(c.StepFor(pair), pair.Value)
		if pair.Repeated {
			found = append(found, Fault{inner.Path, pair.Key.Line, pair.Key.Column, "is given more than once"})
		}
		found = append(found, inner.RepeatedKeys()...)
	}
	return found
}

// RefuseRepeatedKeys records a fault at each repeated key, as every format of our own does.
func (c Cursor) RefuseRepeatedKeys() { *c.faults = append(*c.faults, c.RepeatedKeys()...) }
