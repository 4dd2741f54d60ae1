package cli_test

import (
	"database/sql"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"
)

// mcpProject has a root, and beside it a folder that the server may not read.
const mcpProject = `
-- root/a.odcs.yaml --
{apiVersion: v3.1.0, kind: DataContract, id: a, version: "1",
 servers: [{server: in, type: local, path: a.csv}, {server: out, type: local, path: ../outside/c.csv}],
 schema: [{name: a, quality: [{type: sql, query: SELECT min(id) FROM a, mustBe: 1}]}]}
-- root/a.csv --
id,city,fee
1,Oslo,1.5
2,Lima,2.0
9007199254740993,Pune,3.0
-- root/b.csv --
id,city,fee,x
1,Oslo,1.5,1
2,lima ,2.004,1
4,Kiel,4.0,1
-- root/twice.csv --
id,city
7654,1
7654,2
-- root/ragged.csv --
id,city
1,Oslo
2,"cell-value"x,3,4
-- root/pushed.yaml --
primary_keys: [id]
source: {type: duckdb, database: w.duckdb, table: t, pushdown: true}
target: {type: duckdb, database: w.duckdb, table: near, pushdown: true}
-- root/pushedaway.yaml --
primary_keys: [id]
source: {type: duckdb, database: w.duckdb, table: t, pushdown: true}
target: {type: duckdb, database: w.duckdb, table: away, pushdown: true}
-- root/all.driftline.yaml --
version: 1
source: {type: duckdb, database: w.duckdb, table: 'main.*'}
target: {type: duckdb, database: w.duckdb, table: 'main.*'}
include_tables: [t]
tables: {t: {target: near}}
-- root/filtered.driftline.yaml --
version: 1
source: {type: duckdb, database: w.duckdb, table: 'main.*'}
target: {type: duckdb, database: w.duckdb, table: 'main.*'}
tables: {t: {where: id > 0}}
-- outside/c.csv --
id,city
1,outside-value
-- outside/veridelta.yaml --
-- root/.driftline/cities.yaml --
version: 1
sources:
  - {source: {path: a.csv}, columns: {id: int64, town: string, fee: float64}}
  - {source: {path: ../outside/c.csv}, columns: {id: int64}}
-- root/sqlload.toml --
connections.w = { kind = "duckdb", database = "w.duckdb" }
connections.away = { kind = "filesystem", root = "../outside" }
targets.w = { connection = "w", loader_schema = "main" }
targets.away.connection = "away"
sources.app = { kind = "duckdb", connection = "w", destination = "w", table_name = "{table}", tables."main.t".columns.id = "date", include = ["main.t"] }
`

// mcpTargets are compared with a.csv, each in NAME.yaml.
var mcpTargets = map[string]string{
	"plain":    "{path: b.csv}",
	"writes":   "{path: b.csv}\noutput_path: out",
	"escapes":  "{path: b.csv}\noutput_path: ../outside/out",
	"twice":    "{path: twice.csv}",
	"ragged":   "{path: ragged.csv}",
	"outside":  "{path: ../outside/c.csv}",
	"linked":   "{path: 'links/*.csv'}",
	"variable": "{path: '${MCP_SECRET}.csv'}",
	"filter":   "{path: b.csv, where: id < 2}",
	"stdin":    "{path: '-'}",
	"query":    "{type: duckdb, database: w.duckdb, query: \"SELECT * FROM 'b.csv'\"}",
	"view":     "{type: duckdb, database: w.duckdb, table: away}",
	"viewlink": "{type: duckdb, database: w.duckdb, table: linked}",
}

