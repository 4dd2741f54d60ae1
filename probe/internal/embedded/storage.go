package embedded

import (
	"fmt"
	"strings"

	"driftline/model"
)

// maxDecimalDigits is the widest decimal that DuckDB holds.
const maxDecimalDigits = 38

var scalarStorage = map[model.Kind]string{
	model.Boolean: "BOOLEAN",
	model.Int8:    "TINYINT", model.Int16: "SMALLINT", model.Int32: "INTEGER", model.Int64: "BIGINT",
	model.Int128: "HUGEINT",
	model.Uint8:  "UTINYINT", model.Uint16: "USMALLINT", model.Uint32: "UINTEGER", model.Uint64: "UBIGINT",
	model.Float16: "FLOAT", model.Float32: "FLOAT", model.Float64: "DOUBLE",
	model.Binary: "BLOB", model.Date: "DATE",
	model.Time: "BIGINT", // nanoseconds since midnight
}

// StorageType is the DuckDB type that holds every value of t exactly.
//
//   - A timestamp is its UTC clock, so no session zone can leak in.
//   - A duration is a count of its unit.
//   - A struct's fields are f0, f1 and so on; a map is a list of (f0 key, f1 value).
//   - A decimal that DuckDB cannot hold is its plain digits as text, with no
//     trailing zero after the point and no sign on zero.
//   - Every other type is its text: UUID, JSON, a calendar interval, unknown types.
func StorageType(t model.Type) string {
	switch {
	case t.Kind == model.Decimal && FitsDecimal(t):
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case t.Kind == model.Timestamp && t.Scale > 6:
		return "TIMESTAMP_NS"
	case t.Kind == model.Timestamp:
		return "TIMESTAMP"
	case IsDuration(t):
		return "BIGINT"
	case t.Kind == model.Array:
		return StorageType(*t.Elem) + "[]"
	case t.Kind == model.Map:
		return structStorage(model.Schema{{Type: *t.Key}, {Type: *t.Elem}}) + "[]"
	case t.Kind == model.Struct && len(t.Fields) > 0:
		return structStorage(t.Fields)
	}
	if storage, ok := scalarStorage[t.Kind]; ok {
		return storage
	}
	return "VARCHAR"
}

// FitsDecimal reports whether the decimal type t is stored as a number.
func FitsDecimal(t model.Type) bool {
	return t.Precision > 0 && t.Precision <= maxDecimalDigits && t.Scale >= 0 && t.Scale <= t.Precision
}

// IsDuration reports whether t is an interval that counts one exact unit.
func IsDuration(t model.Type) bool {
	return t.Kind == model.Interval && (t.Unit == "s" || t.Unit == "ms" || t.Unit == "us" || t.Unit == "ns")
}

func structStorage(fields model.Schema) string {
	parts := make([]string, len(fields))
	for i, field := range fields {
		parts[i] = fmt.Sprintf("f%d %s", i, StorageType(field.Type))
	}
	return "STRUCT(" + strings.Join(parts, ", ") + ")"
}

// Literal quotes text as a DuckDB string.
func Literal(text string) string {
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.Contains(text, "\x00") { // a NUL would end the statement
		return "(" + strings.ReplaceAll(quoted, "\x00", "' || chr(0) || '") + ")"
	}
	return quoted
}

// Identifier quotes a name for DuckDB.
func Identifier(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
