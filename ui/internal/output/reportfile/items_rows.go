package reportfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"driftline/model/report"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
)

// comparisonItem is the item of a comparison that file configures, if any file does.
func comparisonItem(c *report.Comparison, file string) item {
	name := c.Path
	if c.Source != "" {
		name = c.Source + " -> " + c.Target
	}
	switch {
	case c.Error != nil && c.Error.Type == "ConfigError":
		return failedItem(cmp.Or(name, "comparison"), file, c.Error.Message)
	case c.Error != nil: // any line that it names is of the data, not of the file
		return plainItem(cmp.Or(name, "comparison"), finding{State: report.Failed, Message: c.Error.Message, File: file})
	case c.Summary == nil:
		return item{Name: name, State: c.State()}
	}
	it := item{Name: name, State: c.State(), Comparison: c, Caveats: caveat.Of(*c.Summary)}
	if it.State == report.Drifted {
		it.Parts = []part{{Findings: []finding{{State: it.State, Message: driftMessage(c), File: file}}}}
	}
	return it
}

// plainItem is an item with one finding, whose state it has.
func plainItem(name string, f finding) item {
	return item{Name: name, State: f.State, Parts: []part{{State: f.State, Findings: []finding{f}}}}
}

// driftMessage says why a comparison failed. Its first line can stand alone.
func driftMessage(c *report.Comparison) string {
	s := c.Summary
	var reasons []string
	if s.TotalMismatches() > 0 {
		reasons = append(reasons, fmt.Sprintf("%s added, %s removed and %s changed, of %s source rows",
			humanize.Comma(s.Added), humanize.Comma(s.Removed), humanize.Comma(s.Changed), humanize.Comma(s.SourceRows)))
	}
	if s.Strict && s.LostStructure() {
		reasons = append(reasons, console.LossWords(console.Losses(*s)))
	}
	lines := []string{strings.Join(reasons, "; ")}
	if c.OwnLayout {
		lines = append(lines, "Key: "+console.KeyWords(*s))
	}
	for _, column := range topColumns(c) {
		lines = append(lines, plain.Name(column.Name)+": "+plain.Count(column.Mismatches, "mismatch"))
	}
	if repeated := console.RepeatedKeyWords(*s); repeated != "" {
		lines = append(lines, "Repeated keys: "+repeated)
	}
	for _, cause := range s.Causes {
		lines = append(lines, "Cause: "+console.CauseLine(cause))
	}
	return strings.Join(lines, "\n")
}

// migrationSection has an item for all that counts towards a migration's verdict.
func migrationSection(m *report.Migration) section {
	s := section{Depth: "Migration", Path: m.Path, Migration: m}
	for i, table := range m.Tables {
		it := comparisonItem(&m.Tables[i], fileOf(m, table.Path))
		it.Table = table.Path
		s.Items = append(s.Items, it)
	}
	oneSided := func(names []string, message string) {
		for _, name := range names {
			it := plainItem(name, finding{State: report.Drifted, Message: message, File: fileOf(m, name)})
			it.Table = name
			s.Items = append(s.Items, it)
		}
	}
	oneSided(m.SourceOnly, "only the source has a table of this name")
	oneSided(m.TargetOnly, "only the target has a table of this name")
	if m.Strict {
		oneSided(m.LostViews, "view lost: only the source has a view of this name")
	}
	fail := func(message string) {
		s.Items = append(s.Items, plainItem(console.MigrationSides(*m), finding{State: report.Failed, Message: message, File: m.Path}))
	}
	if m.Incomplete {
		fail("incomplete: the run stopped before it had compared every table")
	}
	if m.BuiltNothing() {
		fail("nothing was compared: none of the selected models was built")
	}
	return s
}

// fileOf is the file that declares a table of a migration, if any does.
func fileOf(m *report.Migration, table string) string {
	if m.Build != nil {
		return m.Build.Model(table).File
	}
	return m.Path
}

// worstTablesFirst orders a sign-off's tables for a reader who may not get to the end.
// Among those of one state, differing rows come first, and then other findings.
func worstTablesFirst(tables []console.TableLine) []console.TableLine {
	rank := func(table console.TableLine) int {
		rank := 3 * slices.Index(worstFirst, table.State)
		if table.Summary != nil && table.Summary.TotalMismatches() == 0 {
			rank++
		}
		if table.Findings == "" {
			rank++
		}
		return rank
	}
	return slices.SortedStableFunc(slices.Values(tables), func(a, b console.TableLine) int { return rank(a) - rank(b) })
}

// caveatLines words caveats for a format that has only lines of text.
func caveatLines(list caveat.List) (lines []string) {
	for _, c := range list {
		lines = append(lines, c.Placed())
	}
	return lines
}
