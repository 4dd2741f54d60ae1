package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"driftline/model/compare"
	"driftline/model/report"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/output/plain"
)

// A SignOff is a migration as every report tells it.
type SignOff struct {
	// Status starts with PASSED or FAILED, and Tally counts the tables by their results.
	Status, Tally string
	// Tables are in the order of their names. Total adds up their counts.
	Tables []TableLine
	Total  TableLine
	// Causes are those of all the tables, largest count first.
	Causes  []TableCause
	Caveats caveat.List
	// Losses counts all that the target lost of the structure.
	Losses int
	// Only two dbt builds have Profiles and Hits.
	Profiles []TableProfile
	Hits     []report.Hit
}

// A TableLine is one table among the counts.
type TableLine struct {
	Name  string
	State report.State
	// Result is a word or two, such as "match". Findings names the columns that differ, and counts what was lost.
	Result, Findings string
	// Summary is nil unless the table was compared.
	Summary *compare.Summary
}

// A TableCause is a cause with its table.
type TableCause struct {
	Table string
	compare.Cause
}

// Counts spells the source, target, added, removed and changed rows. They are blank for a table that was not compared.
func (t TableLine) Counts() []string {
	counts := make([]string, 5)
	if s := t.Summary; s != nil {
		for i, n := range []int64{s.SourceRows, s.TargetRows, s.Added, s.Removed, s.Changed} {
			counts[i] = humanize.Comma(n)
		}
	}
	return counts
}

// HasLosses reports whether the table's target lost some of its structure.
func (t TableLine) HasLosses() bool { return t.Summary != nil && len(Losses(*t.Summary)) > 0 }

// SignOffOf sums a migration up.
func SignOffOf(m report.Migration) SignOff {
	total := &compare.Summary{}
	signOff := SignOff{Total: TableLine{Name: "Total", Summary: total}, Caveats: caveat.OfMigration(m)}
	losses := slices.Repeat([]compare.FindingKind{compare.ViewLost}, len(m.LostViews))
	states := map[report.State]int64{}
	for _, table := range m.Tables {
		states[table.State()]++
		signOff.Tables = append(signOff.Tables, tableLineOf(table))
		s := table.Summary
		if s == nil {
			continue
		}
		total.SourceRows += s.SourceRows
		total.TargetRows += s.TargetRows
		total.Added += s.Added
		total.Removed += s.Removed
		total.Changed += s.Changed
		total.Settled += s.Settled
		losses = append(losses, Losses(*s)...)
		for _, cause := range s.Causes {
			signOff.Causes = append(signOff.Causes, TableCause{table.Path, cause})
		}
	}
	for _, name := range m.SourceOnly {
		signOff.Tables = append(signOff.Tables, TableLine{name, report.Drifted, "missing", "only in the source", nil})
	}
	for _, name := range m.TargetOnly {
		signOff.Tables = append(signOff.Tables, TableLine{name, report.Drifted, "extra", "only in the target", nil})
	}
	slices.SortStableFunc(signOff.Tables, func(a, b TableLine) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortStableFunc(signOff.Causes, func(a, b TableCause) int { return cmp.Compare(b.Count, a.Count) })
	signOff.Losses = len(losses)
	signOff.Tally = tallyWords(m, states, total.Settled)
	signOff.Status = statusOf(m.State() == report.Equal, migrationReasons(m, states), LossWords(losses))
	if m.State() == report.Equal && len(signOff.Caveats) == 0 {
		signOff.Status = perfectStatus
	}
	if m.Build != nil {
		signOff.asBuild(m)
	}
	return signOff
}

var resultWords = map[report.State]string{
	report.Equal: "match", report.Drifted: "differs", report.Failed: "error", report.Skipped: "not reached",
}

func tableLineOf(table report.Comparison) TableLine {
	const mostColumns = 3
	line := TableLine{Name: table.Path, State: table.State(), Result: resultWords[table.State()], Summary: table.Summary}
	s := table.Summary
	if s == nil {
		return line
	}
	var columns []string
	for _, column := range DriftingColumns(*s) {
		columns = append(columns, plain.Name(column.Name))
	}
	var findings []string
	if len(columns) > 0 {
		findings = append(findings, "changed: "+caveat.Some(columns, mostColumns))
	}
	if losses := LossWords(Losses(*s)); losses != "" {
		findings = append(findings, losses)
	}
	if s.OnlyKeys > 0 { // its counts are not those of the table
		findings = append(findings, onlyKeysWords(*s))
	}
	if len(s.Keys) == 0 {
		findings = append(findings, "no key")
	}
	if repeated := RepeatedKeyWords(*s); repeated != "" {
		findings = append(findings, "repeated keys: "+repeated)
	}
	line.Findings = strings.Join(findings, "; ")
	return line
}

func tallyWords(m report.Migration, states map[report.State]int64, settled int64) string {
	unpaired := len(m.SourceOnly) + len(m.TargetOnly)
	differ := fmt.Sprintf("%d differ", states[report.Drifted])
	inStructure := 0
	for _, table := range m.Tables {
		if table.State() == report.Drifted && table.Summary.TotalMismatches() == 0 {
			inStructure++
		}
	}
	if inStructure > 0 {
		differ += fmt.Sprintf(" (%d in structure only)", inStructure)
	}
	text := fmt.Sprintf("%s: %d match, %s, %d on one side only, %d failed",
		plain.Count(len(m.Tables)+unpaired, "table"), states[report.Equal], differ, unpaired, states[report.Failed])
	if n := states[report.Skipped]; n > 0 {
		text += fmt.Sprintf(", %d not reached", n)
	}
	if settled > 0 {
		text += "; " + plain.Count(settled, "row") + " settled"
	}
	return text + "."
}

func migrationReasons(m report.Migration, states map[report.State]int64) (reasons []string) {
	add := func(n int64, one, many string) {
		if n > 0 {
			reasons = append(reasons, counted(n, one, many))
		}
	}
	if m.Incomplete {
		reasons = append(reasons, "incomplete")
	}
	add(states[report.Drifted], "table differs", "tables differ")
	add(int64(len(m.SourceOnly)+len(m.TargetOnly)), "table on one side only", "tables on one side only")
	add(states[report.Failed], "table could not be compared", "tables could not be compared")
	if len(reasons) == 0 {
		reasons = append(reasons, noDifferenceWords(m.State() == report.Equal))
	}
	if m.RecheckOf != "" {
		reasons = append(reasons, "rechecked only")
	}
	return reasons
}

// MigrationSides names the two databases, which the first release's JSON did not hold.
func MigrationSides(m report.Migration) string {
	if m.Source == "" {
		return "every table"
	}
	return m.Source + " -> " + m.Target
}
