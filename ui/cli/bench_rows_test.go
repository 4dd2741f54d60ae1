//go:build linux

package cli_test

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
)

// generated returns a folder that fill has filled. DRIFTLINE_BENCH_DATA names a place to keep it for the next run.
func generated(b *testing.B, name string, fill func(dir string)) string {
	b.Helper()
	dir := filepath.Join(cmp.Or(os.Getenv("DRIFTLINE_BENCH_DATA"), b.TempDir()), name)
	if _, err := os.Stat(filepath.Join(dir, "complete")); err == nil {
		return dir
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		b.Fatal(err)
	}
	fill(dir)
	saveForBenchmark(b, filepath.Join(dir, "complete"), "")
	return dir
}

func saveForBenchmark(b *testing.B, path, text string) {
	b.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		b.Fatal(err)
	}
}

// standardRows has source, target and shuffled, as Parquet and CSV: 1% of the rows are changed, 0.1% removed and 0.1% added.
func standardRows(b *testing.B, rows, columns int) string {
	b.Helper()
	python := filepath.Join(filepath.Dir(need(b, "DRIFTLINE_TEST_VERIDELTA")), "python")
	generator := filepath.Join(need(b, "DRIFTLINE_TEST_SHARED"), "bench", "gen.py")
	return generated(b, fmt.Sprintf("%dx%d", rows, columns), func(dir string) {
		measure(b, contender{args: []string{python, generator, dir, strconv.Itoa(rows), strconv.Itoa(columns)}})
	})
}

// inDuckDB runs a statement, and returns how long it took.
func inDuckDB(b *testing.B, statement string) time.Duration {
	b.Helper()
	db, err := sql.Open("duckdb",
		"?autoinstall_known_extensions=false&autoload_known_extensions=false&enable_external_file_cache=false")
	if err != nil {
		b.Fatal(err)
	}
	defer db.Close()
	start := time.Now()
	if _, err := db.ExecContext(b.Context(), statement); err != nil {
		b.Fatal(err)
	}
	return time.Since(start)
}

// reshapedRows selects from each file of a standard pair, which a query calls FILE.
func reshapedRows(b *testing.B, name string, rows int, source, target string) string {
	b.Helper()
	return generated(b, name, func(dir string) {
		from := standardRows(b, rows, 12)
		for file, query := range map[string]string{
			"source.parquet":   source,
			"shuffled.parquet": cmp.Or(target, source),
		} {
			inDuckDB(b, fmt.Sprintf("COPY (%s) TO '%s'",
				strings.ReplaceAll(query, "FILE", "'"+filepath.Join(from, file)+"'"), filepath.Join(dir, file)))
		}
	})
}

func rowsConfig(b *testing.B, source, target, settings string) string {
	b.Helper()
	path := filepath.Join(b.TempDir(), "veridelta.yaml")
	saveForBenchmark(b, path, fmt.Sprintf("source: %s\ntarget: %s\n%s\n", source, target, settings))
	return path
}

func fileConfig(b *testing.B, dir, suffix, settings string) string {
	b.Helper()
	return pairConfig(b, filepath.Join(dir, "source"+suffix), filepath.Join(dir, "shuffled"+suffix), settings)
}

func pairConfig(b *testing.B, source, target, settings string) string {
	b.Helper()
	return rowsConfig(b, "{path: "+source+"}", "{path: "+target+"}", settings)
}

func runOf(program, config string, flags ...string) contender {
	return contender{args: append([]string{program, "run", "--json", "-q", "-c", config}, flags...), exit: 1}
}

// raceVeridelta also checks that both programs found the same differences.
func raceVeridelta(b *testing.B, config string) {
	b.Helper()
	costs := race(b, runOf(builtBinary(b), config), runOf(need(b, "DRIFTLINE_TEST_VERIDELTA"), config))
	var results [2]struct {
		Total   int            `json:"total_mismatches"`
		Columns map[string]int `json:"column_mismatches"`
	}
	for i := range results {
		if err := json.Unmarshal([]byte(costs[i].stdout), &results[i]); err != nil {
			b.Fatal(err)
		}
	}
	if results[0].Total != results[1].Total || !maps.Equal(results[0].Columns, results[1].Columns) {
		b.Fatalf("driftline found %v, and Veridelta %v", results[0], results[1])
	}
	reportAgainst(b, costs[0], costs[1])
}

const datacompy = `import sys, datacompy, polars
source, target = (polars.read_parquet(f"{sys.argv[1]}/{name}.parquet") for name in ("source", "shuffled"))
sys.exit(0 if datacompy.PolarsCompare(source, target, join_columns=sys.argv[2].split(",")).matches() else 7)`

