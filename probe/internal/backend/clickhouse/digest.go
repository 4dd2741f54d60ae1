package clickhouse

import (
	"fmt"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/rows/digest"
)

func (*server) Digests() *digest.Dialect {
	d := &digest.Dialect{
		Engine: model.ClickHouse, Literal: warehouse.WithoutNUL(literal), Constant: constant,
		Hash: "hex(SHA256(%[1]s))",
		Word: func(hash string, n int) string {
			return "reinterpretAsUInt64(reverse(unhex(" + warehouse.HexWord(hash, n) + ")))"
		},
		MostSlices:    15_000, // max_query_size is 256 KiB
		Digits:        "toString(%[1]s)",
		Integer:       "accurateCastOrNull(%[1]s, 'Int64')", // it may be worked out for NaN too
		CountDistinct: "uniqExact(%[1]s)",                   // a setting can make count(DISTINCT) an estimate
		First:         "substringUTF8(%[1]s, 1, 1)",
		Last:          "substringUTF8(%[1]s, -1)",
		Length:        "lengthUTF8(%[1]s)",
		Size:          "length(%[1]s)",
		Pad:           "leftPadUTF8(%[1]s, %[2]d, '0')",
	}
	spell := warehouse.Forms{
		Text: textOf,
		Decimal: func(value string, t model.Type) string {
			if t.Scale == 0 {
				return textOf(value, t)
			}
			return fmt.Sprintf("toDecimalString(%s, %d)", value, t.Scale)
		},
		Clock: func(value string, t model.Type) string {
			if t.Scale == 0 {
				return textOf(value, t)
			}
			return `replaceRegexpOne(` + textOf(value, t) + `, '[.]?0*$', '')`
		},
		Year: func(value string, t model.Type) string {
			if t.Kind == model.Timestamp {
				value += ", 'UTC'"
			}
			return "toYear(" + value + ")"
		},
		Double: "toFloat64(%[1]s)",
	}.Digests(d).Spell
	d.Spell = func(value string, t model.Type) digest.Column {
		column := spell(value, t)
		if column.Form == digest.Text { // which a full read refuses
			column.Unsure = "NOT isValidUTF8(" + column.SQL + ")"
		}
		return column
	}
	return d
}

func constant(text string, t model.Type) (string, bool) {
	quoted, isHeld := warehouse.WithoutNUL(literal)(text)
	switch t.Kind {
	case model.Float32, model.Float64: // a cast from text would not give the nearest
		function := map[model.Kind]string{model.Float32: "toFloat32", model.Float64: "toFloat64"}[t.Kind]
		return function + "(" + strings.NewReplacer("Infinity", "inf", "NaN", "nan").Replace(text) + ")", true
	case model.Timestamp:
		return fmt.Sprintf("parseDateTime64BestEffort(%s, %d, 'UTC')", quoted, t.Scale), true
	case model.Date:
		isHeld = text >= "1900" && text < "2300"
	}
	sql, ok := warehouse.Cast(quoted, t, map[model.Kind]string{
		model.String: "String", model.Boolean: "Bool", model.Int64: "Int64", model.Decimal: "Decimal(%[1]d, %[2]d)",
		model.Date: "Date32",
	})
	return sql, ok && isHeld
}
