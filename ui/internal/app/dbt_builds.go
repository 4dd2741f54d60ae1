package app

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"driftline/catalog"
	"driftline/model/dbt"
	"driftline/model/report"
)

// A DBTBuild is the manifest of one build, and the target that reaches its tables.
type DBTBuild struct {
	Manifest *dbt.Manifest
	Target   catalog.DBTTarget
}

// DBTBuilds are a project's current build and an earlier one.
type DBTBuilds struct {
	Before, After DBTBuild

	dir     string
	notes   []string
	lastRun dbt.Run
}

// OpenDBTBuilds reads the project in dir and the manifest in state, whose tables are reached through stateTarget
// or, if that is "", as the project's own are.
func OpenDBTBuilds(dir string, flags catalog.DBTFlags, state, stateTarget string) (DBTBuilds, error) {
	config, err := catalog.ReadDBTConfig(dir, flags)
	if err != nil {
		return DBTBuilds{}, configErrorf("%v", err)
	}
	b := DBTBuilds{dir: config.Dir()}
	if b.After, err = openDBTBuild(config, config.TargetPath(), ""); err != nil {
		return b, err
	}
	if !filepath.IsAbs(state) && !exists(state) { // dbt looks for it in the project's folder
		state = filepath.Join(config.Dir(), state)
	}
	if b.Before, err = openDBTBuild(config, state, stateTarget); err != nil {
		return b, err
	}
	now, before := b.After.Manifest, b.Before.Manifest
	switch {
	case isSameFile(now.Path, before.Path):
		return b, configErrorf("--state names this build's own manifest, %s; "+
			"copy the manifest.json of the build to compare with into another folder, and name that", now.Path)
	case now.Project != before.Project && now.Project != "" && before.Project != "":
		return b, configErrorf("%s is the manifest of the project %s, and this is %s",
			before.Path, before.Project, now.Project)
	}
	b.notes = slices.Concat(notesOf(now), notesOf(before))
	if edited := config.EditedSince(now); len(edited) > 0 {
		b.notes = append(b.notes, fmt.Sprintf("%s is older than %s; build the project again to compare that edit",
			now.Path, edited[0]))
	}
	if b.lastRun, err = catalog.ReadDBTRun(config.TargetPath()); err != nil {
		b.notes = append(b.notes, err.Error())
	}
	return b, nil
}

func notesOf(manifest *dbt.Manifest) []string {
	notes := slices.Clone(manifest.Notes)
	for _, n := range manifest.Nodes {
		if n.Fault != "" && n.HasTable() {
			notes = append(notes, fmt.Sprintf("%s has only a part of %s: %s", manifest.Path, n.Label(), n.Fault))
		}
	}
	return notes
}

func openDBTBuild(config catalog.DBTConfig, path, target string) (build DBTBuild, err error) {
	if build.Manifest, err = catalog.ReadDBTManifest(path); err != nil {
		return build, configErrorf("%v", err)
	}
	if build.Target, err = config.Target(target); err != nil {
		return build, configErrorf("%v", err)
	}
	adapter, engine := build.Manifest.Adapter, build.Target.Connection().Engine
	if adapter != "" && adapter != string(engine) {
		return build, configErrorf("%s was written for %s, and the target %s is %s; name the target that built it "+
			"with --target, or for the state with --state-target", build.Manifest.Path, adapter, build.Target.Name(), engine)
	}
	return build, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isSameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// models lists all that dbt makes a table or a view of, in this build and then only in the earlier one.
func (b DBTBuilds) models() (models []*dbtModel) {
	isBuilt := func(n *dbt.Node) bool { return n != nil && n.HasTable() && n.Kind != dbt.Source }
	tableOf := func(build DBTBuild, id string, isState bool) dbtTable {
		n := build.Manifest.Node(id)
		if !isBuilt(n) {
			return dbtTable{}
		}
		source, err := build.Target.Source(n)
		return dbtTable{node: n, source: source, err: explainTarget(err, isState)}
	}
	seen, namesakes := map[string]bool{}, map[string]int{}
	for _, n := range slices.Concat(b.After.Manifest.Nodes, b.Before.Manifest.Nodes) {
		if isBuilt(n) && !seen[n.ID] {
			seen[n.ID] = true
			namesakes[n.Label()]++
			models = append(models, &dbtModel{n.Label(), tableOf(b.Before, n.ID, true), tableOf(b.After, n.ID, false)})
		}
	}
	for _, m := range models {
		if namesakes[m.name] > 1 { // as in two packages
			m.name = m.node().ID
		}
	}
	return models
}

// list says what a report needs to know of a model, before its rows are compared.
func (b DBTBuilds) list(m *dbtModel, modified []string) report.BuildModel {
	n := m.node()
	listed := report.BuildModel{
		Name: m.name, ID: n.ID, Modified: modified,
		IsLeaf: !slices.ContainsFunc(n.Children, func(child *dbt.Node) bool { return child.Kind != dbt.Test }),
	}
	if m.after.node == nil {
		listed.Modified = []string{"removed"}
		return listed
	}
	path := filepath.Join(b.dir, n.File)
	file, err := os.Stat(path)
	if err == nil && !file.IsDir() { // a package's is elsewhere
		listed.File = path
	}
	status, wasRun := b.lastRun.Statuses[n.ID]
	switch {
	case status == "error":
		listed.NotBuilt = "it failed in dbt's last run"
	case status == "skipped":
		listed.NotBuilt = "dbt's last run skipped it"
	case m.after.missing, n.Deferred:
		listed.NotBuilt = "this build has no table for it"
	default:
		isEditedSince := listed.File != "" && file.ModTime().After(b.lastRun.At)
		listed.Stale = b.lastRun.Builds(n.Kind) && (!wasRun || isEditedSince)
	}
	return listed
}
