package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"driftline/catalog"
	"driftline/model"
	"driftline/model/compare"
	"driftline/model/dbt"
	"driftline/model/report"
	"driftline/probe"
)

// A DBTDiff asks for a project's current build to be compared with an earlier one, which is the source.
type DBTDiff struct {
	Builds DBTBuilds
	// Select and Exclude are in dbt's syntax. With no Select, the modified models and all that follows them are taken.
	Select, Exclude []string
	FailOn          report.FailOn

	// Migration has the settings of every model. Its two sources name nothing.
	Migration compare.Migration
	Columns   []ColumnFlag
	Filters   []FilterFlag
}

// A dbtModel is one unique_id in the two builds.
type dbtModel struct {
	name          string
	before, after dbtTable
}

func (m *dbtModel) node() *dbt.Node { return cmp.Or(m.after.node, m.before.node) }

// A dbtTable is a model's table in one build. With no node, that build has no such model.
type dbtTable struct {
	node   *dbt.Node
	source model.Source
	schema model.Schema
	// missing is set if the database says that it has no such table, and err if it could not say.
	missing bool
	err     error
}

// PlanDBTDiff pairs the selected models by their unique_id, and reads their columns.
func (a *App) PlanDBTDiff(ctx context.Context, diff DBTDiff) (MigrationPlan, error) {
	builds := diff.Builds
	manifests := []string{builds.Before.Manifest.Path, builds.After.Manifest.Path}
	probe.ProtectSources(ctx, model.Source{Connection: model.Connection{Engine: model.Files}, Paths: manifests})
	models := builds.models()
	selected, excluded, err := diff.selected(models)
	if err != nil {
		return MigrationPlan{}, err
	}
	described := selected
	// One job's flags serve every pull request, so they may name what this one leaves alone.
	if len(diff.Columns)+len(diff.Filters)+len(diff.Migration.Include) > 0 || diff.FailOn == report.FailOnUsed {
		described = models
	}
	if err := a.describeModels(ctx, described); err != nil {
		return MigrationPlan{}, err
	}
	pairs, err := diff.pairs(described)
	if err != nil {
		return MigrationPlan{}, err
	}
	plan := MigrationPlan{Scope: report.Migration{
		Source: schemasOf(models, builds.Before, func(m *dbtModel) dbtTable { return m.before }),
		Target: schemasOf(models, builds.After, func(m *dbtModel) dbtTable { return m.after }),
		Strict: diff.Migration.Strict, Excluded: excluded,
		Build: &report.Build{
			Project: builds.After.Manifest.Project, FailOn: diff.FailOn, Notes: builds.notes,
			Models: []report.BuildModel{}, Exposures: exposuresOf(builds, selected),
		},
	}}
	modified := builds.After.Manifest.Modified(builds.Before.Manifest)
	for _, m := range selected {
		listed := builds.list(m, modified[m.after.node])
		pair, wanted := pairs[m.name]
		switch {
		case !wanted:
			plan.Scope.Excluded = append(plan.Scope.Excluded, m.name)
		case listed.NotBuilt != "":
		case m.after.node == nil:
			plan.Scope.SourceOnly = append(plan.Scope.SourceOnly, m.name)
		case m.after.err == nil && (m.before.node == nil || m.before.missing):
			plan.Scope.TargetOnly = append(plan.Scope.TargetOnly, m.name)
		default:
			plan.Pairs = append(plan.Pairs, pair)
		}
		plan.Scope.Build.Models = append(plan.Scope.Build.Models, listed)
	}
	if diff.FailOn == report.FailOnUsed {
		a.findUnread(ctx, builds.After.Manifest, models, plan.Scope.Build)
	}
	return plan, cmp.Or(ctx.Err(), sharedError(plan.Pairs))
}

