package repair

import (
	"encoding/hex"
	"regexp"
	"strings"

	"driftline/model"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/textual"
)

// A value is a cell, or a part of one, in no engine's spelling.
type value struct {
	kind model.Kind
	// text has a number's digits, the bytes themselves, or a time in ISO 8601.
	text string
	// items are those of a list, the fields of a struct, or the entries of a map, each a key and a value.
	items []value
	names []string // of the fields
}

var null = value{kind: model.Null}

func text(s string) value { return value{kind: model.String, text: s} }

func isNested(kind model.Kind) bool {
	return kind == model.Array || kind == model.Struct || kind == model.Map
}

// readStored reads what the embedded engine spelled of a value of type t.
func readStored(spelled string, t model.Type) value {
	if isNested(t.Kind) {
		return valueOf(textual.ReadStored(spelled, asLists(t)), t, storedScalar)
	}
	return storedScalar(spelled, t)
}

// asLists is t with each map as the list that the engine holds it in.
func asLists(t model.Type) model.Type {
	t = textual.Entries(t)
	shape := model.Type{Kind: t.Kind}
	if t.Elem != nil {
		shape.Elem = new(asLists(*t.Elem))
	}
	for _, field := range t.Fields {
		shape.Fields = append(shape.Fields, model.Column{Name: field.Name, Type: asLists(field.Type)})
	}
	return shape
}

func valueOf(node textual.Node, t model.Type, scalar func(string, model.Type) value) value {
	switch {
	case node.Null:
		return null
	case !isNested(t.Kind):
		return scalar(node.Text, t)
	}
	v := value{kind: t.Kind, names: t.Fields.Names()}
	for i, item := range node.Items {
		v.items = append(v.items, valueOf(item, partOf(t, i), scalar))
	}
	return v
}

// partOf is the type of a nested value's ith item.
func partOf(t model.Type, i int) model.Type {
	if t.Kind == model.Struct {
		return t.Fields[i].Type
	}
	return *textual.Entries(t).Elem
}

func storedScalar(spelled string, t model.Type) value {
	v := value{kind: t.Kind, text: spelled}
	switch {
	case t.Kind == model.Binary:
		decoded, _ := textual.ReadEscapedBytes(spelled)
		v.text = string(decoded)
	case t.Kind.IsFloat():
		v.text = textual.SpellFloat(textual.ReadFloat(spelled, bitsOf(t.Kind)), bitsOf(t.Kind))
	case t.Kind == model.Decimal:
		v.text, _ = textual.CanonicalNumber(spelled)
	case t.Kind == model.Time:
		length, _ := textual.LengthOf(spelled, "ns")
		v.text = length.String()
	case embedded.IsDuration(t):
		length, _ := textual.LengthOf(spelled, t.Unit)
		v.text = length.String()
	case t.Kind == model.Timestamp && t.Zone != "" && !strings.HasSuffix(spelled, "infinity"):
		v.text += "+00:00"
	case t.Kind == model.String && t.Name == "char":
		v.text = strings.TrimRight(spelled, " ")
	}
	return v
}

func bitsOf(float model.Kind) int {
	if float == model.Float64 {
		return 64
	}
	return 32
}

var mixedSpelling = regexp.MustCompile(`(?s)^(?:(-?(?:0|[1-9]\d*))|(-?\d+(?:\.\d+)?(?:e[+-]\d+)?|-?inf)|(text x|x)?'(.*)')$`)

// readMixed reads a value of a column of SQLite that holds several classes: see [embedded.Column.Mixed].
func readMixed(spelled string) value {
	parts := mixedSpelling.FindStringSubmatch(spelled)
	switch {
	case parts == nil:
		return text(spelled)
	case parts[1] != "":
		return value{kind: model.Int64, text: spelled}
	case parts[2] != "":
		return value{kind: model.Float64, text: spelled}
	case parts[3] == "":
		return text(parts[4])
	}
	decoded, _ := hex.DecodeString(parts[4])
	if parts[3] == "x" {
		return value{kind: model.Binary, text: string(decoded)}
	}
	return text(string(decoded))
}

// asJSON spells v as JSON. What JSON has no type for is a string.
func (v value) asJSON() string {
	var parts []string
	switch {
	case v.kind == model.Null:
		return "null"
	case v.kind == model.Boolean, v.kind == model.JSON, v.kind == model.JSONB, v.kind.IsNumeric() && isFinite(v.text):
		return v.text
	case !isNested(v.kind):
		return textual.QuoteJSON(v.asText())
	case v.kind == model.Array:
		for _, item := range v.items {
			parts = append(parts, item.asJSON())
		}
		return "[" + strings.Join(parts, ",") + "]"
	}
	for i, item := range v.items {
		if v.kind == model.Map {
			parts = append(parts, textual.QuoteJSON(item.items[0].asText())+":"+item.items[1].asJSON())
		} else {
			parts = append(parts, textual.QuoteJSON(v.names[i])+":"+item.asJSON())
		}
	}
	return "{" + strings.Join(parts, ",") + "}"
}

// asText spells v for a column of text.
func (v value) asText() string {
	switch {
	case isNested(v.kind):
		return v.asJSON()
	case v.kind == model.Binary && strings.ContainsFunc(v.text, isUnprintable):
		return `\x` + hex.EncodeToString([]byte(v.text))
	}
	return v.text
}

func isUnprintable(r rune) bool { return r < ' ' || r > '~' || r == '\\' }

func isFinite(number string) bool { return !strings.ContainsAny(number, "Nn") }
