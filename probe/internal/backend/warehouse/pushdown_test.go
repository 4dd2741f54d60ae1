package warehouse_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/testkit/pushdowntest"
	"driftline/probe/internal/testkit/rowtest"
)

// typeName names the column type that holds t, or is empty if the fixture's server has none.
func (f *fixture) typeName(t model.Type) string {
	names := map[string][4]string{ // Trino, Databricks, Snowflake, BigQuery
		"boolean": {"BOOLEAN", "BOOLEAN", "BOOLEAN", "BOOL"}, "string": {"VARCHAR", "STRING", "VARCHAR", "STRING"},
		"date":  {"DATE", "DATE", "DATE", "DATE"},
		"int32": {"INTEGER", "INT"}, "int64": {"BIGINT", "BIGINT", "BIGINT", "INT64"},
		"float32": {"REAL", "FLOAT"}, "float64": {"DOUBLE", "DOUBLE", "DOUBLE", "FLOAT64"},
		"decimal(9, 2)":       {"DECIMAL(9, 2)", "DECIMAL(9, 2)", "DECIMAL(9, 2)", "NUMERIC(9, 2)"},
		"decimal(38, 10)":     {"DECIMAL(38, 10)", "DECIMAL(38, 10)", "DECIMAL(38, 10)"},
		"decimal(38, 0)":      {"DECIMAL(38, 0)", "DECIMAL(38, 0)", "DECIMAL(38, 0)"},
		"timestamp(3)":        {"TIMESTAMP(3)"},
		"timestamp(6)":        {"TIMESTAMP(6)", "TIMESTAMP_NTZ", "TIMESTAMP_NTZ", "DATETIME"},
		"timestamp('UTC', 6)": {"TIMESTAMP(6) WITH TIME ZONE", "TIMESTAMP", "TIMESTAMP_TZ", "TIMESTAMP"},
		"array<int64>":        {"ARRAY(BIGINT)", "ARRAY<BIGINT>"}, "array<int32>": {"ARRAY(INTEGER)", "ARRAY<INT>"},
		"array<float64>": {"ARRAY(DOUBLE)", "ARRAY<DOUBLE>"},
	}
	return names[t.String()][map[model.Engine]int{model.Databricks: 1, model.Snowflake: 2, model.BigQuery: 3}[f.engine]]
}

func (f *fixture) value(text *string, t model.Type) string {
	switch {
	case text == nil:
		return "CAST(NULL AS " + f.typeName(t) + ")"
	case t.Kind != model.Array:
		return "CAST(" + f.literal(*text) + " AS " + f.typeName(t) + ")"
	}
	elements := warehouse.Joined(strings.FieldsFunc(*text, func(c rune) bool {
		return strings.ContainsRune("[,]", c)
	}), ", ", func(element string) string {
		return f.value(map[bool]*string{true: &element}[element != "NULL"], *t.Elem)
	})
	return fmt.Sprintf(map[model.Engine]string{
		model.Trino:      "CAST(ARRAY[%s] AS %s)",
		model.Databricks: "CAST(array(%s) AS %s)",
	}[f.engine], elements, f.typeName(t))
}

func TestPushdownGivesTheLocalResultOrRefuses(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		server := pushdowntest.Server{
			Cases: 3, TypeName: f.typeName,
			MayFailTrial: f.engine == model.Snowflake, // whose stand-in drops an instant's nanoseconds
			Create: func(
				t *testing.T, name string, columns []string, table rowtest.Table,
			) (source, query model.Source) {
				for i, column := range table.Schema {
					columns[i] = f.server.Quote(column.Name) + " " + f.typeName(column.Type)
				}
				f.run(t, fmt.Sprintf("CREATE TABLE %s (%s) %s", f.name(name), strings.Join(columns, ", "), f.suffix))
				if len(table.Rows) > 0 {
					f.run(t, "INSERT INTO "+f.name(name)+" VALUES "+warehouse.Joined(table.Rows,
						", ", func(row []*string) string {
							values := make([]string, len(row))
							for i, text := range row {
								values[i] = f.value(text, table.Schema[i].Type)
							}
							return "(" + strings.Join(values, ", ") + ")"
						}))
				}
				return f.source(name), model.Source{
					Connection: f.source(name).Connection,
					Query:      "SELECT * FROM " + f.name(name),
				}
			},
		}
		pushdowntest.Run(t, server)
		pushdowntest.RunAnyKeys(t, server)
	}, model.Trino, model.Databricks, model.Snowflake, model.BigQuery)
}

func TestLowerIsRightWhereverItIsTrusted(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		failsOn := regexp.MustCompile(warehouse.LowerFailsOn)
		var text strings.Builder
		for c := range unicode.MaxRune {
			if unicode.SimpleFold(c) != c && !failsOn.MatchString(string(c)) {
				text.WriteRune(c)
			}
		}
		rows, err := warehouse.Texts(t.Context(), f.server, "SELECT lower("+f.literal(text.String())+")", 1)
		if err != nil || rows[0][0] != strings.ToLower(text.String()) {
			t.Errorf("got %q, %v", rows, err)
		}
	}, model.Trino, model.Databricks)
}
