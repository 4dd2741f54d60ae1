package quality

import (
	"fmt"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
)

// A dialect spells rules for one engine. An empty template means the standard's SQL where its comment gives
// that, and otherwise that the rules which need it are unchecked.
type dialect struct {
	// Server has the literals, the names of types and the regular expressions. A driver that can push
	// a comparison down supplies its own, and also reads each column so that "=" compares bytes.
	*rowsql.Server
	engine  model.Engine
	isLocal bool
	// isRE2 is whether patterns are read as Go reads them.
	isRE2 bool

	// text reads a column that is not a number or an instant as text. exact makes "=" compare that text's bytes.
	text, exact string
	length      string // length(%s), in characters
	latest      string // max(%s)
	remainder   string // mod(%s, %s)
	// decimal is an exact number, given its digits and its scale. Without it, the digits are one.
	decimal string
	instant string // a CAST of the text of a UTC clock
	// isNumber is false of NaN, where that is greater than any number.
	isNumber string
	// countDistinct counts the distinct rows of some columns, among those that hold no NULL.
	// It takes the list of columns, and the condition that none is NULL.
	countDistinct string

	// anyItem takes a list, a name for its item, and a condition on that. mapItems takes a list, a name and a value.
	anyItem, mapItems string
	countItems        string
	// repeats is whether a list holds an item twice, NULL aside.
	repeats            string
	mapKeys, mapValues string
}

const distinctRows = "count(DISTINCT CASE WHEN %[2]s THEN ROW(%[1]s) END)"

// localDialect is that of the embedded engine, whose values have the types of [embedded.StorageType].
var localDialect = dialect{
	Server: &rowsql.Server{
		Name: "DuckDB", String: func(text string) (string, bool) { return embedded.Literal(text), true },
		TextType: "VARCHAR", FloatType: "DOUBLE", TrimRight: "rtrim(%[1]s, %[2]s)",
		Regex: rowsql.RegexSyntax{Finds: "regexp_matches(%[1]s, %[2]s)"},
	},
	isLocal: true, isRE2: true,
	instant: "CAST('%[1]s' AS TIMESTAMP)", isNumber: "NOT isnan(%[1]s)", countDistinct: distinctRows,
	anyItem:    "(len(list_filter(%[1]s, lambda %[2]s: %[3]s)) > 0)",
	mapItems:   "list_transform(%[1]s, lambda %[2]s: %[3]s)",
	countItems: "len(%[1]s)", repeats: "(list_unique(%[1]s) < list_count(%[1]s))",
	mapKeys:   "list_transform(%[1]s, lambda entry: entry.f0)",
	mapValues: "list_transform(%[1]s, lambda entry: entry.f1)",
}

