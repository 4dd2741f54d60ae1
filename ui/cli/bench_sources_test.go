//go:build linux

package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// clonedCatalog returns the arguments that check n entries, each over its own SQLite table.
func clonedCatalog(b *testing.B, n int) []string {
	dir := filepath.Join(b.TempDir(), "cloned")
	generator := filepath.Join(need(b, "DRIFTLINE_TEST_SHARED"), "bench", "clone-entries.py")
	clone := exec.Command("python3", generator, dir, strconv.Itoa(n))
	// Otherwise git would pack a large catalog in the background, beside the runs.
	clone.Env = append(os.Environ(), "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=maintenance.auto", "GIT_CONFIG_VALUE_0=false")
	if output, err := clone.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	names, err := os.ReadFile(filepath.Join(dir, "names"))
	if err != nil {
		b.Fatal(err)
	}
	return append([]string{"catalog", "-p", filepath.Join(dir, "cat"), "check-sources"},
		strings.Fields(string(names))...)
}

func BenchmarkCheckSources(b *testing.B) {
	for _, n := range []int{1, 1000} {
		b.Run(fmt.Sprint(n, "-entries"), func(b *testing.B) {
			args := clonedCatalog(b, n)
			costs := race(b,
				contender{args: append([]string{builtBinary(b)}, args...)},
				contender{args: append([]string{need(b, "DRIFTLINE_TEST_XORQ")}, args...)})
			if costs[0].stdout != costs[1].stdout {
				b.Fatal("the two reports differ")
			}
			reportAgainst(b, costs[0], costs[1])
		})
	}
	b.Run("10000-entries", func(b *testing.B) {
		costs := race(b,
			contender{args: append([]string{builtBinary(b)}, clonedCatalog(b, 10_000)...)},
			contender{args: append([]string{builtBinary(b)}, clonedCatalog(b, 1000)...)})
		b.ReportMetric(costs[0].wall.Seconds(), "s")
		b.ReportMetric(costs[0].wall.Seconds()/costs[1].wall.Seconds(), "times-1000-entries")
		b.ReportMetric(costs[0].peakMiB, "MiB")
	})
}
