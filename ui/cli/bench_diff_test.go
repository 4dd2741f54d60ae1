//go:build linux

package cli_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func diffOf(b *testing.B, dir string, flags ...string) contender {
	files := []string{filepath.Join(dir, "source.parquet"), filepath.Join(dir, "shuffled.parquet")}
	return contender{args: append([]string{builtBinary(b), "diff", files[0], files[1], "--json", "-q"}, flags...), exit: 1}
}

// BenchmarkDiffNoKey compares the standard pair with no key, beside the same with one and DuckDB's EXCEPT ALL.
func BenchmarkDiffNoKey(b *testing.B) {
	dir := standardRows(b, 10_000_000, 12)
	costs := race(b, diffOf(b, dir, "--no-key"), diffOf(b, dir, "-k", "id"))
	keyless, keyed := costs[0], costs[1]
	if !strings.Contains(keyless.stdout, `"changed_count": 0,`) {
		b.Fatalf("want added and removed rows only:\n%.2000s", keyless.stdout)
	}
	except := inDuckDB(b, fmt.Sprintf(`CREATE VIEW s AS FROM '%[1]s/source.parquet';
		CREATE VIEW t AS FROM '%[1]s/shuffled.parquet';
		CREATE TABLE removed AS FROM s EXCEPT ALL FROM t; CREATE TABLE added AS FROM t EXCEPT ALL FROM s`, dir))
	b.ReportMetric(keyless.wall.Seconds(), "s")
	b.ReportMetric(keyless.peakMiB, "MiB")
	b.ReportMetric(except.Seconds(), "peer-s")
	b.ReportMetric(except.Seconds()/keyless.wall.Seconds(), "times-faster")
	b.ReportMetric(keyless.wall.Seconds()/keyed.wall.Seconds(), "times-keyed")
	b.ReportMetric(keyless.peakMiB/keyed.peakMiB, "times-keyed-memory")
}

// BenchmarkDiffDefaults sets the defaults of diff, with a key and left to find one, beside those of run.
func BenchmarkDiffDefaults(b *testing.B) {
	dir := standardRows(b, 10_000_000, 12)
	plain := runOf(builtBinary(b), fileConfig(b, dir, ".parquet", "primary_keys: [id]"))
	costs := race(b, diffOf(b, dir, "-k", "id"), diffOf(b, dir), plain)
	b.ReportMetric(costs[0].wall.Seconds(), "s")
	b.ReportMetric(costs[0].wall.Seconds()/costs[2].wall.Seconds(), "times-run")
	b.ReportMetric(costs[1].wall.Seconds()/costs[2].wall.Seconds(), "times-run-finding-the-key")
}
