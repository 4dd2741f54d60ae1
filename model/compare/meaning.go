package compare

import (
	"fmt"
	"slices"
	"strings"

	"driftline/model"
)

// A Meaning says how to read a column's two values so that two spellings of one value are equal.
type Meaning struct {
	// Source and Target are the operands' types, with what a plain type drops: JSON, UUID, a calendar
	// interval and a map keep their kinds, and a Name is one of the Holds constants.
	Source, Target model.Type
	// Zone is the zone of text that has no offset. It is empty for UTC.
	Zone string
	// Notation is empty until an engine has read the whole column's text, and found that it allows only one.
	Notation Notation
}

// What the Name of a type in a [Meaning] can say of its values.
const (
	HoldsPadding  = "char"     // text whose trailing spaces mean nothing
	HoldsSet      = "set"      // text that lists members between commas
	HoldsBits     = "bits"     // text of binary digits, or an integer that is exported as its bytes
	HoldsMoney    = "money"    // a decimal that is exported with a currency sign
	HoldsInstants = "instants" // dates or timestamps, read as text because some are not valid
	HoldsSpans    = "spans"    // times, read as text because some lie outside a day
	HoldsAnyText  = "any text" // text that is taken for its kind, but that no engine has checked
)

// A Notation settles how to read text that has two readings.
type Notation string

// The notations.
const (
	DayFirst     Notation = "the day before the month"
	MonthFirst   Notation = "the month before the day"
	DecimalPoint Notation = "commas between thousands"
	DecimalComma Notation = "a decimal comma"
	ByteEscapes  Notation = "an escape for each unprintable byte"
)

// nativeMeanings finds what a driver read as plain text, or a plain decimal, by the engine's word for its type.
var nativeMeanings = map[string]model.Type{
	"date":        {Kind: model.String, Name: HoldsInstants},
	"datetime":    {Kind: model.String, Name: HoldsInstants},
	"timestamp":   {Kind: model.String, Name: HoldsInstants},
	"time":        {Kind: model.String, Name: HoldsSpans},
	"char":        {Kind: model.String, Name: HoldsPadding},
	"set":         {Kind: model.String, Name: HoldsSet},
	"bit":         {Kind: model.String, Name: HoldsBits},
	"bit varying": {Kind: model.String, Name: HoldsBits},
	"json":        {Kind: model.JSON},
	"jsonb":       {Kind: model.JSON},
	"uuid":        {Kind: model.UUID},
}

// meantType is the type of a column as a [Meaning] has it.
func meantType(column model.Column) model.Type {
	meant := meantPart(column.Type)
	word, _, _ := strings.Cut(strings.ToLower(column.Native), "(")
	if native, ok := nativeMeanings[word]; ok && meant.Equal(textType) {
		return native
	}
	item := &meant
	for item.Kind == model.Array {
		item = item.Elem
	}
	if strings.TrimRight(word, "[]") == HoldsMoney && item.Kind == model.Decimal {
		item.Name = HoldsMoney
	}
	if word == "bit" && meant.Kind.IsInteger() {
		meant.Name = HoldsBits
	}
	return meant
}

func meantPart(t model.Type) model.Type {
	meant := plainType(t)
	switch {
	case t.Kind == model.Array:
		meant.Elem = new(meantPart(*t.Elem))
	case t.Kind == model.Map:
		return model.Type{Kind: model.Map, Key: new(meantPart(*t.Key)), Elem: new(meantPart(*t.Elem))}
	case meant.Kind == model.Struct:
		for i, field := range t.Fields {
			meant.Fields[i].Type = meantPart(field.Type)
		}
	case t.Kind == model.String && t.Name == HoldsPadding:
		meant.Name = HoldsPadding
	case meant.Kind != model.String:
	case t.Kind == model.JSON, t.Kind == model.JSONB, t.Kind == model.UUID, t.Kind == model.Interval:
		meant.Kind = t.Kind
	}
	return meant
}

