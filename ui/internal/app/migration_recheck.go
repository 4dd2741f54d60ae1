package app

import (
	"slices"

	"driftline/model/report"
)

// Recheck narrows a plan to the tables that did not pass in an earlier report, which was read from path.
func (p MigrationPlan) Recheck(path string, earlier report.Report) (MigrationPlan, error) {
	before, err := p.findIn(path, earlier)
	if err != nil {
		return p, err
	}
	again := map[string]report.Comparison{}
	for _, name := range slices.Concat(before.SourceOnly, before.TargetOnly, before.LostViews) {
		again[name] = report.Comparison{}
	}
	for _, table := range before.Tables {
		if table.State() != report.Equal || p.Scope.Strict && table.Summary.LostStructure() {
			again[table.Path] = table
		}
	}
	narrowed := MigrationPlan{Scope: p.Scope}
	narrowed.Scope.RecheckOf = path
	for _, pair := range p.Pairs {
		if _, differed := again[pair.Name]; differed {
			narrowed.Pairs = append(narrowed.Pairs, pair)
		} else {
			narrowed.Scope.NotRechecked = append(narrowed.Scope.NotRechecked, pair.Name)
		}
	}
	return narrowed, nil
}

// findIn returns the report's migration of the same two databases. What passed between two others proves nothing.
func (p MigrationPlan) findIn(path string, earlier report.Report) (report.Migration, error) {
	for _, migration := range earlier.Migrations {
		if p.hasSidesOf(migration) {
			return migration, nil
		}
	}
	if len(earlier.Migrations) == 0 {
		return report.Migration{}, configErrorf("%s is not the report of a whole migration; "+
			"--json prints one when both sides end in #*", path)
	}
	return report.Migration{}, configErrorf("%s is the report of other databases than %s and %s; "+
		"name them as it does, or leave out --recheck", path, p.Scope.Source, p.Scope.Target)
}

func (p MigrationPlan) hasSidesOf(migration report.Migration) bool {
	if migration.Source != "" {
		return migration.Source == p.Scope.Source && migration.Target == p.Scope.Target
	}
	// The first release names only the sides of each table.
	return slices.ContainsFunc(migration.Tables, func(table report.Comparison) bool {
		return slices.ContainsFunc(p.Pairs, func(pair TablePair) bool {
			return table.Source == pair.Config.Source.String() && table.Target == pair.Config.Target.String()
		})
	})
}
