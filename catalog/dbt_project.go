package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"driftline/catalog/internal/format/dbtartifact"
	"driftline/catalog/internal/format/dbtyaml"
	"driftline/model"
	"driftline/model/dbt"
)

const dbtCatalogFile = "catalog.json"

// DBTOptions choose a dbt project's target, and the part of it that is checked.
type DBTOptions struct {
	DBTFlags
	// Select and Exclude are in the syntax of dbt's flags. State is the folder of the manifest that state: compares with.
	Select, Exclude []string
	State           string
}

// A DBTProject is a dbt project as dbt last left it. It is safe for concurrent use.
type DBTProject struct {
	path     string // of dbt_project.yml
	config   DBTConfig
	manifest *dbt.Manifest
	// names has one for each selected table, in the manifest's order.
	names  []string
	byName map[string]*dbt.Node

	// Each of these may be missing, which spoils only what needs it.
	target        DBTTarget
	targetErr     error
	builtErr      error  // why the manifest's names of built tables are not the target's
	otherDatabase string // the one that they are in, if even that is not the target's
	catalog       *dbtartifact.Catalog
	catalogErr    error
	pins          *dbtyaml.Pins
	pinsErr       error

	declarations dbtyaml.Declarations
	edited       func() []string
	notes        []string
}

// OpenDBT reads the artifacts of one of the project's dbt projects. Only the manifest must be there.
func (p Project) OpenDBT(path string) (*DBTProject, error) {
	config, err := ReadDBTConfig(filepath.Dir(path), p.DBTOptions.DBTFlags)
	if err != nil {
		return nil, err
	}
	d := &DBTProject{path: path, config: config, byName: map[string]*dbt.Node{}}
	d.edited = sync.OnceValue(d.editedFiles)
	manifestPath := filepath.Join(config.TargetPath(), dbtManifestFile)
	if !exists(manifestPath) {
		return nil, fmt.Errorf("%s does not exist; `dbt docs generate` writes it, with the schemas to check against",
			manifestPath)
	}
	var reading sync.WaitGroup
	reading.Go(func() { d.readRecordings(p.artifacts) })
	d.manifest, err = readArtifact(p.artifacts, manifestPath, ReadDBTManifest)
	reading.Wait()
	if err != nil {
		return nil, err
	}
	if err := d.choose(p.DBTOptions, p.artifacts); err != nil {
		return nil, err
	}
	d.target, d.targetErr = config.Target("")
	if d.targetErr == nil {
		d.checkTarget()
	}
	return d, nil
}

func (d *DBTProject) readRecordings(kept *dbtArtifacts) {
	path := d.catalogPath()
	d.catalogErr = fmt.Errorf("there is no %s; `dbt docs generate` writes it", path)
	if exists(path) {
		d.catalog, d.catalogErr = readArtifact(kept, path, dbtartifact.ReadCatalog)
	}
	d.pins, d.pinsErr = dbtyaml.ReadPins(d.config.Dir())
}

func (d *DBTProject) catalogPath() string {
	return filepath.Join(d.config.TargetPath(), dbtCatalogFile)
}

// choose selects the tables, and names each.
func (d *DBTProject) choose(options DBTOptions, kept *dbtArtifacts) (err error) {
	selection := dbt.Selection{Select: options.Select, Exclude: options.Exclude}
	state := cmp.Or(options.State, d.config.project.Path(DBTVariable("STATE")))
	if state != "" && len(options.Select)+len(options.Exclude) > 0 {
		if isDir(state) {
			state = filepath.Join(state, dbtManifestFile)
		}
		if selection.State, err = readArtifact(kept, state, ReadDBTManifest); err != nil {
			return err
		}
	}
	nodes, err := d.manifest.Select(selection)
	for _, n := range nodes {
		if !n.HasTable() {
			continue
		}
		name := n.Label()
		if d.byName[name] != nil { // as in two packages
			name = n.ID
		}
		d.names, d.byName[name] = append(d.names, name), n
	}
	// That nothing was modified is an answer. Any other empty selection is a slip, and must not pass.
	words := strings.Join(slices.Concat(options.Select, options.Exclude), " ")
	if err == nil && len(d.names) == 0 && words != "" && !strings.Contains(words, "state:") {
		return errors.New("the selection holds no source, seed, snapshot or model that has a table; " +
			"a + before a name adds what it reads, and a comma means \"and\"")
	}
	return err
}

// Path is the project's dbt_project.yml.
func (d *DBTProject) Path() string { return d.path }

// Files lists those that the project is read from, which no report may replace.
func (d *DBTProject) Files() []string {
	return []string{d.path, d.manifest.Path, d.catalogPath(), d.PinsPath()}
}

// HasDBTPins reports whether `record` has pinned the sources of the project whose dbt_project.yml is at path.
func HasDBTPins(path string) bool { return exists(filepath.Join(filepath.Dir(path), dbtyaml.PinsFile)) }

// Catalog has an entry for each selected source, seed, snapshot and model.
func (d *DBTProject) Catalog() *Catalog { return &Catalog{d.path, dbtEntries{d}} }

type dbtEntries struct{ *DBTProject }

func (d dbtEntries) Names() []string      { return d.names }
func (d dbtEntries) AllNames() []string   { return d.names }
func (d dbtEntries) Has(name string) bool { return d.byName[name] != nil }

