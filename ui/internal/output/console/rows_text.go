package console

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"driftline/model/compare"
	"driftline/ui/internal/output/plain"
)

// RowsText prints a summary in Veridelta's layout, listing at most topColumns columns.
func RowsText(w io.Writer, s compare.Summary, topColumns int) error {
	_, err := fmt.Fprintf(w, "\n%s\n", verideltaSummary(s, VerideltaStatus(s), topColumns, plain.Escape))
	return err
}

// VerideltaStatus words a verdict as Veridelta does, for which a match is perfect whatever was left out.
func VerideltaStatus(s compare.Summary) string {
	switch {
	case !s.IsMatch():
		return "FAILED"
	case s.IsPerfectMatch():
		return perfectStatus
	}
	return "PASSED"
}

// DriftingColumns lists the columns that differ, worst first and otherwise in source order.
func DriftingColumns(s compare.Summary) []compare.ColumnSummary {
	columns := slices.DeleteFunc(slices.Clone(s.Columns), func(c compare.ColumnSummary) bool {
		return c.Mismatches == 0
	})
	slices.SortStableFunc(columns, func(a, b compare.ColumnSummary) int {
		return cmp.Compare(b.Mismatches, a.Mismatches)
	})
	return columns
}

// verideltaSummary keeps Veridelta's title and labels, because scripts search for them.
func verideltaSummary(s compare.Summary, status string, topColumns int, escape func(string) string) string {
	const rule = "---------------------------\n"
	var text strings.Builder
	field := func(label, value string) { fmt.Fprintf(&text, "%-15s%s\n", label+":", value) }
	shift := "+" + plain.Count(s.VolumeShift(), "row")
	if s.VolumeShift() < 0 {
		shift = "-" + plain.Count(-s.VolumeShift(), "row")
	}
	text.WriteString("Veridelta Execution Summary\n===========================\n")
	field("Status", status)
	field("Match Rate", pointed(s.MatchRate()).String()+"%")
	field("Source Rows", humanize.Comma(s.SourceRows))
	field("Target Rows", humanize.Comma(s.TargetRows))
	field("Volume Shift", shift)
	text.WriteString("\nRow-Level Discrepancies:\n" + rule)
	field("Added", humanize.Comma(s.Added))
	field("Removed", humanize.Comma(s.Removed))
	field("Changed", humanize.Comma(s.Changed))
	field("Total Issues", humanize.Comma(s.TotalMismatches()))
	if s.Accepted > 0 {
		field("Accepted", humanize.Comma(s.Accepted))
	}
	columns := DriftingColumns(s)
	for i, column := range columns[:min(len(columns), topColumns)] {
		if i == 0 {
			text.WriteString("\nTop Column-Level Drifts:\n" + rule)
		}
		fmt.Fprintf(&text, "- %s: %s\n", escape(column.Name), plain.Count(column.Mismatches, "mismatch"))
	}
	return text.String()
}
