package app

import (
	"context"
	"slices"

	"driftline/catalog"
	"driftline/model"
	"driftline/model/dbt"
	"driftline/model/report"
	"driftline/probe"
)

// exposuresOf lists the exposures that follow some models, with the nearest of those on each path to them.
func exposuresOf(builds DBTBuilds, models []*dbtModel) []report.Exposure {
	names := map[*dbt.Node]string{}
	for _, m := range models {
		names[m.node()] = m.name
	}
	exposures := []report.Exposure{}
	for _, n := range builds.After.Manifest.Nodes {
		if n.Kind != dbt.Exposure {
			continue
		}
		exposure := report.Exposure{Name: n.Name, Type: n.Type, Owner: n.Owner, URL: n.URL}
		seen := map[*dbt.Node]bool{}
		for pending := slices.Clone(n.Parents); len(pending) > 0; pending = pending[1:] {
			next := pending[0]
			switch name := names[next]; {
			case seen[next]:
			case name == "":
				pending = append(pending, next.Parents...)
			case slices.Contains(n.Parents, next):
				exposure.Reads = append(exposure.Reads, name)
			default:
				exposure.Follows = append(exposure.Follows, name)
			}
			seen[next] = true
		}
		if len(exposure.Reads)+len(exposure.Follows) > 0 {
			exposures = append(exposures, exposure)
		}
	}
	return exposures
}

// findUnread notes, of each model of a build, the columns whose values provably reach nothing else in the project.
func (a *App) findUnread(ctx context.Context, manifest *dbt.Manifest, models []*dbtModel, build *report.Build) {
	var parser probe.SQLParser
	defer parser.Close()
	trees := map[string][]byte{}
	parse := func(query string) (tree []byte, err error) {
		if trees[query] == nil {
			trees[query], err = parser.Parse(ctx, query)
		}
		return trees[query], err
	}
	byID := map[string]*dbtModel{}
	for _, m := range models {
		byID[m.node().ID] = m
	}
	columns := func(n *dbt.Node) []string {
		if m := byID[n.ID]; m != nil && len(m.after.schema) > 0 {
			return m.after.schema.Names()
		}
		return nil
	}
	for i, listed := range build.Models {
		m := byID[listed.ID]
		if m.after.node == nil || len(m.before.schema) == 0 || ctx.Err() != nil {
			continue
		}
		// Each model is traced alone, or else a column would be taken for the consequence of one before it.
		traced := catalog.TraceDBT(manifest, map[*dbt.Node]catalog.DBTChange{m.after.node: m.worstChange()}, columns, parse)
		build.Models[i].Unread = slices.DeleteFunc(m.before.schema.Names(), func(column string) bool {
			return slices.ContainsFunc(traced[m.after.node], func(impact model.Impact) bool {
				return impact.Column == column && !impact.ReachesNothing()
			})
		})
	}
}

// worstChange drops the columns that the model has lost, and alters the values of all that it had.
func (m *dbtModel) worstChange() catalog.DBTChange {
	kept := slices.DeleteFunc(slices.Clone(m.before.schema), func(column model.Column) bool {
		return spelledAs(m.after.schema, []string{column.Name}) == nil
	})
	return catalog.DBTChange{Before: m.before.schema, After: kept, Values: m.before.schema.Names()}
}
