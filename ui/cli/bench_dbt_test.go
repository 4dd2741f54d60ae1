//go:build linux

package cli_test

import (
	"compress/gzip"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const modelColumns = "1 as id, 'a'::text as name, 1.5::numeric(9,2) as total, current_date as day, true as active"

func writeFiles(b *testing.B, dir string, files map[string]string) {
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkDBTCheck races `dbt docs generate` on a Postgres project of 500 models.
func BenchmarkDBTCheck(b *testing.B) {
	const models = 500
	dbt := filepath.Join(filepath.Dir(need(b, "DRIFTLINE_TEST_DBT")), "dbt")
	address, schema := need(b, "DRIFTLINE_TEST_POSTGRES"), "bench_"+strings.ToLower(rand.Text())
	server, err := url.Parse(address)
	if err != nil {
		b.Fatal(err)
	}
	files := map[string]string{
		"dbt_project.yml": "{name: bench, profile: bench}",
		"profiles.yml": fmt.Sprintf("bench: {target: dev, outputs: {dev: {type: postgres, host: %s, port: %s, user: %s, "+
			"password: '', dbname: %s, schema: %s, threads: 4}}}",
			server.Hostname(), server.Port(), server.User.Username(), server.Path[1:], schema),
		"models/m0.sql": "select " + modelColumns,
	}
	statements := "CREATE SCHEMA " + schema + ";"
	for i := range models {
		statements += fmt.Sprintf("CREATE TABLE %s.m%d AS SELECT %s;", schema, i, modelColumns)
		if i > 0 {
			files[fmt.Sprintf("models/m%d.sql", i)] = fmt.Sprintf("select * from {{ ref('m%d') }}", i/3)
		}
	}
	if err := runPostgres(address, statements); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = runPostgres(address, "DROP SCHEMA "+schema+" CASCADE") })
	dir := b.TempDir()
	writeFiles(b, dir, files)
	b.Setenv("DO_NOT_TRACK", "1")
	b.Setenv("DBT_SEND_ANONYMOUS_USAGE_STATS", "false")
	peer := contender{args: []string{dbt, "docs", "generate"}, dir: dir}
	measure(b, peer) // so that both find their files, and dbt its partial parse
	costs := race(b, contender{args: []string{builtBinary(b), "dbt", "check"}, dir: dir}, peer)
	if !strings.Contains(costs[0].stdout, "PASS: 500 equal") {
		b.Fatal(costs[0].stdout)
	}
	reportAgainst(b, costs[0], costs[1])
}

// BenchmarkDBTExplorer times the first frame that lists the 5,000 models of a 60 MB manifest.
// The peer only reads that file and has encoding/json parse it into a value with no fields.
func BenchmarkDBTExplorer(b *testing.B) {
	dir := largeDBTProject(b, 5000)
	builtBinary(b)
	var listed, parsed time.Duration
	var peakMiB float64
	for b.Loop() {
		start := time.Now()
		text, err := os.ReadFile(filepath.Join(dir, "target", "manifest.json"))
		if err := errors.Join(err, json.Unmarshal(text, &struct{}{})); err != nil || len(text) < 60e6 {
			b.Fatal(len(text), err)
		}
		parsed += time.Since(start)

		start = time.Now()
		peakFile := filepath.Join(b.TempDir(), "peak")
		timed := exec.Command("time", "--quiet", "--format=%M", "--output="+peakFile, builtBinary(b))
		term := startInTerminal(b, dir, nil, timed).see("1/5,000")
		listed += time.Since(start)
		term.see("5,000/5,000 sources", "exit 0").press("q").exits(0)
		var peakKiB float64
		written, _ := os.ReadFile(peakFile) // if it is missing, the scan fails
		if _, err := fmt.Sscan(string(written), &peakKiB); err != nil {
			b.Fatal(err)
		}
		peakMiB = max(peakMiB, peakKiB/1024)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(listed.Seconds()/float64(b.N), "s")
	b.ReportMetric(parsed.Seconds()/float64(b.N), "peer-s")
	b.ReportMetric(listed.Seconds()/parsed.Seconds(), "times-the-parse")
	b.ReportMetric(peakMiB, "MiB")
}

// largeDBTProject copies one model of a real manifest many times over, and builds their tables in DuckDB.
func largeDBTProject(b *testing.B, models int) string {
	var manifest map[string]any
	packed, err := os.Open(filepath.Join(need(b, "DRIFTLINE_TEST_SHARED"), "public/dbt/versions/manifest-v12-dbt1.12.json.gz"))
	if err != nil {
		b.Fatal(err)
	}
	defer packed.Close()
	text, err := gzip.NewReader(packed)
	if err == nil {
		err = json.NewDecoder(text).Decode(&manifest)
	}
	if err != nil {
		b.Fatal(err)
	}
	pattern := manifest["nodes"].(map[string]any)["model.jaffle_shop.customers"].(map[string]any)
	nodes, tables := map[string]any{}, map[string]any{}
	var statements strings.Builder
	for i := range models {
		node, name := maps.Clone(pattern), fmt.Sprint("m", i)
		node["name"], node["alias"], node["depends_on"] = name, name, nil
		node["description"] = strings.Repeat("What the model holds. ", 200)
		if i > 0 {
			node["depends_on"] = map[string]any{"nodes": []string{fmt.Sprint("model.jaffle_shop.m", i/3)}}
		}
		columns := map[string]any{}
		names := slices.Sorted(maps.Keys(pattern["columns"].(map[string]any)))
		for at, column := range names {
			columns[column] = map[string]any{"name": column, "type": "INTEGER", "index": at}
		}
		nodes["model.jaffle_shop."+name] = node
		tables["model.jaffle_shop."+name] = map[string]any{
			"metadata": map[string]any{"schema": "main", "name": name}, "columns": columns,
		}
		fmt.Fprintf(&statements, "CREATE TABLE %s (%s int);", name, strings.Join(names, " int, "))
	}
	manifest["nodes"], manifest["sources"] = nodes, nil
	manifestText, _ := json.Marshal(manifest)
	catalogText, _ := json.Marshal(map[string]any{
		"metadata": map[string]any{"dbt_schema_version": "https://schemas.getdbt.com/dbt/catalog/v1.json"}, "nodes": tables,
	})
	dir := b.TempDir()
	writeFiles(b, dir, map[string]string{
		"dbt_project.yml":      "{name: jaffle_shop, profile: bench}",
		"profiles.yml":         "bench: {target: dev, outputs: {dev: {type: duckdb, path: jaffle_shop.duckdb}}}",
		"target/manifest.json": string(manifestText),
		"target/catalog.json":  string(catalogText),
	})
	db, err := sql.Open("duckdb", filepath.Join(dir, "jaffle_shop.duckdb")+"?autoinstall_known_extensions=false")
	if err == nil {
		_, err = db.Exec("BEGIN;" + statements.String() + "COMMIT")
		err = errors.Join(err, db.Close())
	}
	if err != nil {
		b.Fatal(err)
	}
	return dir
}
