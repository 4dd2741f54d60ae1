package cli_test

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	mathrand "math/rand/v2"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"driftline/model/contract"
)

type fields = map[string]any

// An oracleColumn is a kind of column, with the values and the promises that a random one draws from.
type oracleColumn struct {
	logical string
	// physical has the type that the column is made with, and then others that a contract may declare.
	physical []string
	values   []string
	bounds   []any
	listed   []any
}

var oracleColumns = []oracleColumn{
	{
		"integer", []string{"integer", "int4", "INT", "bigint", "text"},
		[]string{"-3", "0", "1", "2", "7", "100", "2147483647"}, []any{-3, 0, 2, 100}, []any{0, 1, 7},
	},
	{
		"number", []string{"numeric(10,2)", "decimal(10, 2)", "numeric", "numeric(12,2)"},
		[]string{"-0.01", "0", "0.1", "2.5", "19.99", "100"}, []any{0, 0.1, 2.5, 20}, []any{0, 2.5},
	},
	{
		"number", []string{"double precision", "float8", "real"},
		[]string{"-1.5", "0", "0.1", "0.25", "1e10"}, []any{0, 0.1, 0.25, 1000}, []any{0.1, 0.25},
	},
	{
		"string", []string{"varchar(20)", "character varying(20)", "varchar", "varchar(10)", "date"},
		[]string{"'a'", "'A'", "'ab '", "'it''s'", "'AB-12'", "'ab-12x'", "'é'", "'日本語'", "'n/a'", "'a,b'", "'007'"},
		nil, []any{"a", "it's", "n/a", "é", "007"},
	},
	{
		"date", []string{"date", "timestamp"},
		[]string{"'2023-12-31'", "'2024-01-01'", "'2024-02-29'", "'2030-06-01'"}, []any{"2024-01-01", "2024-02-29"},
		nil,
	},
	{
		"timestamp", []string{"timestamp", "timestamp without time zone", "date"},
		[]string{"'2024-01-01 00:00:00'", "'2024-01-01 00:00:01'", "'2024-06-30 12:30:00'", "now()::timestamp(0)"},
		[]any{"2024-01-01 00:00:00", "2024-06-30 12:30:00"}, nil,
	},
	{"boolean", []string{"boolean", "bool", "integer"}, []string{"true", "false"}, nil, nil},
}

var oraclePatterns = []string{`^[A-Z]{2}-\d+$`, `^[a-z]`, `b`, `^.{1,2}$`, `^(a|A|n/a)$`, `\s`, `^[^-]*$`}

// An oracleDraw makes random tables, and one contract of them all.
type oracleDraw struct {
	*mathrand.Rand
	// typed is whether the tables have types for a contract to get wrong.
	typed           bool
	sql             []string
	objects, levels []fields
}

func pickOne[T any](d *oracleDraw, items ...T) T { return items[d.IntN(len(items))] }

func (d *oracleDraw) sometimes(into fields, key string, value any) {
	if d.IntN(3) == 0 {
		into[key] = value
	}
}

func (d *oracleDraw) bounded(rule fields) fields {
	n := d.IntN(4)
	if rule["metric"] != "rowCount" && rule["metric"] != "duplicateValues" && rule["type"] == nil && d.IntN(3) == 0 {
		rule["unit"], n = "percent", 25*n
	}
	switch operator := pickOne(d, "", "GreaterThan", "GreaterOrEqualTo", "LessThan", "LessOrEqualTo", "Between"); operator {
	case "Between":
		rule[pickOne(d, "mustBeBetween", "mustNotBeBetween")] = []int{n, 2*n + 1}
	case "":
		rule[pickOne(d, "mustBe", "mustNotBe")] = n
	default:
		rule["mustBe"+operator] = n
	}
	return rule
}

