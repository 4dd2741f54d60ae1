package saved

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"driftline/model/compare"
	"driftline/model/report"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/output/console"
)

// A migrationDocument is what `diff --json` prints for every table. Each key that
// may be left out is one that the first release did not write.
type migrationDocument struct {
	IsMatch    bool         `json:"is_match" jsonschema:"Whether every table was paired, compared and found to match."`
	State      report.State `json:"state" jsonschema:"equal, failed or drifted."`
	Tables     []tableItem  `json:"tables"`
	SourceOnly []string     `json:"source_only_tables"`
	TargetOnly []string     `json:"target_only_tables"`
	Unkeyed    []string     `json:"unkeyed_tables" jsonschema:"Empty: a table that has no key is compared by whole rows."`
	Views      []string     `json:"skipped_views" jsonschema:"Views that were not compared."`

	Version      int                  `json:"version,omitempty" jsonschema:"The version of this format."`
	Path         string               `json:"path,omitempty" jsonschema:"The configuration's file."`
	Source       string               `json:"source,omitempty"`
	Target       string               `json:"target,omitempty"`
	Structure    []compare.Finding    `json:"structure,omitzero" jsonschema:"A view_lost for each view that only the source has."`
	Strict       bool                 `json:"strict,omitempty" jsonschema:"Whether lost structure fails."`
	Incomplete   bool                 `json:"incomplete,omitempty" jsonschema:"Whether the run stopped early. The tables that it did not reach are skipped."`
	Excluded     []string             `json:"excluded_tables,omitempty" jsonschema:"Tables that were left out as asked."`
	NotChecked   []string             `json:"not_checked,omitempty" jsonschema:"What is never compared."`
	Pairings     []compare.Pairing    `json:"table_pairings,omitempty" jsonschema:"Tables whose two names differ."`
	RecheckOf    string               `json:"recheck_of,omitempty" jsonschema:"The saved report whose differences alone were compared."`
	NotRechecked []string             `json:"not_rechecked_tables,omitempty"`
	Settled      int64                `json:"settled_count,omitempty" jsonschema:"Rows that differed at first, and agreed when read again."`
	Build        *buildItem           `json:"dbt,omitempty" jsonschema:"What dbt diff knows of the models and the exposures."`
	NotProved    []console.CaveatJSON `json:"not_proved,omitempty" jsonschema:"All that a match does not prove, in words."`
}

type buildItem struct {
	report.Build
	Hits []report.Hit `json:"hit_exposures" jsonschema:"The exposures whose data changed, or may have."`
	Gate report.State `json:"gate" jsonschema:"The state that decides the exit code, after fail_on."`
}

type tableItem struct {
	Table     string            `json:"table"`
	Source    string            `json:"source"`
	Target    string            `json:"target"`
	State     report.State      `json:"state" jsonschema:"equal, drifted, failed or skipped."`
	Keys      []string          `json:"primary_keys,omitempty"`
	Structure []compare.Finding `json:"structure,omitzero" jsonschema:"How the two declared structures differ."`
	Result    *console.RowsJSON `json:"result,omitempty" jsonschema:"What diff prints for one table."`
	Error     *report.Failure   `json:"error,omitempty"`
	Detail    *rowsDetail       `json:"detail,omitempty" jsonschema:"What the explorer needs to open the table."`
}

// WriteMigration prints a migration as `diff --json` does. It holds at
// most keepRows differing rows of each table, so with 0 it holds none.
func WriteMigration(w io.Writer, m report.Migration, keepRows int) error {
	m.Tables = slices.Clone(m.Tables)
	for i := range m.Tables {
		table := &m.Tables[i]
		table.Rows = table.Rows[:min(len(table.Rows), keepRows)]
		if table.Summary != nil && keepRows == 0 {
			table.Summary = new(*table.Summary)
			table.Summary.Examples = nil
		}
	}
	return console.WriteJSON(w, migrationDocumentOf(m))
}

