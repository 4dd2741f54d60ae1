//go:build linux

package cli_test

import (
	"fmt"
	"slices"
	"testing"
)

func BenchmarkHistory(b *testing.B) {
	for _, n := range []int{1, 1000} {
		b.Run(fmt.Sprint(n, "-entries"), func(b *testing.B) {
			b.Setenv("XDG_STATE_HOME", b.TempDir())
			logged := append([]string{builtBinary(b)}, clonedCatalog(b, n)...)
			first := measure(b, contender{args: logged})
			costs := race(b, contender{args: logged}, contender{args: slices.Concat(logged, []string{"--no-history"})})
			with, without := costs[0].wall.Seconds(), costs[1].wall.Seconds()
			b.ReportMetric(1000*(with-without), "ms-added")
			b.ReportMetric(100*(with/without-1), "%-added")
			b.ReportMetric(1000*(first.wall.Seconds()-without), "ms-added-at-first")
		})
	}
}
