// Package sourceblock is the one way to name a source: Veridelta's source
// block in YAML, and the locator that stands for one on the command line.
package sourceblock

import (
	"path/filepath"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"driftline/catalog/internal/hidden"
	"driftline/catalog/internal/syntax/form"
	"driftline/model"
)

// A kind is one value of a block's "type".
type kind struct {
	name   string
	doc    string
	engine model.Engine
	fields func(*builder) form.Fields
	// finish checks the fields against each other, once each is valid by itself.
	finish func(*builder, form.Cursor)
}

func kinds() []kind {
	return []kind{
		{"file", "A file, folder, glob or URL.", model.Files, fileFields, finishFile},
		{"database", "A table or query in a database that a URI names.", "", databaseFields, finishDatabase},
		{"duckdb", "A table or query in a DuckDB file.", model.DuckDB, duckDBFields, finishDuckDB},
		{"delta", "A Delta Lake table.", model.Files, deltaFields, finishLake},
		{"iceberg", "An Iceberg table, by its place or in a catalog.", model.Files, icebergFields, finishIceberg},
		{"snowflake", "A table or query in Snowflake.", model.Snowflake, warehouseFields, finishSnowflake},
		{"databricks", "A table or query in Databricks.", model.Databricks, warehouseFields, finishDatabricks},
		{"bigquery", "A table or query in BigQuery.", model.BigQuery, bigQueryFields, finishBigQuery},
	}
}

// Read returns the source that the block at c names. It records faults on c,
// and none of them shows a value.
func Read(c form.Cursor, env Env) model.Source {
	c.Secret = true
	var uses []hidden.Use
	if !c.Passes(func() { c.Mapping() }) || !c.Passes(func() { c.Value = env.expandAll(c, &uses) }) {
		return model.Source{}
	}
	k, ok := kindOf(c)
	if !ok {
		return model.Source{}
	}
	b := newBuilder(k, env)
	if c.Passes(func() { k.allFields(b).Read(c) }) {
		k.finish(b, c)
	}
	if len(b.Options) == 0 {
		b.Options = nil
	}
	b.Connection.Hidden = hidden.In(b.Source, uses)
	return b.Source
}

func kindOf(c form.Cursor) (kind, bool) {
	all := kinds()
	if at := c.Key("type"); at.IsSet() {
		var names []string
		for _, k := range all {
			names = append(names, k.name)
		}
		i := slices.Index(names, form.Word(names...).Read(at))
		return all[max(i, 0)], i >= 0
	}
	// Without this, each field of a database would be reported as unknown to a file.
	if !c.Key("path").IsSet() && slices.ContainsFunc([]string{"uri", "table", "query", "table_uri"}, func(
		key string,
	) bool {
		return c.Key(key).IsSet()
	}) {
		c.Key("type").Fail("is required for anything but a file, as in type: database")
		return kind{}, false
	}
	return all[0], true
}

func (k kind) allFields(b *builder) form.Fields {
	typeField := form.On("type", form.Word(k.name), func(string) {}, k.doc)
	if k.name != "file" {
		typeField = typeField.Required()
	}
	where := form.Bind("where", form.OrNull(notEmpty()), &b.Where, "One boolean SQL expression, "+
		"run where the data lives. Only the rows that pass it are compared.")
	return slices.Concat(form.Fields{typeField}, k.fields(b), form.Fields{where})
}

// Schema describes a block, with one branch for each type.
func Schema() *jsonschema.Schema {
	schema := &jsonschema.Schema{}
	for _, k := range kinds() {
		branch := k.allFields(newBuilder(k, Env{})).Schema()
		branch.Title, branch.Description = k.name, k.doc
		branch.AnyOf = requiredSchemas(k.engine)
		schema.OneOf = append(schema.OneOf, branch)
	}
	return schema
}

// orReference lets the schema of a constrained text field pass a ${NAME}, which is expanded first.
func orReference[T any](t form.Type[T]) form.Type[T] {
	return form.Type[T]{
		Read:   t.Read,
		Schema: jsonschema.Schema{AnyOf: []*jsonschema.Schema{&t.Schema, {Type: "string", Pattern: `\$\{`}}},
	}
}

// A builder is a source being filled in from a block's fields.
type builder struct {
	model.Source
	env      Env
	location string // the path or URI, which finish takes apart
}

func newBuilder(k kind, env Env) *builder {
	connection := model.Connection{Engine: k.engine, Params: map[string]string{}}
	return &builder{Source: model.Source{Connection: connection, Options: map[string]any{}}, env: env}
}

// setParam leaves an empty setting out, so that the driver's default applies.
func (b *builder) setParam(name, value string) {
	if value != "" {
		b.Connection.Params[name] = value
	}
}

// param declares an optional text field that is a setting of the connection.
func (b *builder) param(key, name, doc string) form.Field {
	return form.On(key, form.OrNull(form.Text()), func(value string) { b.setParam(name, value) }, doc)
}

// option declares an optional field that is an option of the reader.
func option[T any](b *builder, key string, t form.Type[T], doc string) form.Field {
	return form.On(key, form.Optional(t), func(value *T) {
		if value != nil {
			b.Options[key] = *value
		}
	}, doc)
}

func (b *builder) localPath(path string) string {
	if b.env.Dir == "" || filepath.IsAbs(path) || path == "-" { // which is standard input
		return path
	}
	return filepath.Join(b.env.Dir, path)
}

func notEmpty() form.Type[string] { return form.Matching(`[^ ]`, "some text, and is empty") }
