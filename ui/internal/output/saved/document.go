// Package saved writes and reads the saved report: the JSON that `check --json` prints, or `diff --json` of
// a whole migration, and that the explorer and `check` open later, offline.
package saved

import (
	"io"

	"driftline/model/compare"
	"driftline/model/contract"
	"driftline/model/report"
	"driftline/ui/internal/output/console"
)

// version is that of the document which this release writes.
const version = 1

// A document is what `check --json` prints. Each item is its
// depth's own document, with its path and the detail that a saved report needs.
// It holds no clock time of its own, so that equal results give equal bytes.
type document struct {
	Version        int                 `json:"version" jsonschema:"The version of this format."`
	State          *string             `json:"state" jsonschema:"The worst verdict at any depth: equal, unchecked, unreachable, unreadable, changed or table-missing. Null if nothing was compared."`
	ExitCode       int                 `json:"exit_code" jsonschema:"3 for drift, 2 for a failure or an unchecked source, otherwise 0, after the policy."`
	UncheckedCount int                 `json:"unchecked_count" jsonschema:"Sources that have no safe probe, and rules that could not be run."`
	Sources        []catalogItem       `json:"sources" jsonschema:"The document of check-sources for each catalog."`
	Contracts      []contractsItem     `json:"contracts" jsonschema:"The document of contract diff for each sqlload.toml, dbt project and data contract."`
	Rows           []rowsItem          `json:"rows" jsonschema:"The document of run for each comparison that was run."`
	RowsNotRun     []string            `json:"rows_not_run,omitempty" jsonschema:"Comparisons that were found and need --rows."`
	Migrations     []migrationDocument `json:"migrations,omitempty" jsonschema:"The document of diff for each whole migration that was run."`
	Policy         report.Policy       `json:"policy,omitzero" jsonschema:"What the gate was told to let pass."`
}

type contractsItem struct {
	Path string `json:"path"`
	console.ContractJSON
	Error  string          `json:"error,omitempty" jsonschema:"Why the file could not be loaded."`
	DBT    bool            `json:"dbt,omitempty" jsonschema:"Whether the path is a dbt_project.yml."`
	ODCS   bool            `json:"odcs,omitempty" jsonschema:"Whether the path is a contract in the Open Data Contract Standard."`
	Detail contract.Report `json:"detail"`
}

type rowsItem struct {
	Path string `json:"path"`
	*console.RowsJSON
	Error  *report.Failure `json:"error,omitempty" jsonschema:"Why the comparison could not finish. It replaces the counts."`
	Detail rowsDetail      `json:"detail"`
}

type rowsDetail struct {
	Source     string           `json:"source"`
	Target     string           `json:"target"`
	SourceType string           `json:"source_type,omitempty"`
	TargetType string           `json:"target_type,omitempty"`
	Summary    *compare.Summary `json:"summary,omitempty"`
	Rows       []compare.Row    `json:"rows,omitempty"`
	TopColumns int              `json:"top_columns"`
	OwnLayout  bool             `json:"own_layout,omitempty"`
}

func detailOf(c report.Comparison) rowsDetail {
	return rowsDetail{c.Source, c.Target, c.SourceType, c.TargetType, c.Summary, c.Rows, c.TopColumns, c.OwnLayout}
}

// Write prints a report as `check --json` does.
func Write(w io.Writer, r report.Report) error { return console.WriteJSON(w, documentOf(r)) }

func documentOf(r report.Report) document {
	doc := document{
		Version: version, ExitCode: r.ExitCode(),
		UncheckedCount: r.UncheckedCount(),
		Sources:        []catalogItem{}, Contracts: []contractsItem{}, Rows: []rowsItem{}, Policy: r.Policy,
	}
	if verdict := r.Verdict(); verdict != "" {
		doc.State = new(string(verdict))
	}
	for _, catalog := range r.Sources {
		doc.Sources = append(doc.Sources, catalogItemOf(catalog))
	}
	for _, contracts := range r.Contracts {
		doc.Contracts = append(doc.Contracts, contractsItem{
			contracts.Path, console.ContractDocument(contracts.Report), contracts.Error, contracts.DBT,
			contracts.ODCS, contracts.Report,
		})
	}
	for _, c := range r.Rows {
		if c.State() == report.Skipped {
			doc.RowsNotRun = append(doc.RowsNotRun, c.Path)
			continue
		}
		item := rowsItem{Path: c.Path, Error: c.Error, Detail: detailOf(c)}
		if c.Summary != nil {
			item.RowsJSON = new(console.ComparisonDocument(c))
		}
		doc.Rows = append(doc.Rows, item)
	}
	for _, migration := range r.Migrations {
		doc.Migrations = append(doc.Migrations, migrationDocumentOf(migration))
	}
	return doc
}
