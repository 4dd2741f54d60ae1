package canon

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"driftline/model"
	"driftline/probe/internal/rows/textual"
)

// spelling spells a scalar as cast_to: String does.
func spelling(t model.Type) Converter {
	switch t.Kind {
	case model.Binary:
		return func(text string) (string, Outcome) {
			decoded, _ := textual.ReadEscapedBytes(text)
			return exactIf(string(decoded), utf8.Valid(decoded))
		}
	case model.Float32, model.Float64:
		return func(text string) (string, Outcome) {
			return textual.SpellFloat(textual.ReadFloat(text, floatBits(t)), floatBits(t)), Exact
		}
	case model.Decimal:
		return withLeadingZero
	case model.Time:
		return func(text string) (string, Outcome) {
			nanoseconds, err := strconv.ParseInt(text, 10, 64)
			return exactIf(textual.SpellTime(nanoseconds), err == nil)
		}
	case model.Date, model.Timestamp:
		return spellingOfInstant(t)
	}
	return keep
}

// withLeadingZero puts back the 0 that DuckDB leaves out before the point.
func withLeadingZero(number string) (string, Outcome) {
	if strings.HasPrefix(strings.TrimPrefix(number, "-"), ".") {
		return strings.Replace(number, ".", "0.", 1), Exact
	}
	return number, Exact
}

func spellingOfInstant(t model.Type) Converter {
	zone := location(t.Zone)
	return func(text string) (string, Outcome) {
		instant, ok := textual.ReadInstant(text, "")
		switch {
		case !ok || instant.Infinite != 0:
			return text, Exact
		case t.Kind == model.Date:
			return textual.SpellDate(instant.Time), Exact
		}
		return textual.SpellTimestamp(instant.Time, t.Scale, zone), Exact
	}
}

// JSON returns a function that spells a list or struct as JSON. What JSON has no exact type for is a string.
func JSON(t model.Type) func(text string) string {
	write := jsonWriter(t)
	return func(text string) string { return string(write(nil, textual.ReadStored(text, t))) }
}

// An appender appends the spelling of a value.
type appender func(out []byte, node textual.Node) []byte

func jsonWriter(t model.Type) appender {
	var write appender
	switch t.Kind {
	case model.Array:
		write = jsonList(jsonWriter(*t.Elem))
	case model.Struct:
		write = jsonObject(t.Fields)
	default:
		write = jsonScalar(t)
	}
	return func(out []byte, node textual.Node) []byte {
		if node.Null {
			return append(out, "null"...)
		}
		return write(out, node)
	}
}

func jsonList(write appender) appender {
	return func(out []byte, node textual.Node) []byte {
		out = append(out, '[')
		for i, item := range node.Items {
			if i > 0 {
				out = append(out, ',')
			}
			out = write(out, item)
		}
		return append(out, ']')
	}
}

func jsonObject(fields model.Schema) appender {
	labels, writers := make([]string, len(fields)), make([]appender, len(fields))
	for i, field := range fields {
		labels[i], writers[i] = textual.QuoteJSON(field.Name)+":", jsonWriter(field.Type)
	}
	return func(out []byte, node textual.Node) []byte {
		out = append(out, '{')
		for i, value := range node.Items {
			if i > 0 {
				out = append(out, ',')
			}
			out = writers[i](append(out, labels[i]...), value)
		}
		return append(out, '}')
	}
}

func jsonScalar(t model.Type) appender {
	spell := spelling(t)
	if t.Kind == model.Binary {
		spell = storedBytes
	}
	return func(out []byte, node textual.Node) []byte {
		text, _ := spell(node.Text)
		isFinite := t.Kind.IsFloat() && math.Abs(textual.ReadFloat(text, 64)) <= math.MaxFloat64
		if t.Kind == model.Boolean || t.Kind.IsInteger() || isFinite {
			return append(out, text...)
		}
		return append(out, textual.QuoteJSON(text+t.Unit)...)
	}
}
