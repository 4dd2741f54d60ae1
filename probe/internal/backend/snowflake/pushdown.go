package snowflake

import (
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/rows/rowsql"
)

func (*server) Dialect() *rowsql.Server { return Dialect() }

// Dialect takes regular expressions to be POSIX's, as the manual says they are.
func Dialect() *rowsql.Server {
	return &rowsql.Server{
		Name: "Snowflake", String: warehouse.WithoutNUL(literal), Constant: constant,
		TextType: "VARCHAR", IntegerType: "BIGINT", FloatType: "DOUBLE", TimestampType: "TIMESTAMP_NTZ",
		ZonedTimestampType: "TIMESTAMP_TZ",
		DecimalType:        warehouse.DecimalType,
		Truncate:           "TRUNC(%[1]s, 0)",
		AsText: map[model.Kind]string{
			model.Date:    "TO_CHAR(CAST(%[1]s AS DATE), 'YYYY-MM-DD')",
			model.Decimal: "CAST(%[1]s AS VARCHAR)",
		},
		UTCClock: "CAST(CONVERT_TIMEZONE('UTC', %[1]s) AS TIMESTAMP_NTZ)",
		TrimLeft: "LTRIM(%[1]s, %[2]s)", TrimRight: "RTRIM(%[1]s, %[2]s)",
		Lower: "LOWER(%[1]s)", LowerFailsOn: warehouse.LowerFailsOn,
		Levenshtein: "EDITDISTANCE(%[1]s, %[2]s)",
		Regex: rowsql.RegexSyntax{
			Finds: "(REGEXP_COUNT(%[1]s, %[2]s) > 0)", ReplaceAll: "REGEXP_REPLACE(%[1]s, %[2]s, %[3]s)", Start: "^",
			End:       "$",
			Character: warehouse.Character, Group: `\%[1]d`, WholeMatch: `\0`, Escape: strings.NewReplacer(`\`, `\\`),
		},
	}
}

func (s *server) Plain(value string, t model.Type) string {
	if strings.HasPrefix(t.Name, "COLLATE ") {
		return "COLLATE(" + value + ", '')"
	}
	return s.Exact(value, t)
}
