package bigquery

import (
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/rows/rowsql"
)

func (*server) Dialect() *rowsql.Server { return Dialect() }

// Dialect uses BIGNUMERIC, which holds every other exact type, since a CAST can name no size.
func Dialect() *rowsql.Server {
	return &rowsql.Server{
		Name: "BigQuery", String: literal, Constant: constant,
		TextType: "STRING", IntegerType: "INT64", FloatType: "FLOAT64", TimestampType: "DATETIME",
		ZonedTimestampType: "TIMESTAMP",
		DecimalType:        func(int, int) string { return "BIGNUMERIC" }, UnboundedDecimals: true,
		Truncate:   "TRUNC(%[1]s)",
		AsText:     map[model.Kind]string{model.Date: "CAST(%[1]s AS STRING)"},
		UTCClock:   "DATETIME(%[1]s, 'UTC')",
		EqualLists: "TO_JSON_STRING(%[1]s) = TO_JSON_STRING(%[2]s)", // arrays have no "="
		EqualListsFailOn: func(t model.Type) bool { // as JSON, -0.0 is not 0.0, and JSON's null is NULL
			return warehouse.Holds(t, func(t model.Type) bool { return t.Kind.IsFloat() || t.Kind == model.JSON })
		},
		TrimLeft: "LTRIM(%[1]s, %[2]s)", TrimRight: "RTRIM(%[1]s, %[2]s)",
		Lower: "LOWER(%[1]s)", LowerFailsOn: warehouse.LowerFailsOn,
		Levenshtein: "EDIT_DISTANCE(%[1]s, %[2]s)",
		Regex: rowsql.RegexSyntax{
			Finds: "REGEXP_CONTAINS(%[1]s, %[2]s)", ReplaceAll: "REGEXP_REPLACE(%[1]s, %[2]s, %[3]s)", Start: `\A`,
			End:       `\z`,
			Character: warehouse.Character, Group: `\%[1]d`, WholeMatch: `\0`, Escape: strings.NewReplacer(`\`, `\\`),
			Perl: true,
		},
	}
}

func (*server) Plain(value string, t model.Type) string {
	switch {
	case t.Kind == model.String && t.Name != "":
		return "COLLATE(" + value + ", '')"
	case t.Kind == model.String:
		return value
	case t.Kind == model.JSON:
		return "IF(" + value + " IS NULL, NULL, TO_JSON_STRING(" + value + "))"
	case t.Name == "GEOGRAPHY":
		return "ST_ASTEXT(" + value + ")"
	}
	return "CAST(" + value + " AS STRING)"
}
