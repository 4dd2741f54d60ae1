package console

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"

	"driftline/model/report"
	"driftline/ui/internal/output/plain"
)

// A MigrationJSON marshals as the document of `diff --json` on every table.
type MigrationJSON struct {
	IsMatch    bool            `json:"is_match" jsonschema:"Whether every table was paired, compared and found to match."`
	State      report.State    `json:"state" jsonschema:"equal, failed or drifted."`
	Tables     []tablePairJSON `json:"tables"`
	SourceOnly []string        `json:"source_only_tables"`
	TargetOnly []string        `json:"target_only_tables"`
	Unkeyed    []string        `json:"unkeyed_tables" jsonschema:"Paired, but not compared, for want of a key."`
	Views      []string        `json:"skipped_views"`
}

type tablePairJSON struct {
	Table  string          `json:"table"`
	Source string          `json:"source"`
	Target string          `json:"target"`
	State  report.State    `json:"state"`
	Keys   []string        `json:"primary_keys,omitempty"`
	Result *RowsJSON       `json:"result,omitempty" jsonschema:"What run prints."`
	Error  *report.Failure `json:"error,omitempty"`
}

// MigrationDocument gives each table the document of `run --json`.
func MigrationDocument(m report.Migration) MigrationJSON {
	list := func(names []string) []string { return append([]string{}, names...) }
	doc := MigrationJSON{
		m.State() == report.Equal, m.State(), []tablePairJSON{}, list(m.SourceOnly), list(m.TargetOnly),
		list(nil), list(m.Views),
	}
	for _, table := range m.Tables {
		item := tablePairJSON{
			Table:  table.Path,
			Source: table.Source,
			Target: table.Target,
			State:  table.State(),
			Error:  table.Error,
		}
		if table.Summary != nil {
			item.Keys = table.Summary.Keys
			item.Result = new(RowsDocument(*table.Summary, table.TopColumns))
		}
		doc.Tables = append(doc.Tables, item)
	}
	return doc
}

// MigrationText prints a line for each table, then those that were not compared, then the totals.
func MigrationText(w io.Writer, m report.Migration) error {
	var text bytes.Buffer
	grid := [][]string{{"Table", "Status", "Source", "Target", "Added", "Removed", "Changed", "Columns that differ"}}
	states := map[report.State]int{}
	for _, table := range m.Tables {
		states[table.State()]++
		grid = append(grid, migrationRow(table))
	}
	if len(m.Tables) > 0 {
		writeGrid(&text, grid, 2, 6)
		text.WriteByte('\n')
	}
	for _, table := range m.Tables {
		if table.Error != nil {
			sayLine(&text, "Error in %s: %s", plain.Name(table.Path), table.Error.Message)
		}
	}
	for _, left := range []struct {
		label string
		names []string
	}{
		{"Only in the source", m.SourceOnly},
		{"Only in the target", m.TargetOnly},
		{"Views, not compared", m.Views},
	} {
		if len(left.names) > 0 {
			sayLine(&text, "%s: %s", left.label, strings.Join(left.names, ", "))
		}
	}
	unpaired := len(m.SourceOnly) + len(m.TargetOnly)
	sayLine(&text, "%s: %d match, %d differ, %d on one side only, %d failed.",
		plain.Count(len(m.Tables)+unpaired, "table"), states[report.Equal], states[report.Drifted],
		unpaired, states[report.Failed])
	_, err := text.WriteTo(w)
	return err
}

func migrationRow(table report.Comparison) []string {
	const mostColumns = 3
	s := table.Summary
	if s == nil {
		return []string{plain.Name(table.Path), "error"}
	}
	row := []string{plain.Name(table.Path), map[bool]string{true: "match", false: "differs"}[s.IsMatch()]}
	for _, count := range []int64{s.SourceRows, s.TargetRows, s.Added, s.Removed, s.Changed} {
		row = append(row, humanize.Comma(count))
	}
	var columns []string
	for _, column := range DriftingColumns(*s) {
		columns = append(columns, plain.Name(column.Name))
	}
	remark := joinWithRest(columns[:min(len(columns), mostColumns)], len(columns), ", ")
	if leftOut := slices.Concat(s.SourceOnly, s.TargetOnly); len(leftOut) > 0 {
		remark += " (on one side only: " + nameList(leftOut) + ")"
	}
	return append(row, strings.TrimSpace(remark))
}

// writeGrid lines up cells, those from firstNumber to lastNumber on the right.
func writeGrid(text *bytes.Buffer, grid [][]string, firstNumber, lastNumber int) {
	widths := make([]int, len(grid[0]))
	for _, row := range grid {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	for _, row := range grid {
		line := ""
		for i, cell := range row {
			padding := strings.Repeat(" ", widths[i]-ansi.StringWidth(cell))
			if i >= firstNumber && i <= lastNumber {
				cell, padding = padding, cell
			}
			line += cell + padding + "  "
		}
		fmt.Fprintln(text, strings.TrimRight(line, " "))
	}
}

// MigrationEvidence is [RowsEvidence] for each table that has any.
func MigrationEvidence(w io.Writer, m report.Migration) {
	for _, table := range m.Tables {
		var evidence strings.Builder
		if table.Summary != nil &&
			(!table.Summary.IsPerfectMatch() || len(table.Summary.Warnings)+len(table.Summary.Notes) > 0) {
			RowsEvidence(&evidence, *table.Summary)
			fmt.Fprintf(w, "\n%s\n", plain.Name(table.Path))
		}
		for line := range strings.Lines(evidence.String()) {
			fmt.Fprint(w, "  ", line)
		}
	}
}
