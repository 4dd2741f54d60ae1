package trino

import (
	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/rows/digest"
)

func (*server) Digests() *digest.Dialect {
	d := &digest.Dialect{
		Engine: model.Trino, Literal: warehouse.WithoutNUL(literal), Constant: constant,
		Hash:       "to_hex(sha256(to_utf8(%[1]s)))",
		Word:       func(hash string, n int) string { return "from_base(" + warehouse.HexWord(hash, n) + ", 16)" },
		MostSlices: warehouse.MostSlices,
		Digits:     "CAST(%[1]s AS VARCHAR)",
		Sum:        "sum(CAST(%[1]s AS DECIMAL(38, 0)))",
		First:      "substr(%[1]s, 1, 1)",
		Last:       "substr(%[1]s, -1)",
		Length:     "length(%[1]s)",
		Size:       "length(to_utf8(%[1]s))",
	}
	return warehouse.Forms{
		Text: textOf, Decimal: textOf,
		Clock: func(value string, t model.Type) string {
			text := textOf(value, t)
			if t.Zone != "" {
				text = "replace(" + text + ", ' UTC')"
			}
			if t.Kind == model.Date || t.HasScale && t.Scale == 0 {
				return text
			}
			return d.WithoutZeros(text)
		},
		Year: func(value string, t model.Type) string {
			if t.Zone != "" {
				value += " AT TIME ZONE 'UTC'"
			}
			return "year(" + value + ")"
		},
		Double: "CAST(%[1]s AS DOUBLE)",
		Binary: "lower(to_hex(sha256(%[1]s)))",
	}.Digests(d)
}

func constant(text string, t model.Type) (string, bool) {
	quoted, isHeld := warehouse.WithoutNUL(literal)(text)
	if t.Kind == model.Binary {
		return "from_hex(" + quoted + ")", true
	}
	sql, ok := warehouse.Cast(quoted, t, map[model.Kind]string{
		model.String: "VARCHAR", model.Boolean: "BOOLEAN", model.Int64: "BIGINT",
		model.Decimal: "DECIMAL(%[1]d, %[2]d)",
		model.Float32: "REAL", model.Float64: "DOUBLE", model.Date: "DATE", model.Time: "TIME(6)",
		model.Timestamp: "TIMESTAMP(%[2]d)", "instant": "TIMESTAMP(%[2]d) WITH TIME ZONE",
	})
	return sql, ok && isHeld
}
