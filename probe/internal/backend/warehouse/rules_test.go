package warehouse_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"driftline/catalog"
	"driftline/model"
	"driftline/model/odcs"
	"driftline/probe"
)

const ruleFixtures = "../../../../testdata/odcs/"

// ruleTypes are those of an integer, a text, a decimal, a float, a date and a timestamp.
var ruleTypes = map[model.Engine][]string{
	model.Trino:      {"BIGINT", "VARCHAR", "DECIMAL(10,2)", "DOUBLE", "DATE", "TIMESTAMP(6)"},
	model.Snowflake:  {"BIGINT", "VARCHAR", "NUMBER(10,2)", "FLOAT", "DATE", "TIMESTAMP_NTZ"},
	model.Databricks: {"BIGINT", "STRING", "DECIMAL(10,2)", "DOUBLE", "DATE", "TIMESTAMP"},
	model.BigQuery:   {"INT64", "STRING", "NUMERIC", "FLOAT64", "DATE", "TIMESTAMP"},
	model.ClickHouse: {
		"Nullable(Int64)", "Nullable(String)", "Nullable(Decimal(10,2))", "Nullable(Float64)", "Nullable(Date32)",
		"Nullable(DateTime64(6, 'UTC'))",
	},
}

// storeRuleTables makes the tables of rules.sql, with the server's own types and literals.
func (f *fixture) storeRuleTables(t *testing.T) {
	script, err := os.ReadFile(ruleFixtures + "rules.sql")
	if err != nil {
		t.Fatal(err)
	}
	types := ruleTypes[f.engine]
	var columns, ofColumn, rows []string
	for i, name := range strings.Fields("id customer status code total ratio due placed") {
		ofColumn = append(ofColumn, types[[]int{0, 0, 1, 1, 2, 3, 4, 5}[i]])
		columns = append(columns, name+" "+ofColumn[i])
	}
	for _, row := range regexp.MustCompile(`(?m)^  \((.*)\)`).FindAllStringSubmatch(string(script), -1) {
		cells := strings.Split(row[1], ", ")
		for i, cell := range cells {
			if cell != "NULL" {
				cell = f.literal(strings.ReplaceAll(strings.Trim(cell, "'"), "''", "'"))
			}
			cells[i] = fmt.Sprintf("CAST(%s AS %s)", cell, ofColumn[i])
		}
		rows = append(rows, "SELECT "+strings.Join(cells, ", "))
	}
	f.run(t,
		fmt.Sprintf("CREATE TABLE %s (%s) %s", f.name("orders"), strings.Join(columns, ", "), f.suffix),
		fmt.Sprintf("INSERT INTO %s %s", f.name("orders"), strings.Join(rows, " UNION ALL ")),
		fmt.Sprintf("CREATE TABLE %s (id %s) %s", f.name("customers"), types[0], f.suffix),
		fmt.Sprintf("INSERT INTO %s VALUES (1), (2), (NULL)", f.name("customers")))
}

// judgeRules checks a contract's rules on the fixture's tables, and lists the rows that break each.
func (f *fixture) judgeRules(t *testing.T, path, server string) (judged string) {
	file, err := catalog.Project{Server: server}.LoadODCS(path)
	if err != nil {
		t.Fatal(err)
	}
	prober := probe.New(probe.Options{})
	var tables []*odcs.Table
	for _, object := range file.Contract().Objects {
		source := f.source(object.Name)
		source.Table = model.TableName{f.schema, object.Name}
		seen, _ := prober.Observe(t.Context(), model.Request{Source: source})
		tables = append(tables, file.Contract().Table(object, source, seen[0]))
	}
	measures, err := prober.Measure(t.Context(), tables, true, probe.CompareOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for at, table := range tables {
		if len(table.Changes) > 0 {
			t.Errorf("%s differs in %v", table.Name, table.Changes)
		}
		for i, rule := range table.Judge(measures[at], true).Rules {
			judged += fmt.Sprintf("%-9s  %s\n", rule.Outcome, rule)
			if rule.Title() != "id: primaryKey" {
				continue
			}
			if _, rows, err := prober.BreakingRows(t.Context(), tables, at, table.Rules[i], 9,
				probe.CompareOptions{}); len(rows) != 5 {
				t.Errorf("5 rows repeat a key, and these are listed: %v %v", rows, err)
			}
		}
	}
	return judged
}

func expectRules(t *testing.T, judged, want string) {
	for line := range strings.Lines(want) {
		if !strings.Contains(judged, strings.TrimSpace(line)) {
			t.Fatalf("want %s in:\n%s", line, judged)
		}
	}
}

func TestRulesMeasureAsTheyDoLocally(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		want, err := os.ReadFile(ruleFixtures + "rules.txt")
		if err != nil {
			t.Fatal(err)
		}
		f.storeRuleTables(t)
		expectRules(t, f.judgeRules(t, ruleFixtures+"rules.odcs.yaml", "duckdb"), string(want))
	})
}

func TestRulesReachIntoListsAndStructs(t *testing.T) {
	const contract = `{apiVersion: v3.1.0, kind: DataContract, id: a, version: "1", servers: [{server: a, type: duckdb, database: a}],
 schema: [{name: carts, properties: [{name: lines, logicalTypeOptions: {maxItems: 1}, items: {properties: [
   {name: sku, unique: true, logicalTypeOptions: {pattern: '^b'}}, {name: qty, logicalTypeOptions: {minimum: 0}}]}}]}]}`
	each(t, func(t *testing.T, f *fixture) {
		f.run(t, fmt.Sprintf(map[model.Engine]string{
			model.Trino: "CREATE TABLE %s AS SELECT CAST(ARRAY[ROW('a', 1), ROW('a', 2)] AS " +
				"ARRAY(ROW(sku VARCHAR, qty INT))) AS lines",
			model.Databricks: "CREATE TABLE %s USING parquet AS SELECT " +
				"array(named_struct('sku', 'a', 'qty', 1), named_struct('sku', 'a', 'qty', 2)) AS lines",
			model.ClickHouse: "CREATE TABLE %s ENGINE = Memory AS SELECT CAST([('a', 1), ('a', 2)] AS " +
				"Array(Tuple(sku String, qty Int32))) AS lines",
		}[f.engine], f.name("carts")))
		path := filepath.Join(t.TempDir(), "carts.odcs.yaml")
		if err := os.WriteFile(path, []byte(contract), 0o666); err != nil {
			t.Fatal(err)
		}
		expectRules(t, f.judgeRules(t, path, ""), `broken     lines: maxItems 1: 1 row
			broken     lines[].sku: unique: 1 row
			broken     lines[].sku: pattern ^b: 1 row
			holds      lines[].qty: minimum 0: 0 rows`)
	}, model.Trino, model.Databricks, model.ClickHouse)
}