func (d *oracleDraw) property(name string, kind oracleColumn) fields {
	p, options := fields{"name": name, "logicalType": kind.logical}, fields{}
	if d.typed {
		d.sometimes(p, "physicalType", pickOne(d, kind.physical...))
	}
	d.sometimes(p, "required", true)
	d.sometimes(p, "unique", true)
	rules := []fields{
		{"metric": "nullValues"}, {"metric": "duplicateValues"},
		{"type": "sql", "query": "SELECT count(DISTINCT {property}) FROM {object}"},
	}
	if kind.bounds != nil {
		d.sometimes(options, pickOne(d, "minimum", "exclusiveMinimum"), pickOne(d, kind.bounds...))
		d.sometimes(options, "maximum", pickOne(d, kind.bounds...))
	}
	if kind.listed != nil {
		d.sometimes(p, "enum", []fields{{"value": kind.listed[0]}, {"value": pickOne(d, kind.listed[1:]...)}})
		rules = append(rules,
			fields{"metric": "missingValues",
				"arguments": fields{"missingValues": []any{nil, pickOne(d, kind.listed...)}}},
			fields{"metric": "invalidValues", "arguments": fields{"validValues": kind.listed}})
	}
	if kind.logical == "string" {
		d.sometimes(options, "minLength", d.IntN(4))
		d.sometimes(options, "maxLength", d.IntN(6))
		d.sometimes(options, "pattern", pickOne(d, oraclePatterns...))
	}
	if len(options) > 0 {
		p["logicalTypeOptions"] = options
	}
	p["quality"] = []fields{d.bounded(pickOne(d, rules...))}
	return p
}

func (d *oracleDraw) table(name string) {
	var columns []string
	var properties []fields
	rows := make([][]string, pickOne(d, 0, 1, 3, 4, 8, 12))
	for c := range 2 + d.IntN(3) {
		column, kind := fmt.Sprint("c", c), pickOne(d, oracleColumns...)
		columns = append(columns, column+" "+kind.physical[0])
		properties = append(properties, d.property(column, kind))
		for r := range rows {
			rows[r] = append(rows[r], pickOne(d, append([]string{"NULL"}, kind.values...)...))
		}
		if kind.logical == "timestamp" {
			d.levels = append(d.levels, fields{"property": "freshness", "value": 2, "unit": "d", "element": name +
				"." + column})
		}
	}
	for position := range d.IntN(3) {
		properties[position]["primaryKey"], properties[position]["primaryKeyPosition"] = true, position+1
	}
	d.sql = append(d.sql, fmt.Sprintf("CREATE TABLE %s (%s)", name, strings.Join(columns, ", ")))
	for _, row := range rows {
		d.sql = append(d.sql, fmt.Sprintf("INSERT INTO %s VALUES (%s)", name, strings.Join(row, ", ")))
	}
	d.objects = append(d.objects, fields{"name": name, "properties": properties, "quality": []fields{
		d.bounded(fields{"metric": "rowCount"}),
		d.bounded(fields{"metric": "duplicateValues", "arguments": fields{"properties": []string{"c0", "c1"}}}),
	}})
}

// A reading is how one check came out: whether it failed, and on what number.
type reading struct {
	failed bool
	number float64
}

// peerNames leads from the first word of a rule's name to the type of datacontract-cli's check.
var peerNames = map[string]string{
	"required": "field_required", "unique": "field_unique", "primaryKey,": "field_primary_key_required",
	"primaryKey": "field_primary_key_unique", "minLength": "field_min_length", "maxLength": "field_max_length",
	"minimum": "field_minimum", "exclusiveMinimum": "field_minimum", "maximum": "field_maximum",
	"pattern": "field_regex",
	"enum":    "field_enum", "nullValues": "field_null_values", "missingValues": "field_missing_values",
	"invalidValues": "field_invalid_values", "duplicateValues": "field_duplicate_values", "rowCount": "row_count",
	"sql": "field_quality_sql", "freshness": "servicelevel_freshness",
}

