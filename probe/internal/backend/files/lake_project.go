package files

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"driftline/model"
	"driftline/probe/internal/backend/arrowrows"
	"driftline/probe/internal/backend/files/lake"
	"driftline/probe/internal/embedded"

	"driftline/model/redact"
)

func fieldID(field pqarrow.SchemaField) int {
	text, _ := field.Field.Metadata.GetValue("PARQUET:field_id")
	if id, err := strconv.Atoi(text); err == nil {
		return id
	}
	return -1
}

func hasIDs(stored []pqarrow.SchemaField) bool {
	return slices.ContainsFunc(stored, func(field pqarrow.SchemaField) bool { return fieldID(field) >= 0 })
}

// findField returns the place of a table's field among a file's, or -1.
func findField(want lake.Field, stored []pqarrow.SchemaField) int {
	if want.ID >= 0 && hasIDs(stored) {
		return slices.IndexFunc(stored, func(field pqarrow.SchemaField) bool { return fieldID(field) == want.ID })
	}
	if at := slices.IndexFunc(stored, func(field pqarrow.SchemaField) bool {
		return slices.Contains(want.StoredNames, field.Field.Name)
	}); at >= 0 || want.ID >= 0 {
		return at
	}
	// Delta's names know no letter case.
	return slices.IndexFunc(stored, func(field pqarrow.SchemaField) bool {
		return len(want.StoredNames) > 0 && strings.EqualFold(want.StoredNames[0], field.Field.Name)
	})
}

// projectFields gives the SQL of each of a table's fields from those of a file,
// which may be older: renamed, reordered, narrower or without some.
func projectFields(
	wanted []lake.Field, stored []pqarrow.SchemaField, columns []embedded.Column, depth int,
) ([]string, error) {
	if !hasIDs(stored) && len(wanted) > 0 && !slices.ContainsFunc(wanted, func(f lake.Field) bool {
		return f.ID < 0 || f.StoredNames != nil
	}) {
		return nil, redact.Errorf("the file has no field IDs, and the table has no name mapping")
	}
	selected := make([]string, len(wanted))
	for i, want := range wanted {
		at, err := findField(want, stored), error(nil)
		selected[i] = "NULL"
		switch {
		case want.Type.Kind == model.Unknown:
			err = redact.Errorf("driftline cannot read the type %s", want.Type.Name)
		case at >= 0:
			selected[i], err = project(want, stored[at], columns[at], depth)
		case want.HasDefault:
			err = redact.Errorf("driftline cannot fill in its initial-default")
		}
		if err != nil {
			return nil, redact.Errorf("column %q: %w", want.Name, err)
		}
	}
	return selected, nil
}

func project(want lake.Field, stored pqarrow.SchemaField, column embedded.Column, depth int) (string, error) {
	from, to, value := column.Type, want.Type, column.SQL
	item := "part" + strconv.Itoa(depth)
	part := func(sql string, t model.Type) embedded.Column {
		return embedded.Column{Column: model.Column{Type: t}, SQL: sql}
	}
	switch {
	case from.Kind == model.Null || to.Kind == model.Null:
		return "NULL", nil
	case from.Kind == model.Binary && to.Kind == model.String:
		return "decode(" + value + ")", nil
	case from.Kind == model.Binary && to.Kind == model.UUID:
		return "CAST(" + value + " AS UUID)", nil
	case !widens(from, to):
		return "", redact.Errorf("it is %s in the table, but %s in this file", to, from)
	case to.Kind == model.Array:
		inner, err := project(want.Parts[0], stored.Children[0], part(item, *from.Elem), depth+1)
		return eachItem(value, item, inner, depth, err)
	case to.Kind == model.Map:
		entry := childrenOf(from, stored)
		key, keyErr := project(want.Parts[0], entry[0], part(fieldSQL(item, 0), *from.Key), depth+1)
		held, err := project(want.Parts[1], entry[1], part(fieldSQL(item, 1), *from.Elem), depth+1)
		return eachItem(value, item, projectedStruct(item, []string{key, held}, 2), depth, errors.Join(keyErr, err))
	case to.Kind == model.Struct:
		columns := make([]embedded.Column, len(from.Fields))
		for i, field := range from.Fields {
			columns[i] = part(fieldSQL(value, i), field.Type)
		}
		fields, err := projectFields(want.Parts, stored.Children, columns, depth)
		return projectedStruct(value, fields, len(columns)), err
	}
	return value, nil
}

// eachItem projects a list's items, unless they stay as they are.
func eachItem(list, item, projected string, depth int, err error) (string, error) {
	switch {
	case err != nil || projected == item:
		return list, err
	case depth >= embedded.DeepestLambda:
		return "", redact.Errorf("this file's layout differs from the table's inside more than %d lists or maps",
			embedded.DeepestLambda)
	}
	return fmt.Sprintf("list_transform(%s, lambda %s: %s)", list, item, projected), nil
}

// projectedStruct builds a struct of fields, unless those are all of the stored one's, in their order.
func projectedStruct(stored string, fields []string, storedFields int) string {
	for i, field := range fields {
		if field != fieldSQL(stored, i) || len(fields) != storedFields {
			return structSQL(stored, fields)
		}
	}
	return stored
}

func fieldSQL(value string, n int) string {
	return fmt.Sprintf("struct_extract(%s, '%s')", value, arrowrows.FieldName(n))
}

// widens reports whether a cast from a file's type to its table's keeps every value, or else fails.
func widens(from, to model.Type) bool {
	switch {
	case from.Kind == model.Decimal:
		return to.Kind == model.Decimal && to.Scale >= from.Scale
	case from.Kind.IsInteger():
		fitsFloat := from.Kind != model.Int64 && from.Kind != model.Uint64
		return to.Kind.IsInteger() || to.Kind == model.Decimal || to.Kind == model.Float64 && fitsFloat
	case from.Kind == model.Float32:
		return to.Kind == model.Float32 || to.Kind == model.Float64
	case from.Kind == model.Date:
		return to.Kind == model.Date || to.Kind == model.Timestamp
	case from.Kind == model.JSON:
		return to.Kind == model.String
	}
	return from.Kind == to.Kind
}
