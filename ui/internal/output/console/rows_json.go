package console

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"driftline/model/compare"
	"driftline/model/report"
	"driftline/ui/internal/output/caveat"
)

// A RowsJSON marshals as the document of `run --json`. Its own fields are Veridelta's.
type RowsJSON struct {
	SourceRows       int64          `json:"total_rows_source" jsonschema:"Rows in the source."`
	TargetRows       int64          `json:"total_rows_target" jsonschema:"Rows in the target."`
	Added            int64          `json:"added_count" jsonschema:"Rows that only the target has."`
	Removed          int64          `json:"removed_count" jsonschema:"Rows that only the source has."`
	Changed          int64          `json:"changed_count" jsonschema:"Paired rows that differ in a compared column."`
	ColumnMismatches Members[int64] `json:"column_mismatches" jsonschema:"Differing pairs by column, in source order, without zeros."`
	IsMatch          bool           `json:"is_match" jsonschema:"Whether mismatch_ratio is within the threshold, and under strict no structure was lost."`
	Accepted         int64          `json:"accepted_count" jsonschema:"Differing rows that a baseline took out of the counts."`
	TotalMismatches  int64          `json:"total_mismatches" jsonschema:"Added, removed and changed rows together."`
	MismatchRatio    pointed        `json:"mismatch_ratio" jsonschema:"total_mismatches for each source row. It can exceed 1."`
	MatchRate        pointed        `json:"match_rate_percentage" jsonschema:"What the ratio leaves of 100, and at least 0."`
	IsPerfectMatch   bool           `json:"is_perfect_match" jsonschema:"Whether total_mismatches is 0."`
	VolumeShift      int64          `json:"volume_shift" jsonschema:"Target rows less source rows."`
	ReportSummary    string         `json:"report_summary" jsonschema:"The text report."`

	Additions
}

// Additions are the keys that Veridelta's document lacks. Each appears only when it holds something,
// except that diff always has the key, causes and structure.
type Additions struct {
	Keys         []string                `json:"primary_keys,omitzero" jsonschema:"What paired the rows. It is empty if they were compared whole."`
	KeyChoice    compare.KeyChoice       `json:"key_choice,omitempty" jsonschema:"given, primary_key, unique_key, unique_column or none."`
	RepeatedKeys compare.RepeatedKeys    `json:"repeated_keys,omitzero" jsonschema:"How many keys more than one row has, on each side."`
	RejectedKeys []compare.RejectedKey   `json:"rejected_keys,omitempty" jsonschema:"Declared keys that could not pair the rows."`
	Profiles     []compare.ColumnProfile `json:"profiles,omitempty" jsonschema:"The figures of each changed column. Only dbt diff has them."`
	Settled      int64                   `json:"settled_count,omitempty" jsonschema:"Rows that differed at first, and agreed when read again."`
	Causes       []compare.Cause         `json:"causes,omitzero" jsonschema:"Why values differ, largest count first."`
	Structure    []compare.Finding       `json:"structure,omitzero" jsonschema:"How the two declared structures differ."`
	Strict       bool                    `json:"strict,omitempty" jsonschema:"Whether lost structure fails."`

	SourceOnly []string           `json:"source_only_columns,omitempty" jsonschema:"Columns left out because the target lacks them."`
	TargetOnly []string           `json:"target_only_columns,omitempty" jsonschema:"Columns left out because the source lacks them."`
	Ignored    []string           `json:"ignored_columns,omitempty" jsonschema:"Columns that a rule leaves out."`
	NotChecked []string           `json:"not_checked,omitempty" jsonschema:"What of the structure was not compared."`
	OnlyKeys   int64              `json:"only_keys,omitempty" jsonschema:"How many keys were compared, in a recheck of those alone."`
	Filters    []compare.Filter   `json:"filters,omitempty" jsonschema:"The conditions that left rows out."`
	Forgiven   []compare.Forgiven `json:"forgiven,omitempty" jsonschema:"The cells that match only by their column's rule. cells is null if they were not counted."`
	Pairings   []compare.Pairing  `json:"pairings,omitempty" jsonschema:"Names and types that were taken for the same, and how."`
	Warnings   []string           `json:"warnings,omitempty" jsonschema:"Rules that select nothing, and matches that rest on a lossy conversion."`
	Notes      []string           `json:"notes,omitempty" jsonschema:"What the readers took for granted. Only diff has them."`
	NotProved  []CaveatJSON       `json:"not_proved,omitempty" jsonschema:"All that a match does not prove, in words."`
}

