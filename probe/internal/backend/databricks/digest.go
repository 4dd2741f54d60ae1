package databricks

import (
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/rows/digest"
)

// Digests works with ANSI mode on or off.
func (*server) Digests() *digest.Dialect {
	return warehouse.Forms{
		Text: textOf,
		Decimal: func(value string, t model.Type) string {
			if t.Scale > 6 { // where a cast may write an exponent
				return "format_number(" + value + ", '0." + strings.Repeat("0", t.Scale) + "')"
			}
			return textOf(value, t)
		},
		// The session is in UTC, and a cast leaves off the zeros that end a fraction.
		Clock:  func(value string, _ model.Type) string { return "CAST(" + value + " AS STRING)" },
		Year:   func(value string, _ model.Type) string { return "year(" + value + ")" },
		Double: "CAST(%[1]s AS DOUBLE)",
		Binary: "sha2(%[1]s, 256)",
	}.Digests(&digest.Dialect{
		Engine: model.Databricks, Literal: warehouse.WithoutNUL(literal), Constant: constant,
		Bytes: "CAST(%[1]s AS BINARY)", // a query's columns do not show their collation
		Hash:  "sha2(%[1]s, 256)",
		Word: func(hash string, n int) string {
			return "CAST(conv(" + warehouse.HexWord(hash, n) + ", 16, 10) AS BIGINT)"
		},
		MostSlices: warehouse.MostSlices,
		Digits:     "CAST(%[1]s AS STRING)",
		Sum:        "sum(CAST(%[1]s AS DECIMAL(28, 0)))",
	})
}

func constant(text string, t model.Type) (string, bool) {
	quoted, isHeld := warehouse.WithoutNUL(literal)(text)
	if t.Kind == model.Binary {
		return "unhex(" + quoted + ")", true
	}
	sql, ok := warehouse.Cast(quoted, t, map[model.Kind]string{
		model.String: "STRING", model.Boolean: "BOOLEAN", model.Int64: "BIGINT",
		model.Decimal: "DECIMAL(%[1]d, %[2]d)",
		model.Float32: "FLOAT", model.Float64: "DOUBLE", model.Date: "DATE", model.Time: "TIME(6)",
		model.Timestamp: "TIMESTAMP_NTZ", "instant": "TIMESTAMP_LTZ",
	})
	return sql, ok && isHeld
}
