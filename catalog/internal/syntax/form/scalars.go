package form

import (
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"driftline/catalog/internal/syntax/yaml11"
	"driftline/model"
)

// A Type reads one kind of value and describes it. After a fault, what Read returns means nothing.
type Type[T any] struct {
	Schema jsonschema.Schema
	Read   func(Cursor) T
}

// Check adds a test of values that t reads without a fault.
func (t Type[T]) Check(test func(Cursor, T)) Type[T] {
	return Type[T]{t.Schema, func(c Cursor) (value T) {
		if c.Passes(func() { value = t.Read(c) }) {
			test(c, value)
		}
		return value
	}}
}

// Convert passes what t reads through a function.
func Convert[T, U any](t Type[T], convert func(T) U) Type[U] {
	return Type[U]{t.Schema, func(c Cursor) U { return convert(t.Read(c)) }}
}

// Text takes a string and nothing else.
func Text() Type[string] {
	return Type[string]{jsonschema.Schema{Type: "string"}, func(c Cursor) string {
		switch data := c.Data.(type) {
		case string:
			return data
		case nil, yaml11.List, yaml11.Map:
			c.Fail("must be text, not %s", c.Kind())
		default:
			c.Fail("must be text, and YAML reads it as %s; put it in quotes", c.Kind())
		}
		return ""
	}}
}

// Matching takes text that fits a pattern, which want describes.
func Matching(pattern, want string) Type[string] {
	t := Text().Check(func(c Cursor, text string) {
		if !regexp.MustCompile(pattern).MatchString(text) {
			c.Fail("must be %s", want)
		}
	})
	t.Schema.Pattern = pattern
	return t
}

// Word takes one of a closed list of words.
func Word[S ~string](words ...S) Type[S] {
	schema, list := jsonschema.Schema{Type: "string"}, make([]string, len(words))
	for i, word := range words {
		schema.Enum = append(schema.Enum, string(word))
		list[i] = string(word)
	}
	return Type[S]{schema, func(c Cursor) S {
		text, _ := c.Data.(string)
		if !slices.Contains(list, text) {
			c.Fail("must be one of %s%s", strings.Join(list, ", "), didYouMean(text, list))
		}
		return S(text)
	}}
}

func didYouMean(word string, known []string) string {
	if near := model.Near(word, known); near != "" {
		return "; did you mean " + near + "?"
	}
	return ""
}

// StrictBool takes a YAML boolean.
func StrictBool() Type[bool] {
	return Type[bool]{jsonschema.Schema{Type: "boolean"}, func(c Cursor) bool {
		value, ok := c.Data.(bool)
		if !ok {
			c.Fail("must be true or false, without quotes")
		}
		return value
	}}
}

// Bool also takes 0, 1 and the usual words for them as text.
func Bool() Type[bool] {
	return Type[bool]{jsonschema.Schema{Type: "boolean"}, func(c Cursor) bool {
		data := c.Data
		if text, ok := data.(string); ok {
			data = strings.ToLower(text)
		}
		switch data {
		case true, int64(1), 1.0, "true", "yes", "on", "t", "y", "1":
			return true
		case false, int64(0), 0.0, "false", "no", "off", "f", "n", "0":
		default:
			c.Fail("must be true or false")
		}
		return false
	}}
}

// A Range bounds a number. Max is 0 for none.
type Range struct {
	Min, Max float64
	AboveMin bool // Min itself is refused
}

// Number takes a finite YAML number in a range.
func Number(r Range) Type[float64] {
	schema, want := jsonschema.Schema{Type: "number", Minimum: &r.Min}, "at least "
	if r.AboveMin {
		schema.Minimum, schema.ExclusiveMinimum, want = nil, &r.Min, "above "
	}
	want += strconv.FormatFloat(r.Min, 'g', -1, 64)
	if r.Max != 0 {
		schema.Maximum = &r.Max
		want = want + " and at most " + strconv.FormatFloat(r.Max, 'g', -1, 64)
	}
	return Type[float64]{schema, func(c Cursor) (n float64) {
		switch data := c.Data.(type) {
		case int64:
			n = float64(data)
		case *big.Int:
			n, _ = data.Float64()
		case float64:
			n = data
		default:
			c.Fail("must be a number, not %s%s", c.Kind(), unquoteHint(c))
			return 0
		}
		if math.IsNaN(n) || math.IsInf(n, 0) {
			c.Fail("must be a finite number")
		} else if n < r.Min || r.AboveMin && n == r.Min || r.Max != 0 && n > r.Max {
			c.Fail("must be %s", want)
		}
		return n
	}}
}

// Integer takes a YAML integer that is not below least.
func Integer(least int64) Type[int64] {
	return Type[int64]{jsonschema.Schema{Type: "integer", Minimum: new(float64(least))}, func(c Cursor) int64 {
		n, ok := c.Data.(int64)
		switch c.Data.(type) {
		case *big.Int:
			c.Fail("must be from %d to %d", least, int64(math.MaxInt64))
		case float64:
			c.Fail("must be a whole number, with no point")
		default:
			if !ok {
				c.Fail("must be a whole number, not %s%s", c.Kind(), unquoteHint(c))
			} else if n < least {
				c.Fail("must be at least %d", least)
			}
		}
		return n
	}}
}

func unquoteHint(c Cursor) string {
	text, _ := c.Data.(string)
	if _, err := strconv.ParseFloat(text, 64); err != nil {
		return ""
	}
	if yaml11.Plain(text) == text {
		return "; in YAML 1.1 an exponent needs a point before it and a sign, as in 1.0e-3"
	}
	if c.Secret {
		return "; write it without quotes and not as a ${NAME} reference"
	}
	return "; write it without quotes"
}

// Lenient lets a numeric type also take booleans, numeric text and whole floats.
func Lenient[T int64 | float64](t Type[T]) Type[T] {
	return Type[T]{t.Schema, func(c Cursor) T {
		switch data := c.Data.(type) {
		case bool:
			c.Data = map[bool]int64{false: 0, true: 1}[data]
		case string:
			if n, err := strconv.ParseFloat(strings.TrimSpace(data), 64); err == nil {
				c.Data = n
			}
		}
		if n, ok := c.Data.(float64); ok && n == math.Trunc(n) && math.Abs(n) < math.MaxInt64 {
			c.Data = int64(n)
		}
		return t.Read(c)
	}}
}