var serverDialects = map[model.Engine]dialect{
	model.Postgres: {
		isNumber: "%[1]s <> 'NaN'", countDistinct: distinctRows,
		anyItem:    "EXISTS (SELECT FROM unnest(%[1]s) AS %[2]s WHERE %[3]s)",
		countItems: "cardinality(%[1]s)",
		repeats:    "(SELECT count(DISTINCT item) < count(item) FROM unnest(%[1]s) AS item)",
	},
	model.Redshift: {
		Server: &rowsql.Server{
			Name: "Redshift", String: warehouse.WithoutNUL(escaped),
			TextType: "VARCHAR(MAX)", FloatType: "FLOAT8", TimestampType: "TIMESTAMP",
			ZonedTimestampType: "TIMESTAMPTZ",
			TrimRight:          "rtrim(%[1]s, %[2]s)",
		},
		exact:    "COLLATE(%[1]s || '.', 'case_sensitive')", // its "=" ignores closing blanks
		isNumber: "CAST(%[1]s AS FLOAT8) <> CAST('NaN' AS FLOAT8)",
	},
	model.MySQL: {
		Server: &rowsql.Server{
			// In hex, text means the same in every SQL mode.
			Name: "MySQL", String: func(text string) (string, bool) {
				return fmt.Sprintf("_utf8mb4 X'%x'", text),
					true
			},
			TextType: "CHAR", FloatType: "DOUBLE", TrimRight: "TRIM(TRAILING %[2]s FROM %[1]s)",
			Regex: rowsql.RegexSyntax{
				Finds: "(CONVERT(%[1]s USING utf8mb4) COLLATE utf8mb4_bin REGEXP %[2]s)", Start: `\A`, End: `\z`,
				Character: func(c rune) string { return fmt.Sprintf(`\x{%X}`, c) }, Perl: true,
			},
		},
		text: "CONVERT(%[1]s USING utf8mb4)", exact: "CAST(%[1]s AS BINARY)", length: "char_length(%[1]s)",
		instant: "CAST('%[1]s' AS DATETIME(6))", countDistinct: "count(DISTINCT %[1]s)",
	},
	model.ClickHouse: {
		Server: &rowsql.Server{
			Name: "ClickHouse", String: warehouse.WithoutNUL(escaped), TextType: "Nullable(String)",
			FloatType: "Float64",
			Regex:     rowsql.RegexSyntax{Finds: "match(%[1]s, %[2]s)"},
		},
		isRE2: true, text: "toString(%[1]s)", length: "lengthUTF8(%[1]s)", latest: "maxOrNull(%[1]s)",
		remainder: "modulo(%[1]s, %[2]s)", decimal: "toDecimal256('%[1]s', %[2]d)",
		instant: "toDateTime64('%[1]s', 6, 'UTC')", isNumber: "NOT isNaN(%[1]s)",
		anyItem: "arrayExists(%[2]s -> ifNull(%[3]s, 0), %[1]s)", mapItems: "arrayMap(%[2]s -> %[3]s, %[1]s)",
		countItems: "length(%[1]s)",
		repeats:    "(length(arrayDistinct(%[1]s)) < arrayCount(item -> item IS NOT NULL, %[1]s))",
		mapKeys:    "mapKeys(%[1]s)", mapValues: "mapValues(%[1]s)",
	},
	model.Trino: {
		decimal: "DECIMAL '%[1]s'", countDistinct: distinctRows,
		anyItem: "any_match(%[1]s, %[2]s -> %[3]s)", mapItems: "transform(%[1]s, %[2]s -> %[3]s)",
		countItems: "cardinality(%[1]s)", repeats: lambdaRepeats,
		mapKeys: "map_keys(%[1]s)", mapValues: "map_values(%[1]s)",
	},
	model.Databricks: {
		isNumber: "NOT isnan(%[1]s)", countDistinct: "count(DISTINCT %[1]s)",
		anyItem: "exists(%[1]s, %[2]s -> %[3]s)", mapItems: "transform(%[1]s, %[2]s -> %[3]s)",
		countItems: "cardinality(%[1]s)", repeats: lambdaRepeats,
		mapKeys: "map_keys(%[1]s)", mapValues: "map_values(%[1]s)",
	},
	model.Snowflake: {isNumber: "%[1]s <> CAST('NaN' AS DOUBLE)"},
	model.BigQuery: {
		decimal:    "BIGNUMERIC '%[1]s'",
		anyItem:    "EXISTS (SELECT 1 FROM UNNEST(%[1]s) AS %[2]s WHERE %[3]s)",
		mapItems:   "ARRAY(SELECT %[3]s FROM UNNEST(%[1]s) AS %[2]s WHERE %[3]s IS NOT NULL)",
		countItems: "ARRAY_LENGTH(%[1]s)",
		repeats:    "(SELECT COUNT(DISTINCT item) < COUNT(item) FROM UNNEST(%[1]s) AS item)",
	},
}

const lambdaRepeats = "(cardinality(array_distinct(filter(%[1]s, item -> item IS NOT NULL))) < " +
	"cardinality(filter(%[1]s, item -> item IS NOT NULL)))"

// escaped quotes text for an engine in which a backslash escapes.
func escaped(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `''`).Replace(text) + "'"
}

// quote spells a name, or a dotted path of names.
func (d dialect) quote(segments ...string) string {
	mark := d.engine.Traits().NameQuote
	escape := strings.NewReplacer(mark, mark+mark)
	switch {
	case mark == "":
		mark, escape = `"`, strings.NewReplacer(`"`, `""`)
	case d.engine == model.BigQuery, d.engine == model.ClickHouse:
		escape = strings.NewReplacer(`\`, `\\`, mark, `\`+mark)
	}
	quoted := make([]string, len(segments))
	for i, segment := range segments {
		quoted[i] = mark + escape.Replace(segment) + mark
	}
	return strings.Join(quoted, ".")
}

// fill fills in a template, or says that the engine has none for what is wanted.
func (d dialect) fill(template, wanted string, args ...any) (string, error) {
	if template == "" {
		return "", refusal("driftline cannot %s on %s", wanted, d.Name)
	}
	return fmt.Sprintf(template, args...), nil
}
