//go:build linux

package cli_test

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"
)

// A contender is a command that a benchmark times as a whole process.
type contender struct {
	args []string
	dir  string
	exit int // the code that proves it did the job
}

// A cost is what one run of a contender took.
type cost struct {
	wall    time.Duration
	peakMiB float64
	stdout  string
}

// measure runs c once. GNU time takes its peak, since a child of this process would inherit ours.
func measure(b *testing.B, c contender) cost {
	b.Helper()
	peakFile := filepath.Join(b.TempDir(), "peak")
	cmd := exec.CommandContext(b.Context(), "time",
		append([]string{"--quiet", "--format=%M", "--output=" + peakFile}, c.args...)...)
	cmd.Dir = c.dir
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	if cmd.ProcessState.ExitCode() != c.exit {
		b.Fatalf("%s: want exit %d: %v\n%s", c.args[0], c.exit, err, &stderr)
	}
	var peakKiB float64
	written, _ := os.ReadFile(peakFile) // if it is missing, the scan fails
	if _, err := fmt.Sscan(string(written), &peakKiB); err != nil {
		b.Fatal(err)
	}
	return cost{wall, peakKiB / 1024, stdout.String()}
}

// leastRuns is more for short rounds, which vary the most, unless DRIFTLINE_BENCH_RUNS says otherwise.
func leastRuns(round time.Duration) int {
	switch runs, _ := strconv.Atoi(os.Getenv("DRIFTLINE_BENCH_RUNS")); {
	case runs > 0:
		return runs
	case round < 5*time.Second:
		return 9
	case round < time.Minute:
		return 3
	}
	return 1
}

// race runs the contenders in turn, once for each iteration of the benchmark and
// at least [leastRuns] times, and returns the median cost of each.
func race(b *testing.B, contenders ...contender) []cost {
	b.Helper()
	runs := make([][]cost, len(contenders))
	var took time.Duration
	round := func() {
		start := time.Now()
		defer func() { took = time.Since(start) }()
		for i, c := range contenders {
			runs[i] = append(runs[i], measure(b, c))
		}
	}
	for b.Loop() {
		round()
	}
	for len(runs[0]) < leastRuns(took) {
		round()
	}
	b.ReportMetric(float64(len(runs[0])), "runs")
	b.ReportMetric(0, "ns/op") // a sum over contenders means nothing
	medians := make([]cost, len(contenders))
	for i, costs := range runs {
		slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
		medians[i] = costs[len(costs)/2]
	}
	return medians
}

// reportAgainst reports driftline's cost beside a peer's.
func reportAgainst(b *testing.B, ours, peer cost) {
	b.ReportMetric(ours.wall.Seconds(), "s")
	b.ReportMetric(peer.wall.Seconds(), "peer-s")
	b.ReportMetric(peer.wall.Seconds()/ours.wall.Seconds(), "times-faster")
	b.ReportMetric(ours.peakMiB, "MiB")
	b.ReportMetric(peer.peakMiB, "peer-MiB")
}
