package embedded

import (
	"fmt"
	"slices"
	"strings"

	"driftline/model"
)

// SortMaps puts the entries of every map in a value in the order of their keys,
// since the order in which they were stored means nothing.
func SortMaps(value string, t model.Type) string { return sortMaps(value, t, 0) }

func sortMaps(value string, t model.Type, depth int) string {
	item := fmt.Sprint("entry", depth)
	switch {
	case !holdsMap(t):
		return value
	case t.Kind == model.Map:
		entry := model.Type{Kind: model.Struct, Fields: model.Schema{{Type: *t.Key}, {Type: *t.Elem}}}
		return "list_sort(" + sortMaps(value, model.Type{Kind: model.Array, Elem: &entry}, depth) + ")"
	case t.Kind == model.Array:
		return fmt.Sprintf("list_transform(%s, lambda %s: %s)", value, item, sortMaps(item, *t.Elem, depth+1))
	}
	fields := make([]string, len(t.Fields))
	for i, field := range t.Fields {
		fields[i] = fmt.Sprintf("f%d := %s",
			i, sortMaps(fmt.Sprintf("struct_extract_at(%s, %d)", value, i+1), field.Type, depth))
	}
	return fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN struct_pack(%s) END", value, strings.Join(fields, ", "))
}

func holdsMap(t model.Type) bool {
	return t.Kind == model.Map || t.Elem != nil && holdsMap(*t.Elem) ||
		slices.ContainsFunc(t.Fields, func(field model.Column) bool { return holdsMap(field.Type) })
}