// meantOperand is the type of a side's values once its rule has been applied.
func (a *alignment) meantOperand(column *Column, side Side) model.Type {
	operand, cast := column.On(side), a.rule(column.Rule).CastTo
	if a.inputs[side].Untyped {
		return operand.Type
	}
	declared := a.inputs[side].Schema[operand.Index]
	meant := meantType(declared)
	isRewritten := slices.ContainsFunc(operand.Steps, func(step Step) bool { return step.Op.IsRule() })
	switch {
	case cast == CastJSON && operand.Type.Kind == model.String:
		return model.Type{Kind: model.JSON, Name: HoldsAnyText}
	case cast != "", !operand.Type.Equal(plainType(declared.Type)):
		return operand.Type
	case meant.Name == HoldsPadding: // which a step has removed
		return textType
	case isRewritten && isText(meant) && meant.Kind != model.String:
		meant.Name = HoldsAnyText
	}
	return meant
}

// isPadded reports whether either side of a column is declared as char(n).
func (a *alignment) isPadded(column *Column) bool {
	if !a.MatchByMeaning || column.Source == nil || column.Target == nil {
		return false
	}
	return slices.ContainsFunc(bothSides[:], func(side Side) bool {
		input := a.inputs[side]
		return !input.Untyped && meantType(input.Schema[column.On(side).Index]).Name == HoldsPadding
	})
}

// meaning returns nil where the plain types' own comparison finds every match.
func (a *alignment) meaning(column *Column) *Meaning {
	rule := a.rule(column.Rule)
	if !a.MatchByMeaning && rule.AssumeTimezone == "" && rule.CastTo != CastJSON {
		return nil
	}
	source, target := a.meantOperand(column, Source), a.meantOperand(column, Target)
	if readingOf(source, target) == "" || !convertibleByMeaning(source, target) || a.areStoredUUIDs(column) {
		return nil
	}
	return &Meaning{Source: source, Target: target, Zone: rule.AssumeTimezone}
}

// areStoredUUIDs reports whether both sides store the 128 bits, which every driver spells in one way.
func (a *alignment) areStoredUUIDs(column *Column) bool {
	return !slices.ContainsFunc(bothSides[:], func(side Side) bool {
		input := a.inputs[side]
		return input.Untyped || input.Schema[column.On(side).Index].Type.Kind != model.UUID
	})
}

func isText(t model.Type) bool { return t.Kind != model.Map && plainScalar(t).Kind == model.String }

// entries gives a map as the list that holds it.
func entries(t model.Type) model.Type {
	if t.Kind != model.Map {
		return t
	}
	fields := model.Schema{{Name: "key", Type: *t.Key}, {Name: "value", Type: *t.Elem}}
	return model.Type{Kind: model.Array, Elem: &model.Type{Kind: model.Struct, Fields: fields}}
}

// parts pairs the items of two lists, or the shared fields of two structs. It gives false for any other types.
func parts(source, target model.Type) (pairs [][2]model.Type, areNested bool) {
	source, target = entries(source), entries(target)
	switch {
	case source.Kind == model.Array && target.Kind == model.Array:
		return [][2]model.Type{{*source.Elem, *target.Elem}}, true
	case source.Kind == model.Struct && target.Kind == model.Struct:
		for _, field := range source.Fields {
			if i := target.Fields.Index(field.Name); i >= 0 {
				pairs = append(pairs, [2]model.Type{field.Type, target.Fields[i].Type})
			}
		}
		return pairs, true
	}
	return nil, false
}

func convertibleByMeaning(source, target model.Type) bool {
	if pairs, areNested := parts(source, target); areNested {
		return !slices.ContainsFunc(pairs, func(p [2]model.Type) bool { return !convertibleByMeaning(p[0], p[1]) })
	}
	return readingOf(source, target) != "" || convertible(plainType(source), plainType(target))
}

