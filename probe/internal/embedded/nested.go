package embedded

import (
	"fmt"
	"slices"
	"strings"

	"driftline/model"
)

// DeepestLambda is how many lambdas may lie inside each other. DuckDB's time to plan them doubles with each.
// A plan refuses a column that would need more.
const DeepestLambda = 9

// A Conversion gives the SQL that converts a value of type t.
type Conversion func(value string, t model.Type) string

// Store converts a value, as DuckDB reads one of type t, to [StorageType]. It calls scalar for a time,
// and may for any other scalar, in place of a cast.
func Store(value string, t model.Type, scalar Conversion) string {
	return store(value, t, scalar, 0)
}

func store(value string, t model.Type, scalar Conversion, depth int) string {
	convert := func(value string, t model.Type, depth int) string { return store(value, t, scalar, depth) }
	switch {
	case t.Kind == model.Map:
		return eachPart("map_entries("+value+")", entries(t), depth, convert)
	case t.Kind != model.Array && (t.Kind != model.Struct || len(t.Fields) == 0):
		return scalar(value, t)
	case Holds(t, model.Map), Holds(t, model.Time): // which no cast converts
		return eachPart(value, t, depth, convert)
	}
	// A tuple has no names, so fields pair by position. Casting the whole as a field sheds any collation.
	whole := model.Type{Kind: model.Struct, Fields: model.Schema{{Type: t}}}
	return fmt.Sprintf("struct_extract_at(CAST(CAST(row(%s) AS %s) AS %s), 1)", value, asTuples(whole), StorageType(whole))
}

// asTuples is [StorageType] with a tuple for each struct.
func asTuples(t model.Type) string {
	switch {
	case t.Kind == model.Array:
		return asTuples(*t.Elem) + "[]"
	case IsVariant(t):
		return "JSON"
	case t.Kind != model.Struct || len(t.Fields) == 0:
		return StorageType(t)
	}
	fields := make([]string, len(t.Fields))
	for i, field := range t.Fields {
		fields[i] = asTuples(field.Type)
	}
	return "TUPLE(" + strings.Join(fields, ", ") + ")"
}

// IsVariant reports whether each value of t has a type of its own. It is stored as JSON, since as plain text 1 would equal '1'.
func IsVariant(t model.Type) bool {
	return t.Kind == model.Unknown && (t.Name == "VARIANT" || strings.HasPrefix(t.Name, "UNION("))
}

// SortMaps puts the entries of every map in a stored value in the order of their keys,
// since the order in which they were stored means nothing.
func SortMaps(value string, t model.Type) string { return sortMaps(value, t, 0) }

func sortMaps(value string, t model.Type, depth int) string {
	switch {
	case t.Kind == model.Map:
		return "list_sort(" + sortMaps(value, entries(t), depth) + ")"
	case Holds(t, model.Map):
		return eachPart(value, t, depth, sortMaps)
	}
	return value
}

// eachPart converts each item of a list, or each field of a struct. The depth counts the lambdas around the value.
func eachPart(value string, t model.Type, depth int, convert func(string, model.Type, int) string) string {
	if t.Kind == model.Array {
		if depth == DeepestLambda {
			return fmt.Sprintf("CAST(error('a map or a time is inside too many lists') AS %s)", StorageType(t))
		}
		item := fmt.Sprint("item", depth)
		return fmt.Sprintf("list_transform(%s, lambda %s: %s)", value, item, convert(item, *t.Elem, depth+1))
	}
	fields := make([]string, len(t.Fields))
	for i, field := range t.Fields {
		part := fmt.Sprintf("struct_extract_at(%s, %d)", value, i+1)
		fields[i] = fmt.Sprintf("f%d := %s", i, convert(part, field.Type, depth))
	}
	return fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN struct_pack(%s) END", value, strings.Join(fields, ", "))
}

// entries is the list that stores a map.
func entries(t model.Type) model.Type {
	entry := model.Type{Kind: model.Struct, Fields: model.Schema{{Type: *t.Key}, {Type: *t.Elem}}}
	return model.Type{Kind: model.Array, Elem: &entry}
}

// Holds reports whether t, or a type inside it, is of a kind.
func Holds(t model.Type, kind model.Kind) bool {
	return t.Kind == kind || t.Key != nil && Holds(*t.Key, kind) || t.Elem != nil && Holds(*t.Elem, kind) ||
		slices.ContainsFunc(t.Fields, func(field model.Column) bool { return Holds(field.Type, kind) })
}