func ourReadings(t *testing.T, dir string, env []string, path string) map[string]reading {
	cmd := exec.CommandContext(t.Context(), "driftline", "check", path, "--rows", "--json")
	cmd.Dir, cmd.Env = dir, env
	output, _ := cmd.Output() // drift is expected
	var document struct {
		Contracts []struct {
			Error  string
			Detail contract.Report
		}
	}
	if err := json.Unmarshal(output, &document); err != nil || document.Contracts[0].Error != "" {
		t.Fatalf("%v: %s", err, output)
	}
	readings := map[string]reading{}
	for _, table := range document.Contracts[0].Detail.Tables {
		for _, row := range table.Rows {
			readings[table.Resource+"."+row.DeclaredName+" type"] = reading{failed: row.Finding != ""}
		}
		for _, rule := range table.Rules {
			name, column := peerNames[strings.Fields(rule.Name)[0]], rule.Column
			if strings.Contains(column, ",") {
				name, column = map[string]string{"primaryKey": "primary_key_unique"}[rule.Name], ""
				name = cmp.Or(name, "model_duplicate_values")
			}
			got := reading{failed: rule.Outcome == contract.Broken}
			if rule.Value != nil && rule.Unit != contract.InSeconds {
				got.number = *rule.Value
			}
			if rule.Outcome == contract.Unchecked {
				t.Errorf("%s: %s", table.Resource, rule)
			} else if name != "" {
				readings[table.Resource+"."+column+" "+name] = got
			}
		}
	}
	return readings
}

// runPeer returns what datacontract-cli makes of a contract.
func runPeer(t *testing.T, dir string, env []string, path string) (passed bool, _ map[string]reading) {
	cmd := exec.CommandContext(t.Context(), need(t, "DRIFTLINE_TEST_DATACONTRACT"), "test", path,
		"--output", "peer.json", "--output-format", "json")
	cmd.Dir, cmd.Env = dir, env
	output, _ := cmd.CombinedOutput()
	var run struct {
		Result string
		Checks []struct {
			Type, Model, Field, Result, Reason string
			Diagnostics                        struct{ Value, Percent json.Number }
		}
	}
	text, _ := os.ReadFile(filepath.Join(dir, "peer.json"))
	if err := json.Unmarshal(text, &run); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	readings := map[string]reading{}
	for _, check := range run.Checks {
		name := map[string]string{
			"field_not_equal": "field_minimum", // the second half of an exclusive minimum
			"field_type":      "type", "field_physical_type": "type", "field_is_present": "type",
		}[check.Type]
		key := check.Model + "." + check.Field + " " + cmp.Or(name, check.Type)
		number, _ := cmp.Or(check.Diagnostics.Percent, check.Diagnostics.Value).Float64()
		failed := check.Result == "failed" || check.Result == "error"
		readings[key] = reading{readings[key].failed || failed, readings[key].number + number}
		if failed && path == "written.odcs.yaml" {
			t.Errorf("%s: %s", key, check.Reason)
		}
	}
	return run.Result != "failed" && run.Result != "error" && len(readings) > 0, readings
}

const noExtensions = "?autoinstall_known_extensions=false&autoload_known_extensions=false"

func oracleEnv() []string { return append(os.Environ(), "TZ=UTC", "DO_NOT_TRACK=1") }

// oracleServer makes the tables, and returns their server, the sources that name them, and the variables to run with.
func oracleServer(t *testing.T, kind, dir string, d *oracleDraw) (server fields, sources, env []string) {
	env = oracleEnv()
	if kind != "postgres" {
		for _, object := range d.objects {
			sources = append(sources, fmt.Sprint(object["name"], ".", kind))
			d.sql = append(d.sql, fmt.Sprintf("COPY %s TO '%s'", object["name"],
				filepath.Join(dir, sources[len(sources)-1])))
		}
		if err := runInFile("duckdb", noExtensions, strings.Join(d.sql, ";")); err != nil {
			t.Fatal(err)
		}
		return fields{"server": kind, "type": "local", "path": "{model}." + kind, "format": kind}, sources, env
	}
	address := newPostgres(t, strings.Join(d.sql, ";"))
	port, _ := strconv.Atoi(address.Port())
	password, _ := address.User.Password()
	env = append(env, "DATACONTRACT_POSTGRES_USERNAME="+address.User.Username(),
		"DATACONTRACT_POSTGRES_PASSWORD="+cmp.Or(password, "unused"))
	return fields{
		"server": kind, "type": kind, "host": address.Hostname(), "port": port, "database": address.Path[1:],
		"schema": "public",
	}, []string{address.String() + "#*"}, env
}