// readingOf completes the sentence "they were paired", or is empty if two types need no [Meaning].
func readingOf(source, target model.Type) string {
	if pairs, areNested := parts(source, target); areNested {
		for _, pair := range pairs {
			if reading := readingOf(pair[0], pair[1]); reading != "" {
				return "part by part, " + strings.TrimPrefix(reading, "part by part, ")
			}
		}
		return ""
	}
	either := func(kind model.Kind) bool { return source.Kind == kind || target.Kind == kind }
	switch {
	case either(model.Null):
		return ""
	case isText(source) && isText(target):
		return readingOfTexts(source, target)
	case isText(source):
		return readingOfText(source, target)
	case isText(target):
		return readingOfText(target, source)
	case either(model.Time) && either(model.Interval):
		return asLengths
	case either(model.Binary) && (source.Name == HoldsBits || target.Name == HoldsBits):
		return "by reading the bytes as bits"
	case either(model.Float32) && source.Kind != target.Kind && source.Kind.IsNumeric() && target.Kind.IsNumeric():
		return "by the float32's exact value or its shortest spelling"
	}
	return ""
}

const asLengths = "as lengths of time"

func readingOfTexts(source, target model.Type) string {
	either := func(kind model.Kind) bool { return source.Kind == kind || target.Kind == kind }
	holds := func(name string) bool { return source.Name == name || target.Name == name }
	switch {
	case either(model.JSON), either(model.JSONB):
		return "as JSON documents"
	case either(model.UUID):
		return "as UUIDs"
	case either(model.Interval), holds(HoldsSpans):
		return asLengths
	case holds(HoldsInstants):
		return "as dates and times"
	case holds(HoldsPadding):
		return withoutPadding
	}
	return ""
}

const withoutPadding = "without trailing spaces"

func readingOfText(text, typed model.Type) string {
	switch kind := typed.Kind; {
	case text.Kind == model.UUID && kind == model.Binary:
		return "as UUIDs"
	case text.Name == HoldsSet && kind == model.Array:
		return "as sets of members"
	case kind == model.Time, kind == model.Interval:
		return asLengths
	case kind.IsNumeric():
		return "by reading the text as a number"
	case kind == model.Array:
		return "by reading the text as a list"
	case kind == model.Binary:
		return "by reading the text as bytes"
	}
	return "by reading the text as a " + string(typed.Kind)
}

// pairings says how a column's names and types were paired, where that is not plain from them.
func (a *alignment) pairings(column Column) (pairings []Pairing) {
	if pairing, isLoose := a.namePairing(column); isLoose {
		pairings = append(pairings, pairing)
	}
	how := a.howTypesPair(&column)
	if how == "" {
		return pairings
	}
	declared := func(side Side) string {
		if a.inputs[side].Untyped {
			return column.On(side).Read.String()
		}
		stored := a.inputs[side].Schema[column.On(side).Index]
		if stored.Native != "" {
			return stored.Native
		}
		return stored.Type.String()
	}
	return append(pairings, Pairing{Column: column.Name, Source: declared(Source), Target: declared(Target), How: how})
}

func (a *alignment) howTypesPair(column *Column) string {
	if !a.MatchByMeaning && column.Match.Meaning == nil {
		return ""
	}
	source, target := column.Source.valueType(), column.Target.valueType()
	var ways []string
	switch {
	case column.Match.Method == ByMeaning:
		ways = append(ways, readingOf(column.Match.Meaning.Source, column.Match.Meaning.Target))
	case column.Match.Method == Never && !a.StrictTypes && !convertible(source, target):
		return "not at all: the two types cannot be compared, so any two values differ"
	case column.Match.Method == Never:
		return ""
	}
	if a.isPadded(column) {
		ways = append(ways, withoutPadding)
	}
	if assumesUTC(source, target) && a.rule(column.Rule).AssumeTimezone == "" {
		ways = append(ways, fmt.Sprintf("taking a time with no zone as UTC (%s names another)", OpAssumeTimezone))
	}
	return strings.Join(ways, ", ")
}

// assumesUTC reports whether a value with no zone may face an instant.
func assumesUTC(source, target model.Type) bool {
	if pairs, areNested := parts(source, target); areNested {
		return slices.ContainsFunc(pairs, func(pair [2]model.Type) bool { return assumesUTC(pair[0], pair[1]) })
	}
	if target.Kind == model.Timestamp {
		source, target = target, source
	}
	return source.Kind == model.Timestamp &&
		(target.Kind == model.String || target.Kind == model.Timestamp && (source.Zone == "") != (target.Zone == ""))
}
