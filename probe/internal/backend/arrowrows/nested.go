package arrowrows

import (
	"strconv"

	"github.com/apache/arrow-go/v18/arrow/array"

	"driftline/model"
)

func listGetter(lists array.ListLike, item model.Type) getter {
	values := lists.ListValues()
	get := getterOf(values, item)
	return func(i int) any {
		start, end := lists.ValueOffsets(i)
		items := make([]any, 0, min(end-start, int64(values.Len())))
		for at := start; at < end; at++ {
			items = append(items, get(int(at)))
		}
		return items
	}
}

func structGetter(structs *array.Struct, t model.Type) getter {
	if len(t.Fields) == 0 {
		return func(int) any { return "{}" }
	}
	fields := make(map[string]getter, len(t.Fields))
	for n, field := range t.Fields {
		fields[FieldName(n)] = getterOf(structs.Field(n), field.Type)
	}
	return func(i int) any {
		value := make(map[string]any, len(fields))
		for name, get := range fields {
			value[name] = get(i)
		}
		return value
	}
}

func unionGetter(unions array.Union, t model.Type) getter {
	fields := make([]getter, len(t.Fields))
	for n, field := range t.Fields {
		fields[n] = getterOf(unions.Field(n), field.Type)
	}
	return func(i int) any {
		chosen := unions.ChildID(i)
		if dense, ok := unions.(*array.DenseUnion); ok {
			i = int(dense.ValueOffset(i))
		}
		held := fields[chosen](i)
		if held == nil {
			return nil
		}
		return Choice(len(fields), chosen, held)
	}
}

// FieldName is the name under which a struct's nth field is stored.
func FieldName(n int) string { return "f" + strconv.Itoa(n) }

// Choice gives the stored value of a union: a struct with a value in one field.
func Choice(fields, chosen int, held any) map[string]any {
	value := make(map[string]any, fields)
	for n := range fields {
		value[FieldName(n)] = nil
	}
	value[FieldName(chosen)] = held
	return value
}
