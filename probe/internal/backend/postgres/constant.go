package postgres

import (
	"fmt"

	"driftline/model"
)

// constant spells a value for a trial. Its text has the collation under which a column's is compared.
func constant(text string, t model.Type) (string, bool) {
	quoted, ok := literal(text)
	switch t.Kind {
	case model.String:
		return "(" + quoted + `::text COLLATE "C")`, ok
	case model.Binary:
		return "decode(" + quoted + ", 'hex')", ok
	}
	return quoted + "::" + scalarName(t), ok
}

// scalarName names the type of a number, a boolean, a date or a time, as Redshift does too.
func scalarName(t model.Type) string {
	switch {
	case t.Kind.IsInteger():
		return "bigint"
	case t.Kind == model.Decimal:
		return fmt.Sprintf("numeric(%d, %d)", t.Precision, t.Scale)
	case t.Kind == model.Float32:
		return "float4"
	case t.Kind == model.Float64:
		return "float8"
	case t.Kind == model.Timestamp && t.Zone != "":
		return "timestamptz"
	}
	return string(t.Kind)
}
