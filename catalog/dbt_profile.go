package catalog

import (
	"cmp"
	"fmt"
	"strings"

	"driftline/catalog/internal/format/dbtprofile"
	"driftline/model"
	"driftline/model/dbt"
)

// DBTFlags are the flags that dbt has too. Each that is empty comes from dbt's variables, and then from its files.
type DBTFlags struct {
	ProfilesDir, Profile, Target, TargetPath string
}

// A DBTConfig is a project's dbt_project.yml, and the way to its profile.
type DBTConfig struct{ project *dbtprofile.Project }

// ReadDBTConfig reads the dbt_project.yml in dir or the nearest folder above it. A bad profile is no error yet.
func ReadDBTConfig(dir string, flags DBTFlags) (DBTConfig, error) {
	found, ok := dbtprofile.FindProject(dir)
	if !ok || !isDir(dir) {
		return DBTConfig{}, fmt.Errorf("there is no %s in %q or above it", dbtprofile.ProjectFile, dir)
	}
	project, err := dbtprofile.ReadProject(found, dbtprofile.Options(flags))
	return DBTConfig{project}, err
}

// DBTVariable returns dbt's environment variable for a setting such as "STATE", in either of its spellings.
func DBTVariable(setting string) string { return dbtprofile.Getenv(setting) }

// Dir is the project's folder.
func (c DBTConfig) Dir() string { return c.project.Dir }

// TargetPath is the folder of manifest.json and catalog.json.
func (c DBTConfig) TargetPath() string { return c.project.TargetPath }

// Target reads one target of the profile: the named one, or with "" the one that dbt would choose.
func (c DBTConfig) Target(name string) (DBTTarget, error) {
	target, err := c.project.Target(name)
	return DBTTarget{c.project, target}, err
}

// A DBTTarget says how a project's tables are reached.
type DBTTarget struct {
	project *dbtprofile.Project
	target  *dbtprofile.Target
}

// ErrDBTOtherDatabase is the error of a table in a DuckDB file that a target does not know.
var ErrDBTOtherDatabase = dbtprofile.ErrOtherDatabase

// Name is the target's name in its profile.
func (t DBTTarget) Name() string { return t.target.Name }

// Connection is that of the target's own database.
func (t DBTTarget) Connection() model.Connection { return t.target.Connection }

// Source says how to read a node's table or, for a source that dbt-duckdb reads from files, those.
func (t DBTTarget) Source(node *dbt.Node) (model.Source, error) {
	if node.ExternalLocation != "" && t.Connection().Engine == model.DuckDB {
		return t.externalSource(node)
	}
	return t.target.Source(dbtprofile.Relation{
		Database: node.Database, Schema: node.Schema, Name: node.Identifier, SQL: node.RelationName,
	})
}

func (t DBTTarget) externalSource(node *dbt.Node) (model.Source, error) {
	location := strings.NewReplacer("{name}", node.Name, "{identifier}", cmp.Or(node.Identifier, node.Name),
		"{schema}", node.Schema, "{database}", node.Database).Replace(strings.Trim(node.ExternalLocation, "'"))
	if strings.ContainsAny(location, "({") {
		return model.Source{}, fmt.Errorf("the external_location of %s is a call or a template; "+
			"driftline reads only a path, a glob or a URL", node.Label())
	}
	if !strings.Contains(location, "://") {
		location = t.project.Path(location)
	}
	locator, err := ParseLocator(location)
	if err != nil {
		return model.Source{}, err
	}
	return locator.Source(), nil
}
