package bigquery

import (
	"fmt"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/rows/digest"
)

func (s *server) Digests() *digest.Dialect {
	return warehouse.Forms{
		Text: func(value string, t model.Type) string {
			if t.Kind != model.String && t.Kind != model.JSON { // which the API may spell otherwise than SQL does
				return ""
			}
			return s.Plain(value, t)
		},
		Decimal: func(value string, t model.Type) string { return fmt.Sprintf("FORMAT('%%.%df', %s)", t.Scale, value) },
		Clock: func(value string, t model.Type) string {
			// A fraction has three or six digits, and is left off if it is zero.
			return fmt.Sprintf(`REGEXP_REPLACE(CAST(%s AS STRING), r'(\.\d*[1-9])0+$', r'\1')`, utcClock(value, t))
		},
		Year:   func(value string, t model.Type) string { return "EXTRACT(YEAR FROM " + utcClock(value, t) + ")" },
		Double: "(%[1]s)",
		Binary: "TO_HEX(SHA256(%[1]s))",
	}.Digests(&digest.Dialect{
		Engine: model.BigQuery, Literal: literal, Constant: constant,
		Bytes: "CAST(%[1]s AS BYTES)", // a query's columns do not show their collation
		Hash:  "TO_HEX(SHA256(%[1]s))",
		Word: func(hash string, n int) string {
			return "CAST(CONCAT('0x', " + warehouse.HexWord(hash, n) + ") AS INT64)"
		},
		MostSlices:  warehouse.MostSlices,
		Digits:      "CAST(%[1]s AS STRING)",
		Integer:     "CAST(%[1]s AS INT64)",
		Sum:         "SUM(CAST(%[1]s AS BIGNUMERIC))",
		TrimsByName: true,
	})
}

func literal(text string) (string, bool) { return quoted(text, "'"), true }

func utcClock(value string, t model.Type) string {
	if t.Zone == "" {
		return value
	}
	return fmt.Sprintf(Dialect().UTCClock, value)
}

func constant(text string, t model.Type) (string, bool) {
	if t.Kind == model.Binary {
		return "FROM_HEX('" + text + "')", true
	}
	decimal := "BIGNUMERIC"
	if t.Scale <= 9 && t.Precision-t.Scale <= 29 {
		decimal = "NUMERIC"
	}
	sql, ok := warehouse.Cast(quoted(text, "'"), t, map[model.Kind]string{
		model.String: "STRING", model.Boolean: "BOOL", model.Int64: "INT64", model.Decimal: decimal,
		model.Float64: "FLOAT64", model.Date: "DATE", model.Time: "TIME",
		model.Timestamp: "DATETIME", "instant": "TIMESTAMP",
	})
	return sql, ok && (t.Kind != model.Timestamp || t.Scale <= 6)
}
