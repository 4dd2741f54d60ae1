//go:build linux

package main

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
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

// measure runs c once.
func measure(b *testing.B, c contender) cost {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), c.args[0], c.args[1:]...)
	cmd.Dir = c.dir
	// A Python that cannot keep its bytecode is unfairly slow.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "PYTHONDONTWRITEBYTECODE=") })
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	if cmd.ProcessState.ExitCode() != c.exit {
		b.Fatalf("%s: want exit %d: %v\n%s", c.args[0], c.exit, err, &stderr)
	}
	return cost{wall, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024, stdout.String()}
}

// race runs the contenders in turn, once to warm them and then once for each
// iteration of the benchmark, and returns the median cost of each.
func race(b *testing.B, contenders ...contender) []cost {
	b.Helper()
	for _, c := range contenders {
		measure(b, c)
	}
	runs := make([][]cost, len(contenders))
	for b.Loop() {
		for i, c := range contenders {
			runs[i] = append(runs[i], measure(b, c))
		}
	}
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
