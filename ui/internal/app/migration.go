package app

import (
	"slices"

	"driftline/model/compare"
	"driftline/model/report"
)

// A MigrationPlan is the pairs of tables to compare, and all that is left out.
type MigrationPlan struct {
	MigrationScope
	Pairs []TablePair
}

// A TablePair is the comparison of one table with its copy.
type TablePair struct {
	// Name is the table's name in reports. No other pair of the plan has it.
	Name   string
	Config compare.Config
	// View is set if either side is a view.
	View bool
	// Err, if set, is why the pair cannot be compared. It fails that table alone.
	Err error
}

// A MigrationScope says what a migration covers, and so what its result does not prove.
type MigrationScope struct {
	// Source and Target name the two databases, without secrets.
	Source, Target string
	// Strict fails the migration on a lost view.
	Strict bool
	// SourceOnly and TargetOnly name the tables that the other side lacks.
	SourceOnly, TargetOnly []string
	// Views names the views that were not compared. LostViews are those of them that the target lacks.
	Views, LostViews []string
	// LeftOut has the other tables that were not compared. They change no verdict.
	LeftOut []LeftOut
	// Renamed has the tables that were paired under two names.
	Renamed []RenamedTable
	// Rechecked, if set, is the saved report whose differing tables alone were compared.
	Rechecked string
}

// LeftOut is a table that was not compared.
type LeftOut struct {
	Table string `json:"table"`
	// Why completes the sentence "It was", as in "excluded".
	Why string `json:"why"`
}

// A RenamedTable says how a table's two names were taken for the same.
type RenamedTable struct {
	Source string `json:"source"`
	Target string `json:"target"`
	// How completes the sentence "they were paired", as in "by letter case".
	How string `json:"how"`
}

// A Migration is the outcome of a [MigrationPlan].
type Migration struct {
	MigrationScope
	// Tables has a result or an error for each pair, in the plan's order. Its Path is the pair's name.
	Tables []report.Comparison
	// ComparedViews names those of Tables that are views.
	ComparedViews []string
	// Incomplete is set if the run was stopped. The tables that it did not finish have an error.
	Incomplete bool
	// Unkeyed is always empty: a table with no key is compared by whole rows.
	Unkeyed []string
}

// Unfinished returns the outcome of a plan that was stopped before any table was done.
func (p MigrationPlan) Unfinished() Migration {
	migration := Migration{MigrationScope: p.MigrationScope}
	for _, pair := range p.Pairs {
		table := ComparisonOf(pair.Name, pair.Config)
		table.Error = &report.Failure{Type: report.Interrupted, Message: "the run stopped before this table was done"}
		if pair.Err != nil {
			table.Error = FailureOf(pair.Err)
		}
		migration.Tables = append(migration.Tables, table)
		if pair.View {
			migration.ComparedViews = append(migration.ComparedViews, pair.Name)
		}
	}
	migration.Incomplete = slices.ContainsFunc(migration.Tables, isUnfinished)
	return migration
}

// Record takes the result of one table.
func (m *Migration) Record(result report.Comparison) {
	if i := slices.IndexFunc(m.Tables, func(table report.Comparison) bool { return table.Path == result.Path }); i >= 0 {
		m.Tables[i] = result
	}
	m.Incomplete = slices.ContainsFunc(m.Tables, isUnfinished)
}

func isUnfinished(table report.Comparison) bool {
	return table.Error != nil && table.Error.Type == report.Interrupted
}

// Uncompared lists what one side lacks as comparisons that have drifted,
// so that a report which knows only comparisons does not pass without them.
func (s MigrationScope) Uncompared() (tables []report.Comparison) {
	add := func(names []string, why string) {
		for _, name := range names {
			tables = append(tables, report.Comparison{
				Path:  name,
				Error: &report.Failure{Type: report.OneSideOnly, Message: why},
			})
		}
	}
	add(s.SourceOnly, "only the source has a table of this name")
	add(s.TargetOnly, "only the target has a table of this name")
	if s.Strict {
		add(s.LostViews, "view lost: only the source has a view of this name")
	}
	return tables
}

// Settled counts the rows that differed at first, and agreed when they were read again.
func (m Migration) Settled() (rows int64) {
	for _, table := range m.Tables {
		if table.Summary != nil {
			rows += table.Summary.Settled
		}
	}
	return rows
}

// State is Drifted if a table differs or is on one side only, and else Failed if one could not be compared.
func (m Migration) State() report.State {
	state := report.Report{Rows: slices.Concat(m.Tables, m.Uncompared())}.State()
	if state == report.Skipped && m.Rechecked != "" { // nothing had differed
		return report.Equal
	}
	return state
}
