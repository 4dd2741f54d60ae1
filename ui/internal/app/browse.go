package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"driftline/catalog"
	"driftline/model"
	"driftline/model/compare"
)

// A Listing is what a database, a folder or a file holds.
type Listing struct {
	// Name is the place as it may be shown.
	Name     string
	Datasets []Dataset
	// Named is the dataset that the locator named, or -1.
	Named int

	// database is the locator without its #table. It is empty for files.
	database   string
	connection model.Connection
}

// A Dataset is a table of a database, or something in a folder.
type Dataset struct {
	// Name is the table's own, without its schema's, or the path from the folder.
	Name, Locator string
	// Table has what the catalog says. Of a file it has nothing before [App.ReadColumns].
	Table model.Table
	// IsDatabase marks a database's file in a folder, which has a listing of its own.
	IsDatabase bool
}

// IsFile reports whether d is kept in files, and not in a database.
func (d Dataset) IsFile() bool { return len(d.Table.Name) == 0 }

// Schema names the schema that d is in, or is "".
func (d Dataset) Schema() string {
	_, schema, _ := d.Table.Name.Parts()
	return schema
}

// IsDatabase reports whether l lists the tables of a database.
func (l Listing) IsDatabase() bool { return l.database != "" }

// AllTables is the locator of the database's tables in one schema, or with "" in all. Files have none.
func (l Listing) AllTables(schema string) string {
	switch {
	case !l.IsDatabase():
		return ""
	case schema == "":
		return l.database + "#*"
	}
	return l.database + "#" + fragmentOf(model.TableName{schema}) + ".*"
}

var plainName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// fragmentOf spells a name so that no character of it means something in a locator.
func fragmentOf(name model.TableName) string {
	segments := slices.Clone(name)
	for i, segment := range segments {
		if !plainName.MatchString(segment) {
			segments[i] = `"` + strings.ReplaceAll(segment, `"`, `""`) + `"`
		}
	}
	return asLiteral(strings.Join(segments, "."))
}

func asLiteral(text string) string { return strings.ReplaceAll(text, "${", "$${") }

// Browse lists what a locator leads to: a database, with or without #table, a folder, or one dataset.
// It holds nothing open afterwards.
func (a *App) Browse(ctx context.Context, text string) (Listing, error) {
	switch info, err := os.Stat(text); {
	case err == nil && info.IsDir():
		return listFolder(text)
	case text == "-", err == nil && !info.Mode().IsRegular():
		return Listing{}, fmt.Errorf("%s can be read only once; save it to a file, and open that", text)
	}
	locator, err := catalog.ParseLocator(text)
	if database, isDatabase := databaseOf(text, locator, err); isDatabase {
		return a.listDatabase(ctx, database, locator)
	}
	if err != nil {
		return Listing{}, err
	}
	name := locator.Source().Name()
	file := Dataset{Name: filepath.Base(name), Locator: text}
	file.Table.Schema, err = a.ReadColumns(ctx, file)
	return Listing{Name: name, Datasets: []Dataset{file}}, err
}

// databaseOf returns a locator without its #table, if it leads to a database. It is given what parsing the whole gave.
func databaseOf(text string, parsed catalog.Locator, parseErr error) (string, bool) {
	if parseErr != nil {
		all, err := catalog.ParseLocator(text + "#*")
		return text, err == nil && all.AllTables()
	}
	for at := range len(text) {
		if text[at] != '#' {
			continue
		}
		all, err := catalog.ParseLocator(text[:at] + "#*")
		if err == nil && all.AllTables() && all.Source().Connection.Key() == parsed.Source().Connection.Key() {
			return text[:at], true
		}
	}
	return "", false
}

// listDatabase is given what the user named in it: a table, a schema's tables, or nothing.
func (a *App) listDatabase(ctx context.Context, database string, named catalog.Locator) (Listing, error) {
	all, err := catalog.ParseLocator(database + "#*")
	if err != nil {
		return Listing{}, err
	}
	l := Listing{Named: -1, database: database, connection: all.Source().Connection}
	l.Name = l.connection.String()
	tables, err := a.tablesIn(ctx, l.connection, "")
	if err != nil {
		return l, err
	}
	for _, table := range tables {
		if !table.IsUnder(named.Schema()) {
			continue
		}
		if isNamed(table, named.Source().Table) {
			l.Named = len(l.Datasets)
		}
		l.Datasets = append(l.Datasets, Dataset{
			Name: table.Name[len(table.Name)-1], Locator: database + "#" + fragmentOf(table.Name), Table: table,
		})
	}
	switch {
	case named.Schema() != "" && len(l.Datasets) == 0:
		return l, fmt.Errorf("%s has no table in a schema %q; without the # it lists them all", l.Name, named.Schema())
	case named.Source().Table != nil && l.Named < 0:
		return l, fmt.Errorf("%s lists no table %s; without the # it lists them all", l.Name, named.Source().Table)
	}
	return l, nil
}

func isNamed(table model.Table, name model.TableName) bool {
	_, schema, own := table.Name.Parts()
	_, wantedSchema, wanted := name.Parts()
	return strings.EqualFold(own, wanted) &&
		(strings.EqualFold(schema, wantedSchema) || schema == "" || wantedSchema == "" && table.InDefaultSchema)
}

func listFolder(folder string) (Listing, error) {
	paths, err := catalog.Datasets(folder)
	l := Listing{Name: filepath.Clean(folder) + string(filepath.Separator), Named: -1}
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("%s holds no data file or database, down to three folders below it", l.Name)
	}
	for _, path := range paths {
		name, _ := filepath.Rel(folder, path) // it is inside
		if name == "." {
			absolute, _ := filepath.Abs(path)
			name = filepath.Base(absolute)
		}
		locator := asLiteral(path)
		l.Datasets = append(l.Datasets, Dataset{Name: name, Locator: locator, IsDatabase: isDatabaseFile(locator)})
	}
	return l, err
}

var databaseSuffix = regexp.MustCompile(`(?i)\.(sqlite3?|db3?|duckdb|ddb)$`)

// isDatabaseFile goes by the name, as [catalog.Datasets] has looked inside those that leave a doubt.
func isDatabaseFile(path string) bool { return databaseSuffix.MatchString(path) }

// ReadColumns returns the columns of a dataset that is kept in files. A text file's types are those of a sample.
func (a *App) ReadColumns(ctx context.Context, d Dataset) (model.Schema, error) {
	source, err := catalog.ParseSource(d.Locator)
	if err != nil {
		return nil, err
	}
	return a.prober.ReadSchema(ctx, source)
}

// ReadConstraints returns those of each of a database's datasets, or nil if its engine's are not read.
func (a *App) ReadConstraints(ctx context.Context, l Listing) ([][]model.Constraint, error) {
	var names []model.TableName
	var places []int
	for i, d := range l.Datasets {
		if d.Table.Fault == nil && d.Table.Kind == model.BaseTable {
			names, places = append(names, d.Table.Name), append(places, i)
		}
	}
	read, err := a.prober.Constraints(ctx, l.connection, names)
	if read == nil {
		return nil, err
	}
	constraints := make([][]model.Constraint, len(l.Datasets))
	for n, i := range places {
		constraints[i] = read[n]
	}
	return constraints, nil
}

// Peek returns the columns and the first rows of a dataset.
func (a *App) Peek(ctx context.Context, d Dataset, limit int64) (model.Schema, [][]compare.Value, error) {
	source, err := catalog.ParseSource(d.Locator)
	if err != nil {
		return nil, nil, err
	}
	return a.prober.Peek(ctx, source, limit)
}
