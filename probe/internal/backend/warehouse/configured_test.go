package warehouse_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"driftline/catalog"
	"driftline/model"
	"driftline/model/contract"
	"driftline/probe"
)

// written returns the path of a new file.
func written(t *testing.T, name, format string, args ...any) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, fmt.Appendf(nil, format, args...), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// redirect leads a configured connection to the stand-in, for which not every format has a setting.
func (f *fixture) redirect(connection model.Connection) {
	address := f.params(f.address, "secret")
	maps.DeleteFunc(address, func(name, _ string) bool {
		return !slices.Contains([]string{"host", "port", "protocol", "emulator"}, name)
	})
	maps.Copy(connection.Params, address)
}

// loadedAs has a connection of sqlload.toml, and the types in which SQLLoad stores those of loadedTypes.
var loadedAs = map[model.Engine]struct{ connection, types string }{
	model.Snowflake: {
		`account = "test", user = "test", database = "DB", auth = { method = "pat", token = "t" }`,
		"BOOLEAN; NUMBER(38,0); NUMBER(12,2); FLOAT; VARCHAR; DATE; TIMESTAMP_TZ(9); TIMESTAMP_NTZ(9); VARIANT; BINARY",
	},
	model.Databricks: {
		`client_id = "id", client_secret = "secret", warehouse_id = "w"`,
		"BOOLEAN; BIGINT; DECIMAL(12,2); DOUBLE; STRING; DATE; TIMESTAMP; TIMESTAMP_NTZ; VARIANT; BINARY",
	},
	model.BigQuery: {`project = "test-project"`, "BOOL; INT64; NUMERIC(38,9); FLOAT64; STRING; DATE; TIMESTAMP; " +
		"DATETIME; JSON; BYTES"},
	model.ClickHouse: {
		`password = "secret"`,
		"Nullable(Bool); Nullable(Int64); Nullable(Decimal(12, 2)); Nullable(Float64); Nullable(String); " +
			"Nullable(Date32); " +
			"Nullable(DateTime64(6, 'UTC')); Nullable(DateTime64(6)); Nullable(String); Nullable(String)",
	},
}

var loadedTypes = strings.Fields("bool int decimal(12,2) float text date timestamp_tz timestamp_ntz json binary")

func TestContractsAreComparedAndAdopted(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		var stored, declared []string
		for i, native := range strings.Split(loadedAs[f.engine].types, "; ") {
			stored = append(stored, fmt.Sprintf("c%d %s", i, native))
			declared = append(declared, fmt.Sprintf("c%d = %q", i, loadedTypes[i]))
		}
		if f.engine == model.BigQuery { // the stand-in keeps no sizes
			declared[2] = `c2 = "decimal(38,9)"`
		}
		f.run(t, fmt.Sprintf("CREATE TABLE %s.erp__parts (%s, retyped %s, extra %s) %s",
			f.schema, strings.Join(stored, ", "), f.types[2], f.types[0], f.suffix))
		path := written(t, "sqlload.toml", `connections.store = { kind = "%s", %s }
connections.erp = { kind = "odbc" }
targets.main = { connection = "store", loader_schema = "%s" }

[sources.erp]
kind = "odbc"
connection = "erp"
contract = "enforced"
include = ["dbo.parts", "dbo.unloaded"]
tables."dbo.parts".columns = { %s, retyped = "text", dropped = "int" }
`, f.engine, loadedAs[f.engine].connection, strings.ToLower(f.schema), strings.Join(declared, ", "))

		missing := "physical relation " + strings.ToLower(f.schema) + ".erp__unloaded does not exist"
		if f.engine == model.Snowflake {
			missing += ", or the role has no right to it"
		}
		for _, want := range []string{
			"column 'retyped' is declared text but physical type is float; " +
				"physical column 'extra' (int) is not declared; " +
				"declared column 'dropped' is absent from the physical relation; " + missing,
			missing,
		} {
			if got := f.adoptContracts(t, path); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		}
	}, model.Snowflake, model.Databricks, model.BigQuery, model.ClickHouse)
}

// adoptContracts returns the findings from before it wrote.
func (f *fixture) adoptContracts(t *testing.T, path string) string {
	file, err := catalog.LoadContracts(path)
	if err != nil {
		t.Fatal(err)
	}
	f.redirect(file.Project().Targets["main"].Connection)
	report, err := probe.New(probe.Options{}).InspectContracts(t.Context(), file.Project(),
		contract.Options{Propose: true, Overwrite: true})
	if err != nil || len(report.Problems) > 0 {
		t.Fatal(err, report.Problems)
	}
	var findings []string
	for _, table := range report.Tables {
		for _, finding := range table.Findings {
			findings = append(findings, strings.ToLower(finding.Message))
		}
	}
	if _, err := file.Adopt(report); err != nil {
		t.Fatal(err)
	}
	return strings.Join(findings, "; ")
}

func TestARefusalNamesAWayOutThatWorks(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		f.run(t, "CREATE VIEW "+f.name("a")+" AS SELECT 1 AS id, 'Martha' AS v",
			"CREATE VIEW "+f.name("b")+" AS SELECT 1 AS id, 'Marhta' AS v")
		block := fmt.Sprintf(map[model.Engine]string{
			model.Snowflake: "type: snowflake, account: test, user: test, password: secret, warehouse: " +
				"w, database: DB, schema_name: %s",
			model.Databricks: "type: databricks, server_hostname: h, http_path: /sql, access_token: " +
				"secret, schema_name: %s",
			model.BigQuery: "type: bigquery, project: test-project, dataset: %s",
		}[f.engine], f.schema)
		for setting, want := range map[string]string{
			"":                  "pushdown: false on both sides",
			", pushdown: false": "changed:0",
		} {
			config, err := catalog.LoadComparison(written(t, "veridelta.yaml", `source: &s {%s, table: a%s}
target: {<<: *s, table: b}
primary_keys: [id]
normalize_column_names: true
rules: [{column_names: [v], min_jaro_winkler_similarity: 0.9}]`, block, setting))
			if err != nil {
				t.Fatal(err)
			}
			f.redirect(config.Source.Connection)
			f.redirect(config.Target.Connection)
			if got := fmt.Sprint(resultOf(t, config)); !strings.Contains(got, want) {
				t.Errorf("with %q: got %s, want %s", setting, got, want)
			}
		}
	}, model.Snowflake, model.Databricks, model.BigQuery)
}
