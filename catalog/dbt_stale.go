package catalog

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"driftline/catalog/internal/syntax/yamltree"
	"driftline/model"
	"driftline/model/dbt"
)

// Notes say in what ways the artifacts are missing, partial or out of date, and what to do about it.
func (d *DBTProject) Notes() []string {
	notes := slices.Concat(d.manifest.Notes, d.notes)
	if d.catalog != nil {
		notes = append(notes, d.catalog.Notes...)
		notes = append(notes, d.catalogNotes()...)
	}
	if edited := d.edited(); len(edited) > 0 {
		files := edited[0]
		if len(edited) > 1 {
			files = fmt.Sprintf("%s and %d more", files, len(edited)-1)
		}
		notes = append(notes, fmt.Sprintf("%s is older than %s; `dbt compile` brings it up to date", d.manifest.Path, files))
	}
	if d.pins != nil && d.pins.Engine != d.engine() {
		notes = append(notes, fmt.Sprintf("%s was recorded on %s, so it is not used on %s",
			d.pins.Path, d.pins.Engine, d.engine()))
	}
	tables := 0
	for _, n := range d.manifest.Nodes {
		if n.HasTable() {
			tables++
		}
	}
	if left := tables - len(d.names); left > 0 {
		notes = append(notes, fmt.Sprintf("the selection leaves out %d of the project's %d tables", left, tables))
	}
	return notes
}

func (d *DBTProject) catalogNotes() []string {
	for _, name := range d.names {
		n := d.byName[name]
		table, ok := d.catalog.Tables[n.ID]
		if ok && table.Fault == "" && (!sameName(table.Schema, n.Schema) || !sameName(table.Name, n.Identifier)) {
			return []string{fmt.Sprintf("%s describes %s.%s where the manifest has %s.%s, as if for another target; "+
				"`dbt docs generate` writes both for one", d.catalogPath(), table.Schema, table.Name, n.Schema, n.Identifier)}
		}
	}
	return nil
}

func sameName(a, b string) bool {
	return strings.EqualFold(strings.Trim(a, "\"`"), strings.Trim(b, "\"`"))
}

// editedFiles lists the files among the project's models that were added or changed after the manifest was written.
func (d *DBTProject) editedFiles() (edited []string) {
	manifest, err := os.Stat(d.manifest.Path)
	if err != nil {
		return nil
	}
	models, folders := map[string]*dbt.Node{}, map[string]bool{}
	for _, n := range d.manifest.Nodes {
		if folder, _, isInFolder := strings.Cut(n.File, "/"); n.Kind == dbt.Model && d.isOwn(n) && isInFolder {
			models[d.fileOf(n, n.File)], folders[d.fileOf(n, folder)] = n, true
		}
	}
	visit := func(path string, file fs.DirEntry, err error) error {
		if err != nil || !slices.Contains([]string{".sql", ".py", ".yml", ".yaml"}, filepath.Ext(path)) {
			return err
		}
		info, err := file.Info()
		if err == nil && info.ModTime().After(manifest.ModTime()) && (models[path] == nil || !holdsCode(path, models[path])) {
			edited = append(edited, path)
		}
		return err
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		_ = filepath.WalkDir(folder, visit) // a manifest may well come without its project's files
	}
	return edited
}

func holdsCode(path string, n *dbt.Node) bool {
	text, err := yamltree.ReadFile(path)
	return err == nil && slices.Equal(strings.Fields(string(text)), strings.Fields(n.Template))
}

// checkTarget finds out whether the manifest was written for another target, whose tables must not pass for this one's.
func (d *DBTProject) checkTarget() {
	connection, name := d.target.Connection(), d.target.Name()
	advice := fmt.Sprintf("`dbt docs generate --target %s` writes it for that one", name)
	if d.manifest.Adapter != "" && connection.Engine != d.engine() {
		d.targetErr = fmt.Errorf("%s was written for %s, and target %s is %s; %s",
			d.manifest.Path, d.engine(), name, connection.Engine, advice)
		return
	}
	var other *dbt.Node
	for _, n := range d.manifest.Nodes {
		if n.Kind != dbt.Model && n.Kind != dbt.Seed || n.Fault != "" {
			continue
		}
		if d.target.wouldBuild(n) {
			return
		}
		other = n
	}
	if other == nil {
		return
	}
	place := connection.Redact(strings.TrimPrefix(other.Database+"."+other.Schema, "."))
	if d.namesItsOwnWay() {
		d.notes = append(d.notes, fmt.Sprintf("the project's macros choose where models are built, such as in %s, "+
			"so it is not proved that %s was written for target %s", place, d.manifest.Path, name))
		return
	}
	if !d.target.hasDatabaseOf(other) {
		d.otherDatabase = other.Database
	}
	d.builtErr = fmt.Errorf("%s was written for a target that builds in %s, and not for target %s; %s",
		d.manifest.Path, place, name, advice)
}

// wouldBuild reports whether dbt's own rules put a node where the manifest has it.
func (t DBTTarget) wouldBuild(n *dbt.Node) bool {
	schema, connection := t.target.Schema, t.Connection()
	if schema == "" {
		schema = map[model.Engine]string{model.DuckDB: "main", model.ClickHouse: "default"}[connection.Engine]
	}
	if custom := strings.TrimSpace(n.CustomSchema); custom != "" {
		schema += "_" + custom
	}
	return sameName(schema, n.Schema) && t.hasDatabaseOf(n)
}

func (t DBTTarget) hasDatabaseOf(n *dbt.Node) bool {
	if t.Connection().Engine == model.DuckDB {
		_, err := t.Source(n)
		return err == nil
	}
	database := t.Connection().Params["database"]
	return n.CustomDatabase != "" || n.Database == "" || database == "" || sameName(database, n.Database)
}

func (d *DBTProject) namesItsOwnWay() bool {
	for id := range d.manifest.Macros {
		if (strings.HasSuffix(id, ".generate_schema_name") || strings.HasSuffix(id, ".generate_database_name")) &&
			!strings.HasPrefix(id, "macro.dbt.") {
			return true
		}
	}
	return false
}

// EditedSince lists the files of the project's models that have changed since a manifest was written.
func (c DBTConfig) EditedSince(manifest *dbt.Manifest) []string {
	return (&DBTProject{config: c, manifest: manifest}).editedFiles()
}
