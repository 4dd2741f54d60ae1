//go:build linux

package cli_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkSuggest times suggest on a million rows of 12 columns, beside Veridelta's.
func BenchmarkSuggest(b *testing.B) {
	peer, dir := need(b, "DRIFTLINE_TEST_VERIDELTA"), b.TempDir()
	measure(b, contender{
		args: []string{
			filepath.Join(filepath.Dir(peer), "python"),
			filepath.Join(need(b, "DRIFTLINE_TEST_SHARED"), "bench", "gen.py"), dir, "1000000",
		},
	})
	db, err := sql.Open("duckdb", "?autoinstall_known_extensions=false&autoload_known_extensions=false")
	if err != nil {
		b.Fatal(err)
	}
	defer db.Close()
	// Every row differs, in five columns that each need a rule.
	_, err = db.Exec(fmt.Sprintf(`COPY (SELECT * REPLACE (price_2 * 1.0001 AS price_2, score_3 + 0.0001 AS score_3, upper(status_5) AS status_5,
		email_7 || ' ' AS email_7, strftime(day_8, '%%d/%%m/%%Y') AS day_8) FROM '%s/shuffled.parquet') TO '%[1]s/reformatted.parquet'`, dir))
	if err != nil {
		b.Fatal(err)
	}
	for _, target := range []string{"shuffled", "reformatted"} {
		b.Run(target, func(b *testing.B) {
			config := "source: {path: source.parquet}\ntarget: {path: " + target + ".parquet}\nprimary_keys: [id]\n"
			if err := os.WriteFile(filepath.Join(dir, "veridelta.yaml"), []byte(config), 0o600); err != nil {
				b.Fatal(err)
			}
			costs := race(b, contender{
				args: []string{builtBinary(b), "suggest"},
				dir:  dir,
			}, contender{args: []string{peer, "suggest"}, dir: dir})
			reportAgainst(b, costs[0], costs[1])
			b.ReportMetric(float64(strings.Count(costs[0].stdout, "column_names")), "rules")
			b.ReportMetric(float64(strings.Count(costs[1].stdout, "column_names")), "peer-rules")
		})
	}
}

// BenchmarkSuggestColumns shows how suggest grows with the columns, nearly all of which have some mismatches.
func BenchmarkSuggestColumns(b *testing.B) {
	of := func(columns int) contender {
		config := fileConfig(b, standardRows(b, 100_000, columns), ".parquet", "primary_keys: [id]")
		return contender{args: []string{builtBinary(b), "suggest", "-c", config}}
	}
	costs := race(b, of(300), of(30))
	b.ReportMetric(costs[0].wall.Seconds(), "s")
	b.ReportMetric(costs[0].wall.Seconds()/costs[1].wall.Seconds(), "times-a-tenth-of-the-columns")
}
