package workspace

import (
	"database/sql"
	"fmt"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
)

// Pointers lets a row be scanned into values.
func Pointers[T any](values []T) []any {
	fields := make([]any, len(values))
	for i := range values {
		fields[i] = &values[i]
	}
	return fields
}

// ValueOf is the value of type t that the engine spelled as text.
func ValueOf(text sql.NullString, t model.Type) compare.Value {
	return compare.Value{Text: text.String, Null: !text.Valid, IsText: t.Kind == model.String && text.Valid}
}

// KeyOf is the key whose parts the engine spelled as text.
func KeyOf(layout rowsql.Layout, parts []sql.NullString) []compare.Value {
	key := make([]compare.Value, len(parts))
	for i, part := range parts {
		key[i] = ValueOf(part, layout.Key(i).Type)
	}
	return key
}

// Brief spells a value for a message, cutting a long one short.
func Brief(value compare.Value) string {
	if short := fmt.Sprintf("%.60s", value.Text); short != value.Text {
		value.Text = short + "…"
	}
	return value.String()
}

// Counted gives a number with its noun, as in "2 rows".
func Counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
