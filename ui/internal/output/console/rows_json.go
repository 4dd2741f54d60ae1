package console

import (
	"math"
	"strconv"
	"strings"

	"driftline/model/compare"
	"driftline/model/report"
)

// A RowsJSON marshals as the document of `run --json`. The keys after
// report_summary are driftline's own, and appear only when they hold something.
type RowsJSON struct {
	SourceRows       int64          `json:"total_rows_source" jsonschema:"Rows in the source."`
	TargetRows       int64          `json:"total_rows_target" jsonschema:"Rows in the target."`
	Added            int64          `json:"added_count" jsonschema:"Rows that only the target has."`
	Removed          int64          `json:"removed_count" jsonschema:"Rows that only the source has."`
	Changed          int64          `json:"changed_count" jsonschema:"Paired rows that differ in a compared column."`
	ColumnMismatches Members[int64] `json:"column_mismatches" jsonschema:"Differing pairs by column, in source order, without zeros."`
	IsMatch          bool           `json:"is_match" jsonschema:"Whether mismatch_ratio is within the threshold."`
	Accepted         int64          `json:"accepted_count" jsonschema:"Differing rows that a baseline took out of the counts."`
	TotalMismatches  int64          `json:"total_mismatches" jsonschema:"Added, removed and changed rows together."`
	MismatchRatio    pointed        `json:"mismatch_ratio" jsonschema:"total_mismatches for each source row. It can exceed 1."`
	MatchRate        pointed        `json:"match_rate_percentage" jsonschema:"What the ratio leaves of 100, and at least 0."`
	IsPerfectMatch   bool           `json:"is_perfect_match" jsonschema:"Whether total_mismatches is 0."`
	VolumeShift      int64          `json:"volume_shift" jsonschema:"Target rows less source rows."`
	ReportSummary    string         `json:"report_summary" jsonschema:"The text report."`

	SourceOnly []string `json:"source_only_columns,omitempty" jsonschema:"Columns left out because the target lacks them."`
	TargetOnly []string `json:"target_only_columns,omitempty" jsonschema:"Columns left out because the source lacks them."`
	Ignored    []string `json:"ignored_columns,omitempty" jsonschema:"Columns that a rule leaves out."`
	Warnings   []string `json:"warnings,omitempty" jsonschema:"Rules that select nothing, and matches that rest on a lossy conversion."`
}

// RowsDocument gives a summary Veridelta's keys, in its order. Its text lists at most topColumns columns.
func RowsDocument(s compare.Summary, topColumns int) RowsJSON {
	doc := RowsJSON{
		SourceRows: s.SourceRows, TargetRows: s.TargetRows, Added: s.Added, Removed: s.Removed, Changed: s.Changed,
		IsMatch: s.IsMatch(), Accepted: s.Accepted, TotalMismatches: s.TotalMismatches(),
		MismatchRatio: pointed(s.MismatchRatio()), MatchRate: pointed(s.MatchRate()),
		IsPerfectMatch: s.IsPerfectMatch(), VolumeShift: s.VolumeShift(),
		ReportSummary: rowsSummary(s, topColumns, func(name string) string { return name }),
		SourceOnly:    s.SourceOnly, TargetOnly: s.TargetOnly, Ignored: s.Ignored, Warnings: RowsWarnings(s),
	}
	for _, column := range s.Columns {
		if column.Mismatches > 0 {
			doc.ColumnMismatches = append(doc.ColumnMismatches, Member[int64]{column.Name, column.Mismatches})
		}
	}
	return doc
}

// An ErrorJSON is what a row command prints with --json when it cannot finish.
type ErrorJSON struct {
	Error report.Failure `json:"error"`
}

// pointed is a number that is always spelled with a point, so that every reader takes it for a float.
type pointed float64

func (n pointed) String() string {
	format := byte('f')
	if size := math.Abs(float64(n)); size != 0 && (size < 1e-7 || size >= 1e16) {
		format = 'e'
	}
	text := strconv.FormatFloat(float64(n), format, -1, 64)
	if digits, _, _ := strings.Cut(text, "e"); !strings.Contains(digits, ".") {
		return digits + ".0" + text[len(digits):]
	}
	return text
}

func (n pointed) MarshalJSON() ([]byte, error) { return []byte(n.String()), nil }
