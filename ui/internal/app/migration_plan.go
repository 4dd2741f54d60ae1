package app

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/model/report"
)

// PlanMigration lists the tables of two databases, and pairs them.
func (a *App) PlanMigration(ctx context.Context, migration compare.Migration) (MigrationPlan, error) {
	databases, err := a.ListTables(ctx, migration)
	if err != nil {
		return MigrationPlan{}, err
	}
	return databases.Plan(migration)
}

// Plan pairs the tables, and gives each pair its settings. A name that selects nothing is an error.
func (d Databases) Plan(migration compare.Migration) (MigrationPlan, error) {
	plan := MigrationPlan{Scope: report.Migration{
		Source: databaseName(migration.Source, migration.SourceSchema),
		Target: databaseName(migration.Target, migration.TargetSchema),
		Strict: migration.Strict,
	}, databases: &d, settings: migration}
	if migration.Source.Connection.Engine != model.SQLite { // which keeps none of these in its file
		plan.Scope.NotChecked = []string{"functions, procedures, rights, collations, and sequences that number no column"}
	}
	pairs, err := d.pairNames(migration)
	if err != nil {
		return plan, err
	}
	if len(pairs) == 0 {
		return plan, configErrorf("neither side has a table there, so there is nothing to compare; " +
			"check the schema's name and its letter case")
	}
	included, includeErr := selectTables(pairs, migration.Include)
	excluded, excludeErr := selectTables(pairs, migration.Exclude)
	if err := cmp.Or(includeErr, excludeErr, d.checkColumnNames(migration, pairs)); err != nil {
		return plan, err
	}
	var auxiliary []string
	for _, pair := range pairs {
		switch name := pair.name(); {
		case len(included) > 0 && !included[name], excluded[name], d.lacksOnlyColumns(migration, pair):
			d.exclude(&plan, migration, pair)
		case d.isAuxiliary(pair) && !pair.isNamedIn(migration):
			auxiliary = append(auxiliary, name)
		default:
			d.add(&plan, migration, pair)
		}
	}
	if len(auxiliary) > 0 {
		plan.Scope.NotChecked = append(plan.Scope.NotChecked,
			"search indexes and the tables that store them: "+strings.Join(auxiliary, ", "))
	}
	if !slices.ContainsFunc(pairs, func(pair namedPair) bool { return len(pair.names()) == 2 }) {
		plan.Hint = d.schemaHint()
	}
	switch {
	case len(plan.Pairs) > 0 || plan.Scope.State() == report.Drifted:
		return plan, nil
	case len(plan.Scope.Views) > 0:
		return plan, configErrorf("only views are there, so there is nothing to compare; " +
			"--views compares those that both sides have")
	}
	return plan, configErrorf("every table is left out, so there is nothing to compare")
}

// isNamedIn reports whether a pair was asked for by its own name, and not by a glob.
func (p namedPair) isNamedIn(migration compare.Migration) bool {
	return p.settings.Name != "" || slices.Contains(migration.Include, p.name())
}

// isAuxiliary goes by the source if it has the table, since its rows must not go unchecked.
func (d Databases) isAuxiliary(pair namedPair) bool {
	if pair.source != "" {
		return d.source[pair.source].Auxiliary
	}
	return d.target[pair.target].Auxiliary
}

func databaseName(source model.Source, schema string) string {
	if schema == "" {
		return source.Connection.String() + "#*"
	}
	return source.Connection.String() + "#" + model.TableName{schema}.String() + ".*"
}

func (d Databases) exclude(plan *MigrationPlan, migration compare.Migration, pair namedPair) {
	plan.Scope.Excluded = append(plan.Scope.Excluded, pair.name())
	if len(pair.names()) == 2 {
		plan.leftOut = append(plan.leftOut, d.tablesOf(pair).pair(pair.source, migration, pair.settings).Config)
	}
}

func (d Databases) add(plan *MigrationPlan, migration compare.Migration, pair namedPair) {
	source, inSource := d.source[pair.source]
	target, inTarget := d.target[pair.target]
	sourceIsView, targetIsView := source.Kind == model.View, target.Kind == model.View
	wantsView := migration.Views || migration.Strict || pair.isNamedIn(migration)
	scope := &plan.Scope
	switch {
	case sourceIsView && !inTarget:
		scope.Views = append(scope.Views, pair.source)
		scope.LostViews = append(scope.LostViews, pair.source)
	case targetIsView && !inSource, sourceIsView && targetIsView && !wantsView:
		scope.Views = append(scope.Views, pair.name())
	case !inTarget:
		scope.SourceOnly = append(scope.SourceOnly, pair.source)
	case !inSource:
		scope.TargetOnly = append(scope.TargetOnly, pair.target)
	default:
		plan.Pairs = append(plan.Pairs, tables{source, target}.pair(pair.source, migration, pair.settings))
		if pair.source != pair.target {
			scope.Pairings = append(scope.Pairings, compare.Pairing{
				Column: pair.source, Source: pair.source, Target: pair.target, How: pair.how,
			})
		}
	}
}

// PlanTable returns the comparison of one of a migration's tables.
func (a *App) PlanTable(ctx context.Context, migration compare.Migration, table string) (compare.Config, error) {
	migration.Include, migration.Exclude, migration.Views = []string{table}, nil, true
	plan, err := a.PlanMigration(ctx, migration)
	if err != nil {
		return compare.Config{}, err
	}
	if len(plan.Pairs) != 1 {
		return compare.Config{}, configErrorf("%q must name one table that both sides have, and names %d",
			table, len(plan.Pairs))
	}
	return plan.Pairs[0].Config, nil
}