func migrationDocumentOf(m report.Migration) migrationDocument {
	doc := migrationDocument{
		IsMatch: m.State() == report.Equal, State: m.State(), Tables: []tableItem{},
		SourceOnly: console.NeverNull(m.SourceOnly), TargetOnly: console.NeverNull(m.TargetOnly),
		Unkeyed: []string{}, Views: console.NeverNull(m.Views),
		Version: version, Path: m.Path, Source: m.Source, Target: m.Target,
		Structure: []compare.Finding{}, Strict: m.Strict, Incomplete: m.Incomplete,
		Excluded: m.Excluded, Pairings: m.Pairings, RecheckOf: m.RecheckOf, NotRechecked: m.NotRechecked,
		NotChecked: m.NotChecked, NotProved: console.CaveatsDocument(caveat.OfMigration(m)),
	}
	if m.Build != nil {
		doc.Build = &buildItem{*m.Build, console.NeverNull(m.Hits()), m.Gate()}
	}
	for _, view := range m.LostViews {
		doc.Structure = append(doc.Structure, compare.Finding{Kind: compare.ViewLost, Columns: []string{}, Source: view})
	}
	for _, table := range m.Tables {
		item := tableItem{
			Table: table.Path, Source: table.Source, Target: table.Target, State: table.State(),
			Error: table.Error, Detail: new(detailOf(table)),
		}
		if table.Summary != nil {
			item.Keys = table.Summary.Keys
			item.Result = new(console.ComparisonDocument(table))
			item.Structure = item.Result.Structure
			doc.Settled += table.Summary.Settled
		}
		item.Structure = console.NeverNull(item.Structure)
		doc.Tables = append(doc.Tables, item)
	}
	return doc
}

func (doc migrationDocument) report(at time.Time) (report.Report, error) {
	migration, err := doc.migration()
	return report.Report{Migrations: []report.Migration{migration}, At: at}, err
}

func (doc migrationDocument) migration() (report.Migration, error) {
	m := report.Migration{
		Path: doc.Path, Source: doc.Source, Target: doc.Target,
		SourceOnly: doc.SourceOnly, TargetOnly: doc.TargetOnly, Pairings: doc.Pairings,
		Views: doc.Views, Excluded: doc.Excluded, RecheckOf: doc.RecheckOf, NotRechecked: doc.NotRechecked,
		NotChecked: doc.NotChecked, Strict: doc.Strict, Incomplete: doc.Incomplete,
	}
	if doc.Build != nil {
		m.Build = &doc.Build.Build
	}
	for _, finding := range doc.Structure {
		if finding.Kind == compare.ViewLost {
			m.LostViews = append(m.LostViews, finding.Source)
		}
	}
	for _, item := range doc.Tables {
		table, err := item.detail().comparison(item.Table, item.Error)
		if err != nil {
			return m, err
		}
		m.Tables = append(m.Tables, table)
	}
	for _, name := range doc.Unkeyed {
		m.Tables = append(m.Tables, report.Comparison{
			Path:  name,
			Error: &report.Failure{Type: "ConfigError", Message: "it was not compared, for want of a key"},
		})
	}
	switch {
	case m.State() == report.Skipped:
		return m, errors.New("it holds no result")
	case m.State() != doc.State:
		return m, fmt.Errorf("its tables give the state %s, and it says %q", m.State(), doc.State)
	}
	return m, nil
}

// detail makes up for the detail that the first release did not write, from the counts that it did.
func (item tableItem) detail() rowsDetail {
	if item.Detail != nil {
		return *item.Detail
	}
	detail := rowsDetail{Source: item.Source, Target: item.Target, OwnLayout: true}
	result := item.Result
	if result == nil {
		return detail
	}
	detail.TopColumns = len(result.ColumnMismatches)
	detail.Summary = &compare.Summary{
		SourceRows: result.SourceRows, TargetRows: result.TargetRows,
		Added: result.Added, Removed: result.Removed, Changed: result.Changed, Keys: item.Keys,
		SourceOnly: result.SourceOnly, TargetOnly: result.TargetOnly, Ignored: result.Ignored,
		NotChecked: []string{"structure, which this report does not hold"}, Notes: result.Warnings,
	}
	for _, column := range result.ColumnMismatches {
		detail.Summary.Columns = append(detail.Summary.Columns,
			compare.ColumnSummary{Name: column.Key, Mismatches: column.Value})
	}
	return detail
}
