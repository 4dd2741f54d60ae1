// Package odcsyaml reads, writes and edits contracts in the Open Data Contract Standard, versions 3.0 to 3.2.
// It follows no link in a contract.
package odcsyaml

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"driftline/catalog/internal/syntax/yamltree"
	"driftline/model"
	"driftline/model/contract"
)

// A field is a value of the contract, which may be absent, and the way to it.
type field struct {
	*yamltree.Node
	// path is as in "schema[0].properties[2].required".
	path string
	// line is the value's own or, if it is absent, that of what should hold it.
	line   int
	faults *faults
}

// faults are what is wrong with a file.
type faults struct {
	file               string
	problems, warnings []contract.Problem
}

func (f field) problem(format string, args ...any) contract.Problem {
	return contract.Problem{Message: f.path + ": " + fmt.Sprintf(format, args...), File: f.faults.file, Line: f.line}
}

func (f field) fail(format string, args ...any) {
	f.faults.problems = append(f.faults.problems, f.problem(format, args...))
}

// errorf words a fault that does not make the contract invalid.
func (f field) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", f.line, f.problem(format, args...).Message)
}

func (f field) isSet() bool { return !f.IsNull() }

// lookup follows YAML's merge key too.
func lookup(node *yamltree.Node, key string) *yamltree.Node {
	if value := node.Get(key); value != nil || node.Get("<<") == nil {
		return value
	}
	for _, merged := range append(node.Get("<<").Items(), node.Get("<<")) {
		if value := lookup(merged, key); value != nil {
			return value
		}
	}
	return nil
}

func (f field) key(name string) field {
	inner := field{lookup(f.Node, name), strings.TrimPrefix(f.path+"."+name, "."), f.line, f.faults}
	if inner.Node != nil {
		inner.line = inner.Line
	}
	return inner
}

func (f field) list() (items []field) {
	if f.isSet() && !f.IsList() {
		f.fail("must be a list")
	}
	for i, item := range f.Items() {
		items = append(items, field{item, fmt.Sprintf("%s[%d]", f.path, i), item.Line, f.faults})
	}
	return items
}

// mappings is list for one whose items have keys.
func (f field) mappings() []field {
	return slices.DeleteFunc(f.list(), func(item field) bool { return !item.isMapping() })
}

func (f field) isMapping() bool {
	if !f.IsMap() {
		f.fail("must be a mapping of keys to values")
	}
	return f.IsMap()
}

func (f field) text() string {
	if f.isSet() && !f.IsScalar() {
		f.fail("must be text")
	}
	return f.Text()
}

func (f field) requiredText() string {
	if !f.isSet() || f.IsScalar() && f.Text() == "" {
		f.fail("is required")
	}
	return f.text()
}

// flag also takes the words of YAML 1.1, as datacontract-cli does.
func (f field) flag() bool {
	word := strings.ToLower(f.Text())
	if f.isSet() && !slices.Contains([]string{"true", "yes", "on", "false", "no", "off"}, word) {
		f.fail("must be true or false")
	}
	return word == "true" || word == "yes" || word == "on"
}

var decimalNumber = regexp.MustCompile(`^[+-]?(\d[\d_]*\.?\d*|\.\d+)([eE][+-]?\d{1,3})?$`)

func numberOf(text string) *big.Rat {
	if !decimalNumber.MatchString(text) {
		return nil
	}
	number, _ := new(big.Rat).SetString(strings.ReplaceAll(text, "_", ""))
	return number
}

// number is exact. It is nil if the value is not a number.
func (f field) number() *big.Rat {
	number := numberOf(f.Text())
	if number == nil {
		f.fail("must be a number")
	}
	return number
}

// count is a whole number that is not negative, or "".
func (f field) count() string {
	if number := numberOf(f.Text()); number != nil && number.IsInt() && number.Sign() >= 0 {
		return number.Num().String()
	}
	f.fail("must be a whole number, 0 or more")
	return ""
}

func (f field) oneOf(words string) string {
	known, word := strings.Fields(words), f.text()
	if word == "" || slices.Contains(known, word) {
		return word
	}
	f.fail("is %q, and must be one of %s%s", word, strings.Join(known, ", "), didYouMean(word, known))
	return ""
}

func didYouMean(word string, known []string) string {
	if near := model.Near(word, known); near != "" {
		return "; did you mean " + near + "?"
	}
	return ""
}

// A place is a key, and the keys under it that people write beside it by mistake.
type place struct{ under, keys string }

// allowKeys fails on a key that is out of its place or looks like a slip for a known one, since
// its promise would go unchecked. Any other that the standard lacks gets a warning.
func (f field) allowKeys(keys string, inner ...place) {
	known := strings.Fields(keys)
	for key := range f.Members() {
		if key.Value == "<<" || slices.Contains(known, key.Value) {
			continue
		}
		at := f.key(key.Value)
		at.line = key.Line
		own := slices.IndexFunc(inner, func(p place) bool { return slices.Contains(strings.Fields(p.keys), key.Value) })
		switch hint := didYouMean(key.Value, known); {
		case own >= 0:
			at.fail("belongs under %s", inner[own].under)
		case hint != "":
			at.fail("is not a field of the standard%s", hint)
		default:
			f.faults.warnings = append(f.faults.warnings, at.problem("is not a field of the standard, and is ignored"))
		}
	}
}