func (d dbtEntries) Entry(name string) model.Entry {
	n := d.byName[name]
	place := d.declaration(n)
	recording := model.Recording{Kind: string(n.Kind), Name: n.Schema + "." + n.Identifier, Line: place.Line}
	recording.Request, recording.Fault = d.request(n)
	if recording.Fault == nil {
		recording.Name = recording.Request.Source.Name()
	}
	var err error
	if recording.Schema, err = d.recorded(n); err != nil {
		recording.WhyUnrecorded, recording.MayBeAbsent = err.Error(), d.isUnbuilt(n)
	}
	if n.Kind == dbt.Source && d.pinsErr != nil {
		recording.Fault = &model.Fault{Verdict: model.Unreadable, Class: "EntryError", Message: d.pinsErr.Error()}
	}
	for _, column := range recording.Schema {
		recording.ColumnLines = append(recording.ColumnLines, place.LineOf(column.Name))
	}
	return model.Entry{Name: name, ID: n.ID, File: place.File, Recordings: []model.Recording{recording}}
}

// request says how to probe a node's table, or why that cannot be done.
func (d *DBTProject) request(n *dbt.Node) (model.Request, *model.Fault) {
	request := model.Request{Reading: model.DBTReading}
	err := d.targetErr
	switch {
	case n.Fault != "":
		message := fmt.Sprintf("%s has %s, but %s", d.manifest.Path, n.ID, n.Fault)
		return request, &model.Fault{Verdict: model.Unreadable, Class: "ManifestError", Message: message}
	case err == nil && d.builtErr != nil && (n.Kind != dbt.Source || n.Database != "" && n.Database == d.otherDatabase):
		err = d.builtErr
	case err == nil:
		request.Source, err = d.target.Source(n)
	}
	if err != nil {
		return request, &model.Fault{Verdict: model.Unreachable, Class: "ProfileError", Message: err.Error()}
	}
	return request, nil
}

func (d *DBTProject) engine() model.Engine { return model.Engine(d.manifest.Adapter) }

// recorded returns the columns that a node is expected to have: its pin, or else the catalog's.
func (d *DBTProject) recorded(n *dbt.Node) (model.Schema, error) {
	if pinned := d.pins.Of(d.engine(), n.ID); pinned != nil {
		return pinned, nil
	}
	if n.ExternalLocation != "" {
		return nil, errors.New("dbt records no schema for a file; `driftline record --dbt` does")
	}
	if d.catalogErr != nil {
		return nil, d.catalogErr
	}
	table, ok := d.catalog.Tables[n.ID]
	switch {
	case !ok || len(table.Columns) == 0 && table.Fault == "":
		return nil, fmt.Errorf("%s lacks it; once it is built, `dbt docs generate` adds it", d.catalogPath())
	case table.Fault != "":
		return nil, fmt.Errorf("%s has it, but %s", d.catalogPath(), table.Fault)
	}
	return table.Recorded(d.engine()), nil
}

// isUnbuilt reports whether the catalog saw no table for a node that dbt builds, as after a run of only some models.
func (d *DBTProject) isUnbuilt(n *dbt.Node) bool {
	if d.catalog == nil || n.Kind == dbt.Source {
		return false
	}
	_, wasSeen := d.catalog.Tables[n.ID]
	return !wasSeen
}

// declaration finds where a node is described, or else defined.
func (d *DBTProject) declaration(n *dbt.Node) dbtyaml.Place {
	if n.YAMLFile != "" {
		if place := d.declarations.Find(d.fileOf(n, n.YAMLFile), n); place.Line > 0 {
			return place
		}
	}
	return dbtyaml.Place{File: d.fileOf(n, n.File), Line: 1}
}

func (d *DBTProject) isOwn(n *dbt.Node) bool {
	return n.Package == d.manifest.Project || d.manifest.Project == ""
}

func (d *DBTProject) fileOf(n *dbt.Node, file string) string {
	own := filepath.Join(d.config.Dir(), file)
	if packaged := filepath.Join(d.config.Dir(), "dbt_packages", n.Package, file); !d.isOwn(n) && exists(packaged) {
		return packaged
	}
	return own
}

// Trace gives each drifted entry of this project its impacts. Only the models that a change reaches are parsed.
func (d *DBTProject) Trace(entries []model.CheckedEntry, parse SQLParser) {
	changes := map[*dbt.Node]DBTChange{}
	for _, entry := range entries {
		if n := d.manifest.Node(entry.ID); n != nil && entry.Verdict().Drifted() {
			live := entry.Judgements[0].Live
			changes[n] = DBTChange{Before: entry.Recordings[0].Schema, After: live.Schema, Missing: live.Fault != nil}
		}
	}
	if len(changes) == 0 {
		return
	}
	edited := slices.DeleteFunc(slices.Clone(d.manifest.Nodes), func(n *dbt.Node) bool {
		return n.Kind != dbt.Model || !slices.Contains(d.edited(), d.fileOf(n, n.File))
	})
	traced := traceDBT(d.manifest, changes, d.columnsOf, parse, edited)
	for _, entry := range entries {
		impacts := traced[d.manifest.Node(entry.ID)]
		if impacts == nil {
			continue
		}
		judgement := &entry.Judgements[0]
		if judgement.Verdict == model.Changed && judgement.Live.Fault != nil {
			impacts[0].Change = model.ChangeBroken
		}
		judgement.Impacts = impacts
	}
}

func (d *DBTProject) columnsOf(n *dbt.Node) []string {
	schema, err := d.recorded(n)
	if err != nil {
		return nil
	}
	return schema.Names()
}