// newPostgres makes a database that lasts as long as a test.
func newPostgres(t testing.TB, statements string) *url.URL {
	address, err := url.Parse(need(t, "DRIFTLINE_TEST_POSTGRES"))
	if err != nil {
		t.Fatal(err)
	}
	admin, name := address.String(), "odcs_"+strings.ToLower(rand.Text())
	address.Path = "/" + name
	t.Cleanup(func() { _ = runPostgres(admin, "DROP DATABASE "+name+" WITH (FORCE)") })
	if err := cmp.Or(runPostgres(admin, "CREATE DATABASE "+name),
		runPostgres(address.String(), statements)); err != nil {
		t.Fatal(err)
	}
	return address
}

func writeContract(t testing.TB, path string, server fields, objects, levels []fields) {
	text, _ := json.Marshal(fields{ // which is YAML too
		"apiVersion": "v3.2.0", "kind": "DataContract", "id": "test", "version": "1.0.0", "status": "active",
		"servers": []fields{server}, "schema": objects, "slaProperties": append([]fields{}, levels...),
	})
	if err := os.WriteFile(path, text, 0o666); err != nil {
		t.Fatal(err)
	}
}

// TestODCSAgreesWithDatacontractCLI compares the verdict and the number of every check of a random contract.
// It then has both check a contract that driftline wrote. DRIFTLINE_TEST_SEED draws other tables.
func TestODCSAgreesWithDatacontractCLI(t *testing.T) {
	need(t, "DRIFTLINE_TEST_DATACONTRACT")
	seed, _ := strconv.ParseUint(os.Getenv("DRIFTLINE_TEST_SEED"), 10, 64)
	for i, kind := range []string{"parquet", "csv", "postgres"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			dir, d := t.TempDir(), &oracleDraw{Rand: mathrand.New(mathrand.NewPCG(seed, uint64(i))),
				typed: kind == "postgres"}
			for n := range 12 {
				d.table(fmt.Sprint("t", n))
			}
			server, sources, env := oracleServer(t, kind, dir, d)
			writeContract(t, filepath.Join(dir, "random.odcs.yaml"), server, d.objects, d.levels)
			ours := ourReadings(t, dir, env, "random.odcs.yaml")
			_, theirs := runPeer(t, dir, env, "random.odcs.yaml")
			compareReadings(t, ours, theirs)
			passWrittenContract(t, dir, env, sources)
		})
	}
}

// passWrittenContract has driftline write a contract for some tables, and both tools check it.
func passWrittenContract(t *testing.T, dir string, env, sources []string) {
	for _, args := range [][]string{
		slices.Concat([]string{"odcs", "init", "-o", "written.odcs.yaml"}, sources),
		{"check", "--rows", "written.odcs.yaml"},
	} {
		cmd := exec.CommandContext(t.Context(), "driftline", args...)
		cmd.Dir, cmd.Env = dir, env
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", args, err, output)
		}
	}
	// It validates a contract against the standard's JSON Schema before it checks anything.
	if passed, _ := runPeer(t, dir, env, "written.odcs.yaml"); !passed {
		t.Error("datacontract-cli fails the contract that was written")
	}
}

func compareReadings(t *testing.T, ours, theirs map[string]reading) {
	const slack = 1e-5 // datacontract-cli rounds a percentage
	for key, want := range theirs {
		got, known := ours[key]
		table, _, _ := strings.Cut(key, " ")
		switch {
		case !known:
			t.Errorf("%s: only datacontract-cli has it: %+v", key, want)
		case got.failed != want.failed || got.number < want.number-slack || got.number > want.number+slack:
			t.Errorf("%s: got %+v, and datacontract-cli %+v (type: %+v)", key, got, want, ours[table+" type"])
		}
	}
	for key := range ours {
		if _, known := theirs[key]; !known {
			t.Errorf("%s: only driftline has it", key)
		}
	}
}
