package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/rows/rowsql"
)

const abilities = `SELECT current_setting('server_encoding') = 'UTF8',
	EXISTS (SELECT FROM pg_catalog.pg_collation
		WHERE collname = 'und-x-icu' AND collnamespace = 'pg_catalog'::regnamespace)`

// beyondJSONB finds a NUL, or outside any string an exponent that numeric may not hold.
const beyondJSONB = `(strpos(replace(%[1]s, E'\\\\', ''), E'\\u0000') > 0 OR
	regexp_replace(%[1]s, E'"([^"\\\\]|\\\\.)*"', '', 'g') ~ '[eE][+-]?[0-9]{5}')`

// halfSurrogate finds what is left of the escapes for surrogates once the whole pairs are gone.
const halfSurrogate = `regexp_replace(%[1]s, E'\\\\\\\\|\\\\ud[89ab]..\\\\ud[c-f]..', '_', 'gi') ~* E'\\\\ud[89a-f]'`

// canonicalJSON keeps as text a document that jsonb cannot hold, and one that
// repeats a key, which shows in the colon that jsonb drops with it.
const canonicalJSON = `CASE WHEN ` + beyondJSONB + ` OR ` + halfSurrogate + ` THEN to_jsonb(%[1]s)
	WHEN length(regexp_replace(regexp_replace(%[1]s, E'\\\\u003[aA]', ':', 'g'), '[^:]', '', 'g')) =
		length(regexp_replace(CAST(CAST(%[1]s AS jsonb) AS text), '[^:]', '', 'g'))
	THEN jsonb_build_array(CAST(%[1]s AS jsonb)) ELSE to_jsonb(%[1]s) END`

// canonicalInterval keeps the months apart, since to Postgres a month equals 30 days.
const canonicalInterval = `ARRAY[date_trunc('month', CAST(%[1]s AS interval)),
	CAST(%[1]s AS interval) - date_trunc('month', CAST(%[1]s AS interval))]`

// Dialect asks whether the server counts text in characters, and has ICU to lowercase it.
func (c *conn) Dialect(ctx context.Context) (*rowsql.Server, error) {
	var isUTF8, hasICU bool
	if err := c.read(ctx, func(s *session) error {
		return s.db.QueryRow(ctx, abilities).Scan(&isUTF8, &hasICU)
	}); err != nil {
		return nil, err
	}
	dialect := &rowsql.Server{
		Name: "Postgres", String: literal, Constant: constant,
		TextType: "text", IntegerType: "bigint", FloatType: "float8", TimestampType: "timestamp",
		ZonedTimestampType: "timestamptz",
		DecimalType:        func(int, int) string { return "numeric" },
		UnboundedDecimals:  true, DecimalsRoundOnce: true, FloatKeys: true,
		Truncate:   "trunc(%[1]s)",
		AsText:     map[model.Kind]string{model.Date: "CAST(%[1]s AS text)", model.Decimal: "CAST(%[1]s AS text)"},
		UTCClock:   "(%[1]s AT TIME ZONE 'UTC')",
		EqualLists: "%[1]s = %[2]s", SortsLists: true,
		Canonical: map[model.Kind]string{
			model.JSONB: "CAST(%[1]s AS jsonb)", model.JSON: canonicalJSON, model.Interval: canonicalInterval,
		},
		JSONFailsOn:     beyondJSONB,
		ShortestFloat32: "CAST(CAST(%[1]s AS text) AS float8)",
		ShortestDecimal: "CAST(CAST(%[1]s AS text) AS numeric)",
	}
	if !isUTF8 {
		return dialect, nil
	}
	dialect.TrimLeft, dialect.TrimRight = "ltrim(%[1]s, %[2]s)", "rtrim(%[1]s, %[2]s)"
	dialect.Lower, dialect.LowerFailsOn = `lower(%[1]s COLLATE "C")`, `[^\u0001-\u007F]`
	if hasICU {
		dialect.Lower = `CASE WHEN octet_length(%[1]s) = length(%[1]s) THEN lower(%[1]s COLLATE "C") ` +
			`ELSE lower(%[1]s COLLATE pg_catalog."und-x-icu") COLLATE "C" END`
		dialect.LowerFailsOn = ""
	}
	dialect.Regex = rowsql.RegexSyntax{
		Finds: "(%[1]s ~ %[2]s)", ReplaceAll: "regexp_replace(%[1]s, %[2]s, %[3]s, 'g')", Start: "^", End: "$",
		Character: func(c rune) string { return fmt.Sprintf(`\U%08X`, c) },
		Group:     `\%[1]d`, WholeMatch: `\&`, Escape: strings.NewReplacer(`\`, `\\`),
	}
	return dialect, nil
}

// literal means the same whatever standard_conforming_strings is.
func literal(text string) (string, bool) {
	return "E'" + strings.NewReplacer(`\`, `\\`, `'`, `''`).Replace(text) + "'", !strings.Contains(text, "\x00")
}

func (c *conn) Table(ctx context.Context, source model.Source) (table driver.ServerTable, err error) {
	err = c.read(ctx, func(s *session) error {
		found, types, err := s.findTable(ctx, source)
		if err != nil {
			return err
		}
		table.From = sqldb.Quote(found.Name...)
		if source.Where != "" {
			table.From = "(SELECT * FROM " + table.From + driver.Where(source) + ")"
		}
		table.Schema = found.typed(types, model.OwnReading).Schema
		for i, ref := range found.types {
			column := &table.Schema[i]
			var value string
			value, column.Type = asCompared(sqldb.Quote(column.Name), types[ref].base(), s.moneyScale)
			table.Columns = append(table.Columns, value)
		}
		table.UniqueBy, err = s.enforcedKey(ctx, found)
		return err
	})
	return table, err
}

func (c *conn) Counts(ctx context.Context, statement string, n int) ([]int64, error) {
	counts, fields := make([]int64, n), make([]any, n)
	for i := range counts {
		fields[i] = &counts[i]
	}
	return counts, c.read(ctx, func(s *session) error {
		return s.db.QueryRow(ctx, statement, pgx.QueryExecModeExec).Scan(fields...)
	})
}

// asCompared reads a value so that "=" finds equal what the local engine would.
func asCompared(value string, t *pgType, moneyScale int) (string, model.Type) {
	own := t.own()
	switch kind := own.Kind; {
	case t.class == arrayClass:
		item, itemType := asCompared("item", t.inner.base(), moneyScale)
		own.Elem = &itemType
		if itemType.Kind == model.Decimal && item != "item" {
			value = "CAST(" + value + " AS numeric[])"
		} else if item != "item" { // by way of the array's text, which keeps each item's own
			value = fmt.Sprintf(`(CAST(CAST(%s AS text) AS text[]) COLLATE "C")`, value)
		}
	case t.oid == moneyOID:
		return "CAST(" + value + " AS numeric)", model.Type{
			Kind:      model.Decimal,
			Precision: 19,
			Scale:     moneyScale,
			HasScale:  true,
		}
	case kind == model.Uint32:
		value = "CAST(" + value + " AS bigint)"
	case kind.IsNumeric(), kind == model.Boolean, kind == model.Binary, kind == model.Date, kind == model.Time,
		kind == model.Timestamp:
	case kind == model.String, kind == model.UUID, kind == model.JSON, kind == model.JSONB, kind == model.Interval:
		value = asText(value, t)
	default:
		value, own = asText(value, t), model.Type{Kind: model.String}
	}
	return value, own
}
