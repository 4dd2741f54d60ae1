package compare

import (
	"fmt"
	"slices"

	"driftline/model"
)

var (
	textType    = model.Type{Kind: model.String}
	integerType = model.Type{Kind: model.Int64}

	castTypes = map[Cast]model.Type{
		CastInt64:    integerType,
		CastFloat64:  {Kind: model.Float64},
		CastString:   textType,
		CastBoolean:  {Kind: model.Boolean},
		CastDate:     {Kind: model.Date},
		CastDatetime: {Kind: model.Timestamp, Scale: 6, HasScale: true},
	}
)

// plainType drops what does not change the meaning of a value, such as NOT NULL or a length.
func plainType(t model.Type) model.Type {
	t = entries(t)
	plain := plainScalar(t)
	switch plain.Kind {
	case model.Array:
		plain.Elem = new(plainType(*t.Elem))
	case model.Struct:
		for _, field := range t.Fields {
			plain.Fields = append(plain.Fields, model.Column{Name: field.Name, Type: plainType(field.Type)})
		}
	}
	return plain
}

// plainScalar is plainType, but leaves out the parts of a list or struct.
func plainScalar(t model.Type) model.Type {
	plain := model.Type{Kind: t.Kind}
	switch kind := t.Kind; {
	case kind == model.Float16:
		plain.Kind = model.Float32
	case kind == model.Decimal:
		plain.Precision, plain.Scale, plain.HasScale = t.Precision, t.Scale, t.Precision > 0
	case kind == model.Timestamp:
		plain.Zone, plain.Scale, plain.HasScale = canonicalZone(t.Zone), 6, true
		if t.Scale > 6 {
			plain.Scale = 9
		} else if t.HasScale && t.Scale <= 3 {
			plain.Scale = 3
		}
	case kind == model.Interval && slices.Contains([]string{"s", "ms", "us", "ns"}, t.Unit):
		plain.Unit = t.Unit
	case kind == model.Array, kind == model.Struct && len(t.Fields) > 0:
	case kind.IsNumeric(), slices.Contains([]model.Kind{
		model.Null, model.Boolean, model.Binary, model.Date, model.Time,
	}, kind):
	default:
		return textType
	}
	return plain
}

// A family is a set of plain types that convert alike.
type family uint

const (
	integers family = 1 << iota
	floats
	decimals
	booleans
	texts
	binaries
	dates
	times
	timestamps
	durations

	numbers  = integers | floats | decimals
	counts   = integers | floats | booleans // what can stand for a count of ticks
	temporal = dates | times | timestamps | durations
)

var families = map[model.Kind]family{
	model.Decimal: decimals, model.Boolean: booleans, model.String: texts, model.Binary: binaries,
	model.Date: dates, model.Time: times, model.Timestamp: timestamps, model.Interval: durations,
}

func familyOf(t model.Type) family {
	switch {
	case t.Kind.IsInteger():
		return integers
	case t.Kind.IsFloat():
		return floats
	}
	return families[t.Kind]
}

// castsFrom says what cast_to can make each family from.
var castsFrom = map[family]family{
	integers:   numbers | booleans | texts | temporal,
	floats:     numbers | booleans | texts | temporal,
	texts:      numbers | booleans | texts | binaries | dates | times | timestamps,
	booleans:   numbers | booleans,
	dates:      counts | texts | dates | timestamps,
	timestamps: counts | texts | dates | timestamps,
}

func castable(from, to model.Type) bool {
	return from.Kind == model.Null || castsFrom[familyOf(to)]&familyOf(from) != 0
}

// readsFrom says which targets a source of each family can read as its own type.
var readsFrom = map[family]family{
	integers:   castsFrom[integers],
	floats:     castsFrom[floats],
	decimals:   numbers | booleans | texts,
	texts:      castsFrom[texts],
	binaries:   binaries | texts | counts,
	booleans:   numbers | booleans | texts,
	dates:      castsFrom[dates],
	timestamps: castsFrom[timestamps],
	times:      times | timestamps | texts | counts,
	durations:  durations | texts | counts,
}

func convertible(source, target model.Type) bool {
	if pairs, areNested := parts(source, target); areNested {
		return !slices.ContainsFunc(pairs, func(pair [2]model.Type) bool { return !convertible(pair[0], pair[1]) })
	}
	return source.Kind == model.Null || target.Kind == model.Null || readsFrom[familyOf(source)]&familyOf(target) != 0
}

// deepestMap is how many lists and maps may lie around a map or a time. No cast converts
// those, and the time that the engine takes to plan their conversion doubles with each list.
const deepestMap = 8

// checkDepth refuses a type that nests too deep. An error continues a sentence about the column.
func checkDepth(t model.Type, depth, lists int) error {
	switch {
	case depth > model.MaxTypeDepth:
		return fmt.Errorf("nests deeper than %d levels", model.MaxTypeDepth)
	case (t.Kind == model.Map || t.Kind == model.Time) && lists > deepestMap:
		return fmt.Errorf("has a %s inside more than %d lists or maps", t.Kind, deepestMap)
	}
	for _, part := range []*model.Type{t.Key, t.Elem} {
		if part == nil {
			continue
		}
		if err := checkDepth(*part, depth+1, lists+1); err != nil {
			return err
		}
	}
	for _, field := range t.Fields {
		if err := checkDepth(field.Type, depth+1, lists); err != nil {
			return err
		}
	}
	return nil
}
