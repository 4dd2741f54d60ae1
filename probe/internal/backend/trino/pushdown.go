package trino

import (
	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/rows/rowsql"
)

func (*server) Dialect() *rowsql.Server { return Dialect() }

// Dialect says how the server spells SQL, and what it can do exactly.
func Dialect() *rowsql.Server {
	return &rowsql.Server{
		Name: "Trino", String: warehouse.WithoutNUL(literal), Constant: constant,
		TextType: "VARCHAR", IntegerType: "BIGINT", FloatType: "DOUBLE", TimestampType: "TIMESTAMP(6)",
		ZonedTimestampType: "TIMESTAMP(6) WITH TIME ZONE",
		DecimalType:        warehouse.DecimalType,
		Truncate:           "truncate(%[1]s)",
		AsText: map[model.Kind]string{
			model.Date:    "CAST(%[1]s AS VARCHAR)",
			model.Decimal: "CAST(%[1]s AS VARCHAR)",
		},
		UTCClock:   "CAST(%[1]s AT TIME ZONE 'UTC' AS TIMESTAMP(12))",
		EqualLists: "(%[1]s IS NOT DISTINCT FROM %[2]s)",
		EqualListsFailOn: func(t model.Type) bool { // a map ignores the order of its entries, and a char its padding
			return warehouse.Holds(t, func(t model.Type) bool {
				return t.Kind == model.Map || t.Kind == model.Unknown || t.Name == "char"
			})
		},
		TrimLeft: "trim(LEADING %[2]s FROM %[1]s)", TrimRight: "trim(TRAILING %[2]s FROM %[1]s)",
		Lower: "lower(%[1]s)", LowerFailsOn: warehouse.LowerFailsOn,
		Levenshtein: "levenshtein_distance(%[1]s, %[2]s)",
		Regex:       warehouse.JavaRegex("regexp_like(%[1]s, %[2]s)", "regexp_replace(%[1]s, %[2]s, %[3]s)"),
	}
}

func (*server) Plain(value string, t model.Type) string { return textOf(value, t) }
