package dbtprofile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"driftline/model"
)

// A Target is one output of a profile.
type Target struct {
	Name       string
	Connection model.Connection
	// Schema is where dbt builds a model that names no other.
	Schema string

	// files has DuckDB's files by their database's name, in lower case.
	files map[string]string
}

// A Relation is a table as a manifest names it.
type Relation struct {
	Database, Schema, Name string
	// SQL is its relation_name, if it has one, whose quotes say which letter case the database stored.
	SQL string
}

// ErrOtherDatabase reports a DuckDB database that a target neither opens nor attaches.
var ErrOtherDatabase = errors.New("neither opens nor attaches")

// Source says how to read a relation through t.
func (t *Target) Source(relation Relation) (model.Source, error) {
	database, schema, name := relation.stored(t.Connection.Engine)
	source := model.Source{Connection: t.Connection, Table: model.TableName{schema, name}}
	own := t.Connection.Params["database"]
	switch engine := t.Connection.Engine; {
	case database == "" || engine == model.ClickHouse:
	case engine == model.DuckDB:
		file, ok := t.files[strings.ToLower(database)]
		if !ok {
			return model.Source{}, fmt.Errorf("target %s %w the database %s",
				t.Name, ErrOtherDatabase, t.Connection.Redact(database))
		}
		source.Connection = t.connectionTo(file)
	case engine == model.Postgres || engine == model.Redshift:
		source.Connection = t.connectionTo(database) // a session sees one database
	case database != own && database != fold(engine, own):
		source.Table = model.TableName{database, schema, name}
	}
	return source, nil
}

func (t *Target) connectionTo(database string) model.Connection {
	connection := t.Connection
	connection.Params = maps.Clone(connection.Params)
	connection.Params["database"] = database
	return connection
}

func (t *Target) addFile(alias, path string) {
	name, _, _ := strings.Cut(filepath.Base(path), "?")
	name = name[strings.LastIndex(name, ":")+1:]
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	t.files[strings.ToLower(cmp.Or(alias, stem))] = path
}

// stored returns the names as the database's catalog has them.
func (r Relation) stored(engine model.Engine) (database, schema, name string) {
	names := []string{r.Database, r.Schema, r.Name}
	segments := segment.FindAllString(r.SQL, -1)
	for i := range names {
		// Unless a project says otherwise, dbt quotes every name but Snowflake's.
		isQuoted := engine != model.Snowflake
		if at := len(segments) - len(names) + i; at >= 0 {
			isQuoted = strings.ContainsAny(segments[at][:1], "\"`")
		}
		if inner, ok := strings.CutPrefix(names[i], `"`); ok { // quoted by hand
			names[i] = strings.TrimSuffix(inner, `"`)
		} else if !isQuoted || engine == model.Redshift {
			names[i] = fold(engine, names[i])
		}
	}
	return names[0], names[1], names[2]
}

var segment = regexp.MustCompile("\"(?:[^\"]|\"\")*\"|`[^`]*`|[^.]+")

// fold returns what an engine stores for a name that is not quoted.
func fold(engine model.Engine, name string) string {
	switch {
	case engine == model.Snowflake:
		return strings.ToUpper(name)
	case slices.Contains([]model.Engine{model.Postgres, model.Redshift}, engine):
		return strings.ToLower(name)
	}
	return name
}
