package cli_test

import (
	"testing"
	"time"
)

// BenchmarkExplorer times the whole process in a terminal, on a xorq catalog of 10,000 entries.
// BenchmarkFrames, in package ui, times its keys.
func BenchmarkExplorer(b *testing.B) {
	catalog := clonedCatalog(b, 10_000)[2]
	builtBinary(b)
	var frame, names, swept, quit time.Duration
	for b.Loop() {
		start := time.Now()
		term := openTerminal(b, "", nil, catalog).see("Entries")
		frame += time.Since(start)
		term.see("1/10,000")
		names += time.Since(start)
		term.see("10,000/10,000 sources")
		swept += time.Since(start)

		term.press("R").see("x cancel")
		start = time.Now()
		term.press("q").exits(0)
		quit += time.Since(start)
	}
	for name, total := range map[string]time.Duration{
		"first-frame": frame,
		"listed":      names,
		"swept":       swept,
		"quit":        quit,
	} {
		b.ReportMetric(total.Seconds()*1000/float64(b.N), "ms/"+name)
	}
}