func mcpRoot(t *testing.T) string {
	dir := t.TempDir()
	root := filepath.Join(dir, "root")
	for _, file := range txtar.Parse([]byte(mcpProject)).Files {
		writeProjectFile(t, filepath.Join(dir, file.Name), string(file.Data))
	}
	for name, target := range mcpTargets {
		writeProjectFile(t, filepath.Join(root, name+".yaml"),
			"primary_keys: [id]\nsource: {path: a.csv}\ntarget: "+target)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().
		String("primary_keys: [id]\nsource: {path: a.csv}\ntarget: " + mcpTargets["variable"])
	writeProjectFile(t, filepath.Join(root, "utf16.yaml"), wide)
	writeProjectFile(t, filepath.Join(root, "links/keep"), "")
	db, err := sql.Open("duckdb",
		filepath.Join(root, "w.duckdb?autoinstall_known_extensions=false&autoload_known_extensions=false"))
	if err == nil {
		defer db.Close()
		err = os.Symlink("../../outside/c.csv", filepath.Join(root, "links/c.csv"))
	}
	if err == nil {
		_, err = db.Exec("CREATE TABLE t AS SELECT 1::BIGINT id, 'Rome' city; CREATE TABLE near AS FROM '" + root +
			"/b.csv'; CREATE VIEW away AS FROM '" + dir + "/outside/c.csv'; CREATE VIEW linked AS FROM '" + root +
			"/links/c.csv'")
	}
	if err != nil {
		t.Fatal(err)
	}
	return root
}

// askMCP starts a server, and checks its answer to each line of "tool arguments => pattern".
// The answer to a call that fails starts with "error". No answer may match never.
func askMCP(t *testing.T, flags []string, never, lines string) {
	server := exec.Command(builtBinary(t), append([]string{"mcp", "--root", mcpRoot(t)}, flags...)...)
	server.Env = append(os.Environ(), "MCP_SECRET=hunter2")
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(),
		&mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		t.Fatal(err)
	}
	outputs := map[string]any{}
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		outputs[tool.Name] = tool.OutputSchema
	}
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		request, pattern, _ := strings.Cut(strings.TrimSpace(line), " => ")
		name, arguments, _ := strings.Cut(request, " ")
		result, err := session.CallTool(t.Context(),
			&mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
		if err != nil {
			t.Fatalf("%s: %v", request, err)
		}
		answer := result.Content[0].(*mcp.TextContent).Text
		if result.IsError {
			answer = "error " + answer
		} else if err := conformsTo(outputs[name], result.StructuredContent); err != nil {
			t.Errorf("%s: %v", request, err)
		}
		if !regexp.MustCompile(pattern).MatchString(answer) || regexp.MustCompile(never).MatchString(answer) {
			t.Errorf("%s\ngot  %s\nwant %s", request, answer, pattern)
		}
	}
	if err := session.Close(); err != nil {
		t.Errorf("the server did not exit 0: %v", err)
	}
}

func conformsTo(schema, document any) error {
	var parsed jsonschema.Schema
	text, _ := json.Marshal(schema)
	if err := json.Unmarshal(text, &parsed); err != nil {
		return err
	}
	resolved, err := parsed.Resolve(nil)
	if err != nil {
		return err
	}
	return resolved.Validate(document)
}

