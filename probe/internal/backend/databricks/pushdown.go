package databricks

import (
	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/rows/rowsql"
)

func (*server) Dialect() *rowsql.Server { return Dialect() }

// Dialect works with ANSI mode on or off. Without it a small
// decimal's text has an exponent, so that conversion is refused.
func Dialect() *rowsql.Server {
	return &rowsql.Server{
		Name: "Databricks", String: warehouse.WithoutNUL(literal), Constant: constant,
		TextType: "STRING", IntegerType: "BIGINT", FloatType: "DOUBLE", TimestampType: "TIMESTAMP_NTZ",
		ZonedTimestampType: "TIMESTAMP_LTZ",
		DecimalType:        warehouse.DecimalType, FloatKeys: true,
		Truncate:   "(%[1]s - %[1]s %% 1)",
		AsText:     map[model.Kind]string{model.Date: "CAST(%[1]s AS STRING)"},
		UTCClock:   "CAST(%[1]s AS TIMESTAMP_NTZ)", // the session is in UTC
		EqualLists: "(%[1]s <=> %[2]s)",
		EqualListsFailOn: func(t model.Type) bool {
			return warehouse.Holds(t, func(t model.Type) bool {
				return t.Kind == model.Map || t.Kind == model.JSON || t.Name != ""
			})
		},
		TrimLeft: "trim(LEADING %[2]s FROM %[1]s)", TrimRight: "trim(TRAILING %[2]s FROM %[1]s)",
		Lower: "lower(%[1]s)", LowerFailsOn: warehouse.LowerFailsOn,
		Levenshtein: "levenshtein(%[1]s, %[2]s)",
		Regex:       warehouse.JavaRegex("regexp_like(%[1]s, %[2]s)", "regexp_replace(%[1]s, %[2]s, %[3]s)"),
	}
}

func (*server) Plain(value string, t model.Type) string { return textOf(value, t) }
