// Package reportfile writes a report for CI and for people who were not there:
// Markdown, HTML, JUnit, GitHub's annotations and OpenTelemetry's metrics.
package reportfile

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"driftline/model"
	"driftline/model/contract"
	"driftline/model/report"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/output/console"
)

// A section is one catalog, contract file, comparison or migration. Every format walks these.
type section struct {
	Depth, Path string
	Items       []item // worst first
	Migration   *report.Migration
	DBT         bool
	// Warnings fail nothing.
	Warnings []finding
}

// An item is one thing that passes or fails: an entry, a declared table or a comparison.
type item struct {
	Name       string
	State      report.State
	Parts      []part
	Comparison *report.Comparison
	Caveats    caveat.List
	// Table is the item's name in a migration.
	Table string
}

// A part is one source of an entry, or the whole of any other item.
type part struct {
	Heading  string
	State    report.State
	Since    string
	Findings []finding
	// Columns stand side by side, under Expected and "live", where both are known.
	Expected string
	Columns  []columnPair
	// Impacts has what each change reaches in a dbt project.
	Impacts []model.Impact
	// Rules are those of a data contract's table.
	Rules []contract.Rule
}

// A finding is one reason for a state. Its text is not yet escaped for any format.
type finding struct {
	State   report.State
	Mark    string // "-", "+", "~" or "^" if it is about one column of Columns
	Message string
	File    string
	Line    int
	// Reach sums up who is hit.
	Reach []string
}

// A columnPair is a column as it was expected and as it is. The side that lacks it has no type.
type columnPair struct {
	Mark                       string
	Name, Type                 string
	LiveName, LiveType, Remark string
}

var worstFirst = []report.State{
	report.Drifted, report.Failed, report.Unchecked, report.Harmless, report.Additive, report.Equal, report.Skipped,
}

func sectionsOf(r report.Report) (sections []section) {
	for _, catalog := range r.Sources {
		s := section{Depth: "Sources", Path: catalog.Path, Items: entryItems(r.Policy, catalog), DBT: catalog.DBT}
		for _, note := range catalog.Notes {
			s.Warnings = append(s.Warnings, finding{Message: note})
		}
		sections = append(sections, s)
	}
	for _, contracts := range r.Contracts {
		s := section{Depth: "Contracts", Path: contracts.Path, Items: tableItems(r.Policy, contracts)}
		for _, warning := range contracts.Report.Warnings {
			s.Warnings = append(s.Warnings, finding{Message: warning.Message, File: warning.File, Line: warning.Line})
		}
		sections = append(sections, s)
	}
	for i, comparison := range r.Rows {
		items := []item{comparisonItem(&r.Rows[i], comparison.Path)}
		sections = append(sections, section{Depth: "Rows", Path: comparison.Path, Items: items})
	}
	for i := range r.Migrations {
		sections = append(sections, migrationSection(&r.Migrations[i]))
	}
	for _, s := range sections {
		slices.SortStableFunc(s.Items, func(a, b item) int {
			return slices.Index(worstFirst, a.State) - slices.Index(worstFirst, b.State)
		})
	}
	return sections
}

// Title is a section's path or, for a comparison that has no file, its two sides.
func (s section) Title() string {
	switch {
	case s.Path == "" && s.Migration != nil:
		return console.MigrationSides(*s.Migration)
	case s.Path == "" && len(s.Items) > 0:
		return s.Items[0].Name
	}
	return s.Path
}

// Fine reports whether there is nothing to say of an item.
func (i item) Fine() bool {
	return (i.State == report.Equal || i.State == report.Skipped) && len(i.Caveats) == 0
}

// A count says how many items are in one state.
type count struct {
	State report.State
	N     int
	Words string
}

func (c count) String() string { return humanize.Comma(int64(c.N)) + " " + c.Words }

func countStates(sections ...section) (counts []count) {
	tally := map[report.State]int{}
	for _, s := range sections {
		for _, item := range s.Items {
			tally[item.State]++
		}
	}
	for _, state := range worstFirst {
		if tally[state] > 0 {
			counts = append(counts, count{state, tally[state], StateWord(state)})
		}
	}
	return counts
}

// StateWord names a state for people.
func StateWord(state report.State) string {
	return cmp.Or(map[report.State]string{
		report.Additive: "gained columns", report.Harmless: "changed harmlessly", report.Skipped: "not run",
	}[state], string(state))
}

func verdictWord(r report.Report) string {
	if r.ExitCode() == 0 {
		return "PASSED"
	}
	return "FAILED"
}

// lineInMessage matches the ways in which the loaders name a line.
var lineInMessage = regexp.MustCompile(`(?:\bline |\.toml:)(\d+)`)

// failedItem stands for something that could not be checked, at the line that its message names.
func failedItem(name, file, message string) item {
	f := finding{State: report.Failed, Message: message, File: file}
	if m := lineInMessage.FindStringSubmatch(message); m != nil {
		f.Line, _ = strconv.Atoi(m[1])
	}
	return plainItem(name, f)
}

func warningWords(f finding) string {
	return console.WarningWords(contract.Problem{Message: f.Message, File: f.File, Line: f.Line})
}

// Merged is Items, but for one item in place of all the tables of a dbt project that went unchecked for one reason.
func (s section) Merged() (items []item) {
	if !s.DBT {
		return s.Items
	}
	at, names := map[string]int{}, map[int][]string{}
	for _, it := range s.Items {
		if it.State != report.Failed && it.State != report.Unchecked || len(it.Parts) != 1 {
			items = append(items, it)
			continue
		}
		reason := it.Parts[0].Findings[0].Message
		first, isShared := at[reason]
		if !isShared {
			at[reason], names[len(items)] = len(items), []string{it.Name}
			items = append(items, it)
			continue
		}
		names[first] = append(names[first], it.Name)
		items[first] = plainItem(caveat.Some(names[first], 5), finding{State: it.State, Message: reason, File: s.Path})
	}
	return items
}