const manyRules = `
rules:
  - {column_names: [qty_1], null_values: [-1]}
  - {column_names: [price_2], absolute_tolerance: 0.0001}
  - {column_names: [score_3], relative_tolerance: 0.0000001}
  - {column_names: [amount_4], cast_to: Float64}
  - {column_names: [status_5], whitespace_mode: both, case_insensitive: true, value_map: {cancelled: canceled}}
  - {column_names: [code_6], regex_replace: {'^C-': ''}, pad_zeros: 8}
  - {column_names: [email_7], case_insensitive: true}
  - {column_names: [day_8], datetime_format: '%d/%m/%Y', cast_to: Date}`

// needsManyRules spells eight columns otherwise in every row.
const needsManyRules = `SELECT * REPLACE (coalesce(qty_1, -1) AS qty_1, round(price_2, 5) AS price_2, score_3 * (1 + 1e-12) AS score_3, amount_4::DOUBLE AS amount_4,
	' ' || upper(replace(status_5, 'll', 'l')) AS status_5, lpad(code_6[3:], 8, '0') AS code_6, upper(email_7) AS email_7, strftime(day_8, '%d/%m/%Y') AS day_8) FROM FILE`

// A shape is a pair of Parquet files, and how to compare them.
type shape struct {
	name, keys, rules string
	dir               func(*testing.B) string
}

func parquetShapes() []shape {
	const rows = 5_000_000
	reshaped := func(name, source, target string) func(*testing.B) string {
		return func(b *testing.B) string { return reshapedRows(b, name, rows, source, target) }
	}
	return []shape{
		{"wide", "id", "", func(b *testing.B) string { return standardRows(b, 200_000, 500) }},
		{"3000-columns", "id", "", func(b *testing.B) string { return veryWideRows(b, 3000) }},
		{"text-key",
			"id", "", reshaped("text-key", "SELECT * REPLACE (md5(id::VARCHAR)::UUID::VARCHAR AS id) FROM FILE", "")},
		{"composite-key", "shop,day,line", "", reshaped("composite-key",
			"SELECT 'shop-' || id % 100 AS shop, DATE '2020-01-01' + (id // 100 % 1000)::INTEGER AS day, "+
				"id // 100000 AS line, * EXCLUDE (id) FROM FILE", "")},
		{"many-rules", "id", manyRules, reshaped("many-rules", "FROM FILE", needsManyRules)},
		{"all-differ",
			"id", "", reshaped("all-differ", "FROM FILE", "SELECT * REPLACE (int_0 + 1 AS int_0) FROM FILE")},
	}
}

// veryWideRows has ten rows, of which one is changed.
func veryWideRows(b *testing.B, columns int) string {
	return generated(b, fmt.Sprint("very-wide-", columns), func(dir string) {
		inDuckDB(b, fmt.Sprintf(`CREATE TABLE t AS FROM '%s/source.parquet'; COPY t TO '%s/source.parquet';
			UPDATE t SET int_0 = -1 WHERE id = 3; COPY t TO '%[2]s/shuffled.parquet'`, standardRows(b, 10, columns), dir))
	})
}

// plainJoin is what one would write in DuckDB to find the standard pair's differing rows. It checks no key.
const plainJoin = `CREATE TABLE differences AS SELECT s, t FROM '%s' s FULL JOIN '%s' t ON s.id = t.id
	WHERE s IS DISTINCT FROM t`

// BenchmarkRows races Veridelta on the standard pair, and then times a plain join on Parquet, or qsv on CSV, once.
func BenchmarkRows(b *testing.B) {
	for _, suffix := range []string{"parquet", "csv"} {
		for _, order := range [][2]string{{"shuffled", "shuffled"}, {"in-one-order", "target"}} {
			b.Run(suffix+"/"+order[0], func(b *testing.B) {
				dir := standardRows(b, 10_000_000, 12)
				source, target := filepath.Join(dir, "source."+suffix), filepath.Join(dir, order[1]+"."+suffix)
				config := pairConfig(b, source, target, "primary_keys: [id]")
				raceVeridelta(b, config)
				if suffix == "parquet" {
					b.ReportMetric(inDuckDB(b, fmt.Sprintf(plainJoin, source, target)).Seconds(), "join-s")
					return
				}
				qsv := contender{args: []string{need(b, "DRIFTLINE_TEST_QSV"), "diff", source, target}}
				b.ReportMetric(measure(b, qsv).wall.Seconds(), "qsv-s")
			})
		}
	}
}

// BenchmarkRowsShapes races Veridelta on other shapes of Parquet.
func BenchmarkRowsShapes(b *testing.B) {
	for _, shape := range parquetShapes() {
		b.Run(shape.name, func(b *testing.B) {
			raceVeridelta(b, fileConfig(b, shape.dir(b), ".parquet", "primary_keys: ["+shape.keys+"]"+shape.rules))
		})
	}
}