// A CaveatJSON is one thing that a match does not prove.
type CaveatJSON struct {
	Kind   caveat.Kind `json:"kind" jsonschema:"structure_lost, structure_differs, partial_run, left_out, filter, not_checked, rule, lossy_match or pairing."`
	Text   string      `json:"text"`
	Tables []string    `json:"tables,omitempty" jsonschema:"The tables of a migration that it holds for."`
}

// CaveatsDocument spells caveats in full.
func CaveatsDocument(list caveat.List) (doc []CaveatJSON) {
	for _, c := range list {
		doc = append(doc, CaveatJSON{c.Kind, c.Label + ": " + c.FullDetail(), c.Tables})
	}
	return doc
}

// RowsDocument gives a summary Veridelta's keys, in its order, and its text, which lists at most topColumns columns.
func RowsDocument(s compare.Summary, topColumns int) RowsJSON {
	doc := RowsJSON{
		SourceRows: s.SourceRows, TargetRows: s.TargetRows, Added: s.Added, Removed: s.Removed, Changed: s.Changed,
		IsMatch: s.IsMatch(), Accepted: s.Accepted, TotalMismatches: s.TotalMismatches(),
		MismatchRatio: pointed(s.MismatchRatio()), MatchRate: pointed(s.MatchRate()),
		IsPerfectMatch: s.IsPerfectMatch(), VolumeShift: s.VolumeShift(),
		ReportSummary: verideltaSummary(s, VerideltaStatus(s), topColumns, func(name string) string { return name }),
		Additions:     additionsOf(s),
	}
	for _, column := range s.Columns {
		if column.Mismatches > 0 {
			doc.ColumnMismatches = append(doc.ColumnMismatches, Member[int64]{column.Name, column.Mismatches})
		}
	}
	return doc
}

func additionsOf(s compare.Summary) Additions {
	additions := Additions{
		KeyChoice: s.KeyChoice, RepeatedKeys: s.RepeatedKeys, Settled: s.Settled, Strict: s.Strict,
		RejectedKeys: s.RejectedKeys, Profiles: s.Profiles,
		SourceOnly: s.SourceOnly, TargetOnly: s.TargetOnly, Ignored: s.Ignored, NotChecked: s.NotChecked,
		OnlyKeys: s.OnlyKeys, Filters: s.Filters,
		Pairings: s.Pairings, Warnings: RowsWarnings(s), NotProved: CaveatsDocument(caveat.Of(s)),
	}
	if s.KeyChoice != "" {
		additions.Keys = NeverNull(s.Keys)
	}
	additions.Causes = append(additions.Causes, s.Causes...)
	for _, finding := range s.Structure {
		finding.Columns = NeverNull(finding.Columns)
		additions.Structure = append(additions.Structure, finding)
	}
	for _, rule := range s.Forgiven {
		rule.Settings = NeverNull(rule.Settings)
		additions.Forgiven = append(additions.Forgiven, rule)
	}
	return additions
}

// ComparisonDocument is the JSON of a finished comparison. Its text is that of [ComparisonText].
func ComparisonDocument(c report.Comparison) RowsJSON {
	s := *c.Summary
	doc := RowsDocument(s, c.TopColumns)
	if !c.OwnLayout {
		return doc
	}
	doc.ReportSummary = ownSummary(s, c.TopColumns)
	doc.Keys = NeverNull(s.Keys)
	doc.Causes = NeverNull(doc.Causes)
	doc.Structure = NeverNull(doc.Structure)
	doc.Notes = s.Notes
	if len(s.Keys) == 0 {
		doc.KeyChoice = compare.NoKey
	}
	doc.KeyChoice = cmp.Or(doc.KeyChoice, "given")
	return doc
}

// NeverNull returns a list that marshals as [] when it is empty.
func NeverNull[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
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
