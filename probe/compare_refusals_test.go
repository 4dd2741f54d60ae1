package probe_test

import (
	"strings"
	"testing"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/backend/bigquery"
	"driftline/probe/internal/backend/databricks"
	"driftline/probe/internal/backend/postgres"
	"driftline/probe/internal/backend/snowflake"
	"driftline/probe/internal/backend/trino"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/rows/rowsql"
	"driftline/probe/internal/testkit/testdb"
)

const everyServer = "bigquery databricks postgres snowflake trino"

func replacing(pattern string) compare.Rule {
	return compare.Rule{RegexReplace: []compare.Replacement{{From: pattern, To: "-"}}}
}

// refusals pins who refuses a column before reading a row. The random tests leave out what is refused,
// so they would not notice a server that came to refuse more.
var refusals = []struct {
	source, target string
	rule           compare.Rule
	isKey          bool
	refusedBy      string
}{
	{source: "int32", target: "decimal(9, 2)"},
	{source: "float32", target: "float64"},
	{source: "timestamp(3)", target: "timestamp(6)"},
	{source: "timestamp(6)", target: "timestamp('UTC', 6)"},
	{source: "timestamp(9)", target: "timestamp('UTC', 9)", refusedBy: everyServer},
	{source: "date", target: "string", refusedBy: everyServer},
	{source: "json", target: "json"},
	{source: "uuid", target: "string"},
	{source: "array<int64>", target: "array<int64>", refusedBy: "snowflake"},
	{source: "array<float64>", target: "array<float64>", refusedBy: "bigquery snowflake"},
	{source: "array<int64>", target: "array<float64>", refusedBy: everyServer},

	{source: "int32", target: "decimal(9, 2)", isKey: true},
	{source: "uuid", target: "string", isKey: true},
	{source: "float64", target: "float64", isKey: true, refusedBy: "bigquery snowflake trino"},
	{source: "int64", target: "string", isKey: true, refusedBy: everyServer},
	{source: "array<int64>", target: "array<int64>", isKey: true, refusedBy: everyServer},

	{source: "string", target: "string", rule: compare.Rule{NullValues: []any{"N/A"}}},
	{source: "float64", target: "float64", rule: compare.Rule{NullValues: []any{-999}}},
	{source: "string", target: "string", rule: replacing(`\d+`)},
	{source: "string", target: "string", rule: replacing(`an|ant`), refusedBy: "postgres snowflake"},
	{source: "string", target: "string", rule: replacing(`x*`), refusedBy: everyServer},
	{source: "string", target: "string", rule: replacing(`\bx`), refusedBy: everyServer},
	{source: "string", target: "string", rule: compare.Rule{WhitespaceMode: compare.TrimBoth}},
	{source: "string", target: "string", rule: compare.Rule{CaseInsensitive: new(true)}},
	{source: "string", target: "string", rule: compare.Rule{ValueMap: []compare.Replacement{{From: "M", To: "Male"}}}},
	{source: "int64", target: "string", rule: compare.Rule{PadZeros: new(5)}},
	{source: "float64", target: "string", rule: compare.Rule{PadZeros: new(5)}, refusedBy: everyServer},
	{source: "string", target: "timestamp(6)", rule: compare.Rule{DatetimeFormat: "%d/%m/%Y"}},
	{source: "string", target: "timestamp(6)", rule: compare.Rule{DatetimeFormat: "%d %b %Y"}, refusedBy: everyServer},
	{
		source: "timestamp(6)", target: "timestamp('UTC', 6)", rule: compare.Rule{AssumeTimezone: "Europe/Oslo"},
		refusedBy: everyServer,
	},
	{source: "string", target: "int64", rule: compare.Rule{CastTo: compare.CastInt64}},
	{source: "string", target: "float64", rule: compare.Rule{CastTo: compare.CastFloat64}},
	{source: "date", target: "string", rule: compare.Rule{CastTo: compare.CastString}},
	{source: "timestamp(6)", target: "date", rule: compare.Rule{CastTo: compare.CastDate}},
	{source: "date", target: "int64", rule: compare.Rule{CastTo: compare.CastInt64}, refusedBy: everyServer},
	{source: "float64", target: "decimal(9, 2)", rule: compare.Rule{AbsoluteTolerance: new(0.01)}},
	{source: "int64", target: "int64", rule: compare.Rule{RelativeTolerance: new(1e-200)}, refusedBy: everyServer},
	{source: "string", target: "string", rule: compare.Rule{MaxLevenshteinDistance: new(1)}, refusedBy: "postgres"},
	{source: "string", target: "string", rule: compare.Rule{MinJaroWinklerSimilarity: new(0.9)}, refusedBy: everyServer},
}

func TestEachServerRefusesJustWhatItCannotDoExactly(t *testing.T) {
	for name, dialect := range map[string]*rowsql.Server{
		"bigquery": bigquery.Dialect(), "databricks": databricks.Dialect(), "snowflake": snowflake.Dialect(),
		"trino": trino.Dialect(),
	} {
		t.Run(name, func(t *testing.T) { checkRefusals(t, name, dialect) })
	}
	t.Run("postgres", func(t *testing.T) {
		conn, err := postgres.Open(t.Context(), testdb.Postgres(t).Connection)
		mustSucceed(t, err)
		defer conn.Close()
		dialect, err := conn.(driver.Pushdown).Dialect(t.Context())
		mustSucceed(t, err)
		checkRefusals(t, "postgres", dialect)
	})
}

func checkRefusals(t *testing.T, name string, dialect *rowsql.Server) {
	input := func(spelled string) compare.Input {
		v, err := model.ParseType(spelled)
		mustSucceed(t, err)
		return compare.Input{Schema: model.Schema{{Name: "id", Type: model.Type{Kind: model.Int64}}, {Name: "v", Type: v}}}
	}
	table := rowsql.Table{From: "t", Columns: []string{"id", "v"}}
	for i, c := range refusals {
		settings := compare.DiffSettings("id")
		if c.isKey {
			settings.PrimaryKeys = []string{"v"}
		}
		c.rule.ColumnNames = []string{"v"}
		settings.Rules = []compare.Rule{c.rule}
		plan, err := compare.Resolve(settings, input(c.source), input(c.target))
		mustSucceed(t, err)
		_, err = rowsql.Compile(plan, dialect, table, table)
		if (err != nil) != strings.Contains(c.refusedBy, name) {
			t.Errorf("case %d, %s against %s, should be refused by %q; got %v", i, c.source, c.target, c.refusedBy, err)
		}
	}
	plan, err := compare.Resolve(compare.DiffSettings("id"), input("json"), input("json"))
	mustSucceed(t, err)
	query, err := rowsql.Compile(plan, dialect, table, table)
	mustSucceed(t, err)
	if match := query.Matches()[0]; name != "postgres" && (match.Inexact != "" || match.Caveat == "") {
		t.Errorf("two documents that differ should be a mismatch with a caveat, and no refusal: %+v", match)
	}
	if _, err := dialect.Step(compare.Step{Op: "unheard_of"}, "v"); err == nil {
		t.Error("an unknown step passes values through")
	}
}
