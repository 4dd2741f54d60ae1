package probe_test

import (
	"fmt"
	"strings"
	"testing"

	"driftline/model"
	"driftline/probe/internal/testkit/pushdowntest"
	"driftline/probe/internal/testkit/rowtest"
	"driftline/probe/internal/testkit/testdb"
)

var postgresTypes = map[string]string{
	"boolean": "boolean", "int32": "integer", "int64": "bigint", "float32": "real", "float64": "float8",
	"string": "text", "date": "date", "json": "json", "uuid": "uuid",
	"decimal(9, 2)": "numeric(9, 2)", "decimal(38, 10)": "numeric(38, 10)", "decimal(38, 0)": "numeric(38, 0)",
	"decimal":      "numeric",
	"timestamp(3)": "timestamp(3)", "timestamp(6)": "timestamp", "timestamp('UTC', 6)": "timestamptz",
	"array<int64>": "bigint[]", "array<int32>": "integer[]", "array<float64>": "float8[]",
}

func TestPostgresPushdownGivesTheLocalResultOrRefuses(t *testing.T) {
	db := testdb.Postgres(t)
	server := pushdowntest.Server{
		Cases:    25,
		TypeName: func(t model.Type) string { return postgresTypes[t.String()] },
		Create: func(t *testing.T, name string, columns []string, table rowtest.Table) (source, query model.Source) {
			script := fmt.Sprintf("SET TimeZone = 'UTC'; CREATE UNLOGGED TABLE %s (%s);",
				name, strings.Join(columns, ", "))
			for _, row := range table.Rows {
				values := make([]string, len(row))
				for i, text := range row {
					values[i] = "NULL"
					if text != nil {
						values[i] = "'" + strings.ReplaceAll(*text, "'", "''") + "'"
					}
					if table.Schema[i].Type.Kind == model.Array {
						values[i] = strings.NewReplacer("[", "{", "]", "}").Replace(values[i])
					}
				}
				script += fmt.Sprintf("INSERT INTO %s VALUES (%s);", name, strings.Join(values, ", "))
			}
			db.Exec(t, script)
			return db.Table(name), db.Query("SELECT * FROM " + name)
		},
	}
	pushdowntest.Run(t, server)
	pushdowntest.RunAnyKeys(t, server)
}