// BenchmarkRowsTenThousandColumns has no peer, and shows how the time grows from 3,000 columns.
func BenchmarkRowsTenThousandColumns(b *testing.B) {
	of := func(columns int) contender {
		return runOf(builtBinary(b), fileConfig(b, veryWideRows(b, columns), ".parquet", "primary_keys: [id]"))
	}
	costs := race(b, of(10_000), of(3000))
	b.ReportMetric(costs[0].wall.Seconds(), "s")
	b.ReportMetric(costs[0].peakMiB, "MiB")
	b.ReportMetric(costs[0].wall.Seconds()/costs[1].wall.Seconds(), "times-3000-columns")
}

// BenchmarkDatacompy takes half the standard pair, since that peer needs 12 GB for the whole.
func BenchmarkDatacompy(b *testing.B) {
	python, dir := need(b, "DRIFTLINE_TEST_DATACOMPY"), standardRows(b, 5_000_000, 12)
	ours := runOf(builtBinary(b), fileConfig(b, dir, ".parquet", "primary_keys: [id]"))
	costs := race(b, ours, contender{args: []string{python, "-c", datacompy, dir, "id"}, exit: 7})
	reportAgainst(b, costs[0], costs[1])
}

func BenchmarkRowsThree(b *testing.B) {
	dir := b.TempDir()
	saveForBenchmark(b, filepath.Join(dir, "source.csv"), "id,city,fee\n1,Oslo,1.5\n2,Lima,2.0\n3,Pune,3.0\n")
	saveForBenchmark(b, filepath.Join(dir, "shuffled.csv"), "id,city,fee\n4,Kiel,4.0\n2,lima,2.004\n1,Oslo,1.5\n")
	raceVeridelta(b, fileConfig(b, dir, ".csv", "primary_keys: [id]"))
}

// BenchmarkRowsHundredMillion compares ten copies of the standard pair, each with keys of its own, in 2 GiB.
func BenchmarkRowsHundredMillion(b *testing.B) {
	copies := make([]string, 10)
	for i := range copies {
		copies[i] = fmt.Sprintf("SELECT * REPLACE (id * 10 + %d AS id) FROM FILE", i)
	}
	large := fileConfig(b, reshapedRows(b, "100m", 10_000_000, strings.Join(copies, " UNION ALL "), ""), ".parquet",
		"primary_keys: [id]")
	small := fileConfig(b, standardRows(b, 10_000_000, 12), ".parquet", "primary_keys: [id]")
	costs := race(b, runOf(builtBinary(b), large, "--memory-limit", "2GiB"), runOf(builtBinary(b), small))
	b.ReportMetric(costs[0].wall.Seconds(), "s")
	b.ReportMetric(costs[0].peakMiB, "MiB")
	b.ReportMetric(costs[0].wall.Seconds()/costs[1].wall.Seconds(), "times-10M")
}

// BenchmarkRowsPushdown compares two Postgres tables of a million rows, which declare no key, inside the server.
func BenchmarkRowsPushdown(b *testing.B) {
	server, err := url.Parse(need(b, "DRIFTLINE_TEST_POSTGRES"))
	if err != nil {
		b.Fatal(err)
	}
	run := func(statement string) {
		db, err := sql.Open("pgx", server.String())
		if err == nil {
			defer db.Close()
			_, err = db.Exec(statement)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	schema := fmt.Sprint("bench_pushdown_", os.Getpid())
	defer run("DROP SCHEMA IF EXISTS " + schema + " CASCADE")
	run(fmt.Sprintf(`CREATE SCHEMA %[1]s; SET search_path = %[1]s;
		CREATE TABLE source AS SELECT i::bigint AS id, i %% 1000 AS qty, i / 997.0::float8 AS price, (i / 100.0)::numeric(18, 2) AS amount,
			'u' || i || '@example.com' AS email, DATE '2020-01-01' + i %% 3650 AS day, i %% 2 = 0 AS flag FROM generate_series(1, 1000000) i;
		CREATE TABLE target AS SELECT id, qty + (id %% 100 = 0)::int AS qty, price, amount, email, day, flag FROM source WHERE id %% 1000 <> 1 ORDER BY md5(email)`, schema))
	run(fmt.Sprintf("VACUUM ANALYZE %[1]s.source, %[1]s.target", schema))
	block := "{type: database, uri: '" + server.String() + "', pushdown: true, table: " + schema
	raceVeridelta(b, rowsConfig(b, block+".source}", block+".target}", "primary_keys: [id]"))
}
