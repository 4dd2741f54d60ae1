package snowflake

import (
	"fmt"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/rows/digest"
)

// Digests names each format, so that none of the session's plays a part.
func (s *server) Digests() *digest.Dialect {
	d := &digest.Dialect{
		Engine: model.Snowflake, Literal: warehouse.WithoutNUL(literal), Constant: constant,
		Bytes: "HEX_ENCODE(%[1]s)", // a query's columns do not show their collation
		Hash:  "SHA2(%[1]s, 256)",
		Word: func(hash string, n int) string {
			return "TO_NUMBER(" + warehouse.HexWord(hash, n) + ", 'XXXXXXXXXXXXXXX')"
		},
		MostSlices:  warehouse.MostSlices,
		Digits:      "CAST(%[1]s AS VARCHAR)",
		Sum:         "SUM(CAST(%[1]s AS BIGINT))", // which has 38 digits here
		Length:      "LENGTH(%[1]s)",
		TrimsByName: true,
	}
	spell := warehouse.Forms{
		Text: s.Plain, Decimal: s.Exact,
		Clock: func(value string, t model.Type) string {
			if t.Kind == model.Date {
				return "TO_CHAR(CAST(" + value + " AS DATE), 'YYYY-MM-DD')"
			}
			if t.Kind == model.Time {
				return d.WithoutZeros("TO_CHAR(CAST(" + value + " AS TIME), 'HH24:MI:SS.FF9')")
			}
			return d.WithoutZeros("TO_CHAR(" + utcClock(value, t) + ", 'YYYY-MM-DD HH24:MI:SS.FF9')")
		},
		Year:   func(value string, t model.Type) string { return "YEAR(" + utcClock(value, t) + ")" },
		Double: "(%[1]s)",
		Binary: "SHA2(%[1]s, 256)",
	}.Digests(d).Spell
	d.Spell = func(value string, t model.Type) digest.Column {
		column := spell(value, t)
		if t.Kind == model.Decimal && t.Scale == 0 { // as every integer is
			column.Integer = value
		}
		return column
	}
	return d
}

func utcClock(value string, t model.Type) string {
	if t.Zone != "" {
		return fmt.Sprintf(Dialect().UTCClock, value)
	}
	return "CAST(" + value + " AS TIMESTAMP_NTZ)"
}

func constant(text string, t model.Type) (string, bool) {
	if t.Kind == model.Binary {
		return "TO_BINARY('" + text + "', 'HEX')", true
	}
	if t.Kind.IsFloat() {
		text = strings.Replace(text, "Infinity", "inf", 1)
	}
	quoted, isHeld := warehouse.WithoutNUL(literal)(text)
	sql, ok := warehouse.Cast(quoted, t, map[model.Kind]string{
		model.String: "VARCHAR", model.Boolean: "BOOLEAN", model.Int64: "BIGINT",
		model.Decimal: "DECIMAL(%[1]d, %[2]d)",
		model.Float64: "DOUBLE", model.Date: "DATE", model.Time: "TIME",
		model.Timestamp: "TIMESTAMP_NTZ", "instant": "TIMESTAMP_TZ",
	})
	return sql, ok && isHeld
}
