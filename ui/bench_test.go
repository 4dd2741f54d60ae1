//go:build unix

package ui

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/sys/unix"

	"driftline/model/compare"
	"driftline/model/report"
)

// largeProject has 10,000 entries over 100 tables of 10 columns, and one entry of 2,000 columns. A tenth have drifted.
func largeProject(b *testing.B) project {
	p := newProject(b)
	table := func(name string, columns, dropped int) (create, entry string) {
		var live, recorded []string
		for c := range columns {
			recorded = append(recorded, fmt.Sprintf("      column_%d: string\n", c))
			if c != dropped {
				live = append(live, fmt.Sprintf("column_%d TEXT", c))
			}
		}
		return fmt.Sprintf("CREATE TABLE %s (%s);", name, strings.Join(live, ", ")),
			"version: 1\nsources:\n  - source: {type: database, uri: 'sqlite://shop.sqlite', table: " + name +
				"}\n    columns:\n" + strings.Join(recorded, "")
	}
	statements, entry := table("wide", 2000, 1500)
	p.write(".driftline/a_wide.yaml", entry)
	for t := range 100 {
		create, entry := table(fmt.Sprint("table_", t), 10, t%10*10)
		for n := t; n < 10_000; n += 100 {
			p.write(fmt.Sprintf(".driftline/entry_%04d.yaml", n), entry)
		}
		statements += create
	}
	p.sql("shop.sqlite", statements)
	return p
}

// BenchmarkFrames times a key to its painted frame, in a terminal of 200x50.
func BenchmarkFrames(b *testing.B) {
	p := largeProject(b)
	s := p.open().resize(200, 50).see("a_wide", "- column_1500", "1/10,001")
	var many strings.Builder
	for t := range 10_000 {
		fmt.Fprintf(&many, "CREATE TABLE table_%04d (id INTEGER PRIMARY KEY, note TEXT);", t)
	}
	p.sql("many.sqlite", "BEGIN;"+many.String()+"COMMIT")
	s.press("O").answer("many.sqlite").see("[ ] table_0000", "10,000").press("1")
	for _, keys := range []struct{ name, before, timed, after string }{
		{"entry", "j", "j k", "g"},
		{"wide_entry", "", "j k", ""},
		{"column", "enter", "j pgdown k pgup", "esc"},
		{"only_differences", "", "o o", ""},
		{"sort", "", "s s s", ""},
		{"source", "2", "j k", "1"},
		{"filter_entries", "/", "1 2 backspace backspace", "esc"},
		{"filter_by_column", "/ c o l :", "z backspace", "esc"},
		{"open_palette", "", ": esc", ""},
		{"palette", ":", "e 1 2 backspace backspace backspace", "esc"},
		{"filter_columns", "g enter /", "1 2 backspace backspace", "esc esc"},
		{"browsed_table", "5 j", "j pgdown k pgup", ""},
		{"mark_table", "", "space k", ""},
		{"mark_all_tables", "", "* *", ""},
		{"fold_source", "g", "j k enter enter", ""},
		{"filter_tables", "/", "1 2 backspace backspace", "esc"},
		{"pick_table", "j c", "j pgdown k pgup", "esc 1"},
	} {
		s.press(keys.before)
		b.Run(keys.name, func(b *testing.B) {
			names := strings.Fields(keys.timed)
			for b.Loop() {
				for _, name := range names {
					s.send(keyNamed(name))
				}
			}
			b.ReportMetric(milliseconds(b.Elapsed())/float64(b.N*len(names)), "ms/key")
		})
		s.press(keys.after)
	}
	b.Run("during_a_sweep", func(b *testing.B) {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		var slowest, costliest time.Duration
		frame := func(msg tea.Msg) {
			start, used := time.Now(), threadTime(b)
			s.send(msg)
			slowest, costliest = max(slowest, time.Since(start)), max(costliest, threadTime(b)-used)
		}
		for b.Loop() {
			for frame(keyNamed("R")); s.running > 0; s.running-- {
				frame(<-s.inbox)
			}
		}
		b.ReportMetric(milliseconds(slowest), "ms/slowest-frame")
		b.ReportMetric(milliseconds(costliest), "cpu-ms/slowest-frame")
	})
	b.Run("resize", func(b *testing.B) {
		for width := 0; b.Loop(); width++ {
			s.send(tea.WindowSizeMsg{Width: 150 + width%50, Height: 50})
		}
		b.ReportMetric(milliseconds(b.Elapsed())/float64(b.N), "ms/key")
	})
}

// BenchmarkMigrationFrames is BenchmarkFrames for a migration of 10,000 tables, of which a third lost a default.
func BenchmarkMigrationFrames(b *testing.B) {
	var m report.Migration
	for i := range 10_000 {
		summary := &compare.Summary{SourceRows: 9, TargetRows: 9, Keys: []string{"id"}}
		if i%3 == 0 {
			summary.Structure = []compare.Finding{{Kind: compare.DefaultLost, Columns: []string{fmt.Sprint("at_", i)}}}
		}
		m.Tables = append(m.Tables, report.Comparison{Path: fmt.Sprint("table_", i), Summary: summary})
	}
	s := newProject(b).start(Options{Saved: &report.Report{Migrations: []report.Migration{m}}}).resize(200, 50)
	for _, keys := range [][2]string{
		{"sign_off", "j k"}, {"table", "G k"}, {"sort", "s s"}, {"palette", ": t b 1 2 backspace esc"},
	} {
		b.Run(keys[0], func(b *testing.B) {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			used := threadTime(b)
			for b.Loop() {
				s.press(keys[1])
			}
			presses := float64(len(strings.Fields(keys[1])) * b.N)
			b.ReportMetric(milliseconds(b.Elapsed())/presses, "ms/key")
			b.ReportMetric(milliseconds(threadTime(b)-used)/presses, "cpu-ms/key")
		})
	}
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// threadTime leaves out the time that the thread has waited for a core.
func threadTime(b *testing.B) time.Duration {
	var used unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &used); err != nil {
		b.Fatal(err)
	}
	return time.Duration(used.Nano())
}