// selected returns the models to compare, and the names of those that Exclude took out.
func (d DBTDiff) selected(models []*dbtModel) (selected []*dbtModel, excluded []string, _ error) {
	now, before := d.Builds.After.Manifest, d.Builds.Before.Manifest
	selection := dbt.Selection{Select: d.Select, State: before}
	if len(d.Select) == 0 {
		selection.Select = []string{"state:modified+"}
	}
	asked, askedErr := now.Select(selection)
	selection.Exclude = d.Exclude
	kept, keptErr := now.Select(selection)
	keptBefore, beforeErr := before.Select(dbt.Selection{Exclude: d.Exclude, State: before})
	if err := cmp.Or(askedErr, keptErr, beforeErr); err != nil {
		return nil, nil, configErrorf("%v", err)
	}
	for _, m := range models {
		isRemoved := m.after.node == nil && len(d.Select) == 0
		switch {
		case slices.Contains(kept, m.after.node), isRemoved && slices.Contains(keptBefore, m.before.node):
			selected = append(selected, m)
		case slices.Contains(asked, m.after.node), isRemoved:
			excluded = append(excluded, m.name)
		}
	}
	mayBeEmpty := strings.Contains(strings.Join(selection.Select, " "), "state:")
	if len(selected)+len(excluded) == 0 && !mayBeEmpty {
		return nil, nil, configErrorf("--select names no model, seed or snapshot that has a table; " +
			"add + after a name for the models that follow it")
	}
	return selected, excluded, nil
}

func (a *App) describeModels(ctx context.Context, models []*dbtModel) error {
	var tables []*dbtTable
	var requests []model.Request
	for _, m := range models {
		for _, table := range []*dbtTable{&m.before, &m.after} {
			if table.node != nil && table.err == nil {
				tables = append(tables, table)
				requests = append(requests, model.Request{Source: table.source})
			}
		}
	}
	observations, err := a.prober.Observe(ctx, requests...)
	for i, seen := range observations {
		table := tables[i]
		switch fault := seen.Fault.WithoutValues(); {
		case fault == nil:
			table.schema = seen.Schema
		case fault.Verdict == model.TableMissing:
			table.missing = true
		case fault.Verdict == model.Changed:
			cause := "a column under it is gone"
			if table.source.Connection.Engine == model.DuckDB {
				cause += ", or it reads another DuckDB file after --defer"
			}
			table.err = compare.ConnectorErrorf("the view %s no longer runs, as when %s", table.source.Table, cause)
		default:
			table.err = compare.ConnectorErrorf("%s", fault.Message)
		}
	}
	return err
}

// sharedError returns the error of every pair, if they all have the same one. So a wrong target is said once.
func sharedError(pairs []TablePair) error {
	for _, pair := range pairs {
		if pair.Err == nil || pair.Err.Error() != pairs[0].Err.Error() {
			return nil
		}
	}
	if len(pairs) > 1 {
		return pairs[0].Err
	}
	return nil
}

// schemasOf names a build by its connection and its target's schema.
func schemasOf(models []*dbtModel, build DBTBuild, side func(*dbtModel) dbtTable) string {
	var schemas []string
	connection := build.Target.Connection()
	for _, m := range models {
		if source := side(m).source; len(source.Table) > 0 && m.node().Kind == dbt.Model {
			connection = source.Connection
			schemas = append(schemas, source.Table[:len(source.Table)-1].String())
		}
	}
	// dbt starts a custom schema's name with the target's, unless the project says otherwise.
	slices.Sort(schemas)
	if len(schemas) == 0 || !strings.HasPrefix(schemas[len(schemas)-1], schemas[0]) {
		return fmt.Sprintf("%s#*", connection)
	}
	return fmt.Sprintf("%s#%s.*", connection, schemas[0])
}

func explainTarget(err error, isState bool) error {
	switch {
	case err == nil:
		return nil
	case !errors.Is(err, catalog.ErrDBTOtherDatabase):
		return configErrorf("%v", err)
	case isState:
		return configErrorf("%v, which the state's manifest names; "+
			"name the target that built it with --state-target", err)
	}
	return configErrorf("%v, which the manifest names; name the target that built it with --target", err)
}
