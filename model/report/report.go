// Package report holds the one result that spans sources, contracts and rows.
// The explorer and every output format show this value. It does no I/O.
package report

import (
	"time"

	"driftline/model"
	"driftline/model/compare"
	"driftline/model/contract"
)

// A Report is the outcome of checking a project.
type Report struct {
	Sources   []Catalog
	Contracts []Contracts
	Rows      []Comparison
	// Migrations compare rows too, of every table in two databases.
	Migrations []Migration

	Policy Policy
	// At is when the check began.
	At time.Time
}

// A Catalog is the outcome for one folder of entries.
type Catalog struct {
	Path    string
	Entries []model.CheckedEntry
	// Error says why the catalog would not open.
	Error string
	// DBT is set if Path is a dbt_project.yml.
	DBT bool
	// Notes say what bears on every entry, such as an artifact that is out of date. They fail nothing.
	Notes []string
}

// Contracts is the outcome for one sqlload.toml or data contract, or for what one dbt project declares.
type Contracts struct {
	Path   string
	Report contract.Report
	// Error says why the file could not be loaded.
	Error string
	// DBT is set if Path is a dbt_project.yml.
	DBT bool
	// ODCS is set if Path is a contract in the Open Data Contract Standard.
	ODCS bool
}

// A Comparison is the outcome for one pair of datasets.
type Comparison struct {
	// Path is the configuration's file or, if there is none, a name for the pair.
	Path string
	// Source and Target name the two sides, without secrets.
	Source, Target string
	// SourceType and TargetType are those of their source blocks, such as "file".
	SourceType, TargetType string
	// Summary is nil if the comparison failed or was not run.
	Summary *compare.Summary
	// TopColumns is how many drifting columns its text lists.
	TopColumns int
	// OwnLayout is set if its reports have the layout of diff, and not Veridelta's.
	OwnLayout bool
	// Rows holds the first differing rows, where the report was asked to keep them.
	Rows  []compare.Row
	Error *Failure
}

// A Failure says why a comparison could not finish.
type Failure struct {
	// Type is ConfigError, ConnectorError or DataIntegrityError.
	Type    string `json:"type"`
	Message string `json:"message"`
}