func TestMCPByDefaultShowsNoValueAndStaysInItsRoot(t *testing.T) {
	askMCP(t, nil, "Lima|(cell|outside)-value|hunter2|such as", `
		validate_config {"path": "plain.yaml", "schemas": true} => ^{"config":"/.*/root/plain.yaml","valid":true
		validate_config {"path": "none.yaml"} => "valid":false
		validate_config {"path": "outside.yaml"} => "valid":true
		validate_config {"path": "outside.yaml", "schemas": true} => ^error ConfigError: ../outside/c.csv is outside
		validate_config {"path": "variable.yaml", "schemas": true} => "valid":false.*\*\*\*.csv
		validate_config {"path": "ragged.yaml", "schemas": true} => "valid":
		run_comparison {"path": "plain.yaml"} => ^{"verdict":"drift","exit_code":1,"total_rows_source":3,.*"artifacts_written":false}
		run_comparison {"path": "writes.yaml"} => "artifacts_written":true
		run_comparison {"path": "escapes.yaml"} => ^error ConfigError: ../outside/out is outside
		run_comparison {"path": "../outside/veridelta.yaml"} => ^error ConfigError: .* is outside
		run_comparison {"path": "query.yaml"} => ^error ConfigError: .*--allow-queries
		run_comparison {"path": "filter.yaml"} => ^error ConfigError: .*--allow-queries
		run_comparison {"path": "stdin.yaml"} => ^error ConfigError: standard input
		run_comparison {"path": "all.driftline.yaml"} => ^error ConfigError: .*use run_migration
		run_comparison {"path": "all.driftline.yaml", "table": "t"} => ^{"verdict":"drift".*"added_count":2
		run_migration {"path": "all.driftline.yaml"} => ^{"is_match":false,"state":"drifted","tables":\[{"table":"t"
		run_migration {"path": "filtered.driftline.yaml"} => ^error ConfigError: .*--allow-queries
		run_migration {"path": "plain.yaml"} => ^error ConfigError: .*use run_comparison
		run_comparison {"path": "twice.yaml"} => ^error DataIntegrityError: 2 rows of the target
		run_comparison {"path": "ragged.yaml"} => ^error ConnectorError: .*ragged.csv
		run_comparison {"path": "variable.yaml"} => ^error ConnectorError: .*\*\*\*.csv
		run_comparison {"path": "utf16.yaml"} => ^error ConnectorError: .*\*\*\*.csv
		describe_schema {"path": "outside.yaml", "side": "source"} => ^{"side":"source","columns":{"id":"Int64","city":"String","fee":"Float64"}}$
		describe_schema {"path": "plain.yaml", "side": "left"} => ^error .*enum
		read_discrepancies {"path": "plain.yaml", "kind": "added"} => ^error ConfigError: .*--allow-row-values
		suggest_rules {"path": "plain.yaml"} => ^error ConfigError: .*--allow-row-values
		propose_value_maps {"path": "plain.yaml"} => ^error ConfigError: .*--allow-row-values
		check_sources {} => ^{"state":"changed","exit_code":3,.*"town".*PermissionError: .*c.csv is outside
		check_sources {"names": ["citeis"]} => (?s)^error ConfigError: .*'cities'
		check_contracts {} => ^{"exit_code":1,"differences":1,.*"kind":"type_mismatch"
		check_contracts {"path": "a.odcs.yaml", "server": "in"} => "kind":"missing_declaration".*"outcome":"not_run"
		check_contracts {"path": "a.odcs.yaml", "server": "in", "rows": true} => ^error .*--allow-queries
		check_contracts {"path": "a.odcs.yaml", "server": "out"} => ^error .*outside
		check_contracts {"from_target": "away"} => inspection_unavailable.* is outside`)
}

func TestMCPShowsValuesWhenAllowedAndStillStaysInItsRoot(t *testing.T) {
	askMCP(t, []string{"--allow-row-values", "--allow-queries", "--max-rows", "1"}, "outside-value", `
		read_discrepancies {"path": "plain.yaml", "kind": "changed"} => "rows":\[{"id":2,"city_source":"Lima","fee_source":2.0,"city_target":"lima ","fee_target":2.004,"x_target":1,"city_is_match":false,"fee_is_match":false}\],"truncated":false
		read_discrepancies {"path": "plain.yaml", "kind": "removed"} => "rows":\[{"id":9007199254740993,"city":"Pune"
		run_comparison {"path": "filter.yaml"} => "total_rows_target":1,
		check_contracts {"path": "a.odcs.yaml", "server": "in", "rows": true} => "outcome":"holds","value":1
		read_discrepancies {"path": "all.driftline.yaml", "table": "t", "kind": "changed"} => "city_source":"Rome"
		read_discrepancies {"path": "query.yaml", "kind": "added"} => "total":1,"rows":\[{"id":4,
		suggest_rules {"path": "plain.yaml"} => ^{"suggestions":\[{"column":"\w+",.*"total":2,"truncated":true}
		propose_value_maps {"path": "plain.yaml", "min_support": 1} => "value_map":{"Lima":"lima "}.*"truncated":false
		propose_value_maps {"path": "plain.yaml", "min_confidence": 0.5} => ^error
		run_comparison {"path": "twice.yaml"} => ^error DataIntegrityError: .*such as .*7654
		read_discrepancies {"path": "pushed.yaml", "kind": "changed"} => "total":1,"rows":\[{"id":1}\],"truncated":false,"keys_only":true
		read_discrepancies {"path": "pushedaway.yaml", "kind": "changed"} => ^error .*Permission
		read_discrepancies {"path": "linked.yaml", "kind": "changed"} => ^error .* is outside
		read_discrepancies {"path": "view.yaml", "kind": "changed"} => ^error .*Permission
		read_discrepancies {"path": "viewlink.yaml", "kind": "changed"} => ^error .*Permission`)
}
