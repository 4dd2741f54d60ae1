package app

import (
	"slices"

	"driftline/model/compare"
	"driftline/model/report"
)

// A MigrationPlan is the pairs of tables to compare, and all that is left out.
type MigrationPlan struct {
	// Scope is the outcome but for its Tables: what the two sides are, what only one has, and what is left out.
	Scope report.Migration
	Pairs []TablePair
	// Hint says what to try if no table paired.
	Hint string
	// leftOut has the pairs that are not compared this time, to which a foreign key may still refer.
	leftOut []compare.Config
	// databases and settings are what the plan was made of. That of two dbt builds has neither.
	databases *Databases
	settings  compare.Migration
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

// Unfinished returns the outcome of a plan that was stopped before any table was done.
func (p MigrationPlan) Unfinished() report.Migration {
	migration := p.Scope
	for _, pair := range p.Pairs {
		table := ComparisonOf(pair.Name, pair.Config)
		if pair.Err != nil {
			table.Error = FailureOf(pair.Err)
		}
		migration.Tables = append(migration.Tables, table)
	}
	migration.Incomplete = slices.ContainsFunc(migration.Tables, isUnfinished)
	return migration
}

// RecordTable puts one table's result in a migration's outcome.
func RecordTable(migration *report.Migration, result report.Comparison) {
	for i, table := range migration.Tables {
		if table.Path == result.Path {
			migration.Tables[i] = result
		}
	}
	migration.Incomplete = slices.ContainsFunc(migration.Tables, isUnfinished)
}

func isUnfinished(table report.Comparison) bool { return table.State() == report.Skipped }
