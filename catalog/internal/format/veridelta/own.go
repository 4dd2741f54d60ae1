package veridelta

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"driftline/catalog/internal/format/sourceblock"
	"driftline/catalog/internal/syntax/form"
	"driftline/model"
	"driftline/model/compare"
)

// ownVersion is that of driftline's own comparison file. Veridelta's have none.
const ownVersion = 1

// HasOwnName reports whether a file is called driftline.yaml or NAME.driftline.yaml.
func HasOwnName(path string) bool {
	name := "." + strings.ToLower(filepath.Base(path))
	return strings.HasSuffix(name, ".driftline.yaml") || strings.HasSuffix(name, ".driftline.yml")
}

// ownDefaults are those of diff, and strict.
func ownDefaults() compare.Settings {
	settings := compare.DiffSettings()
	settings.Strict = true
	return settings
}

func versionField() form.Field {
	version := form.Integer(1)
	version.Schema.Maximum = new(float64(ownVersion))
	return form.On("version", version, func(int64) {}, "Marks driftline's own format, which has the defaults "+
		"of diff, is strict, and starts its paths from its own folder.")
}

// migrationFields are the keys that only the file of a whole migration has.
func migrationFields(m *compare.Migration) form.Fields {
	tables := form.Convert(form.Entries(form.OrNull(table())), func(entries []form.Entry[compare.TableSettings]) (
		list []compare.TableSettings,
	) {
		for _, entry := range entries {
			entry.Value.Name = entry.Key
			list = append(list, entry.Value)
		}
		return list
	})
	return form.Fields{
		form.Bind("include_tables", form.List(form.Text()), &m.Include, "Compare only these tables. "+
			"A * stands for any text."),
		form.Bind("exclude_tables", form.List(form.Text()), &m.Exclude, "Leave these tables out."),
		form.Bind("views", form.Bool(), &m.Views, "Compare the views that both sides have, as strict does."),
		form.Bind("tables", tables, &m.Tables, "What is particular to some tables, by the source's names. "+
			"The others are compared too."),
	}
}

func table() form.Type[compare.TableSettings] {
	return form.Type[compare.TableSettings]{
		Schema: *tableFields(&tableBlock{}).Schema(),
		Read: func(c form.Cursor) compare.TableSettings {
			var t tableBlock
			if c.Passes(func() { tableFields(&t).Read(c) }) {
				t.check(c)
			}
			if t.where != "" {
				t.SourceWhere, t.TargetWhere = t.where, t.where
			}
			return t.TableSettings
		},
	}
}

// A tableBlock is a table's settings as they are written, with one filter for both sides.
type tableBlock struct {
	compare.TableSettings
	where string
}

func tableFields(t *tableBlock) form.Fields {
	keys := form.List(form.Text())
	keys.Schema.MinItems, keys.Schema.UniqueItems = new(1), true
	filter := form.OrNull(form.Matching(`[^ ]`, "some text, and is empty"))
	return form.Fields{
		form.Bind("target", form.OrNull(form.Text()), &t.Target, "The target's name for the table."),
		form.Bind("primary_keys", keys, &t.PrimaryKeys, "The columns that pair rows, in place of the declared key."),
		form.Bind("no_key", form.Bool(), &t.NoKey, "Compare whole rows, even if a key is declared."),
		form.Bind("where", filter, &t.where, "One boolean SQL expression, which filters both sides."),
		form.Bind("source_where", filter, &t.SourceWhere, "One that filters the source."),
		form.Bind("target_where", filter, &t.TargetWhere, "One that filters the target."),
		form.Bind("only_columns", form.List(form.Text()), &t.OnlyColumns, "Compare only these columns, "+
			"besides the key."),
		form.Bind("threshold", form.Optional(form.Number(form.Range{Max: 1})), &t.Threshold,
			"The most differing rows, as a share of the source's, that still pass."),
		form.Bind("rules", form.AtMost(mostRules, form.List(rule())), &t.Rules,
			"Rules that go before those of every table."),
	}
}

func (t tableBlock) check(c form.Cursor) {
	switch {
	case t.where != "" && t.SourceWhere+t.TargetWhere != "":
		c.Key("where").Fail("filters both sides, so it goes with neither source_where nor target_where")
	case t.NoKey && t.PrimaryKeys != nil:
		c.Key("no_key").Fail("does not go with primary_keys")
	case t.PrimaryKeys != nil && len(t.PrimaryKeys) == 0:
		c.Key("primary_keys").Fail("name at least one column, or write no_key: true")
	}
}

// readOwn reads driftline's own format, of one pair or of a whole migration.
func (f *File) readOwn(c form.Cursor, env sourceblock.Env) {
	migration := compare.Migration{Config: compare.Config{Settings: ownDefaults()}}
	source, target := c.Key("source"), c.Key("target")
	isMigration := sourceblock.NamesAllTables(source) || sourceblock.NamesAllTables(target)
	if isMigration {
		migration.Source, migration.SourceSchema = readTables(source, env)
		migration.Target, migration.TargetSchema = readTables(target, env)
	} else {
		migration.Source, migration.Target = readSide(c, "source", env), readSide(c, "target", env)
	}
	f.faultsInSides = len(c.Faults())

	fields := ownFields(&migration)
	if anyKeys := c.Key("any_keys"); anyKeys.IsSet() && !form.Bool().Read(form.Start(anyKeys.Value)) {
		fields = fields.Requiring("primary_keys")
		migration.InferKeys = false
	}
	fields.Read(c)
	f.Config = migration.Config
	if isMigration {
		f.Migration = &migration
		return
	}
	for _, key := range migrationKeys() {
		if c.Key(key).IsSet() {
			c.Key(key).Fail("is for a whole migration, whose source and target have table: '*' or 'schema.*'")
		}
	}
}

func ownFields(m *compare.Migration) form.Fields {
	return slices.Concat(form.Fields{versionField()}, rootFields(&m.Settings), migrationFields(m))
}

func migrationKeys() []string { return migrationFields(&compare.Migration{}).Schema().PropertyOrder }

func readTables(c form.Cursor, env sourceblock.Env) (source model.Source, schema string) {
	if sourceblock.NamesAllTables(c) {
		return sourceblock.ReadTables(c, env)
	}
	if c.IsSet() {
		c.Key("table").Fail("must be '*' or 'schema.*', since the other side names every table")
	}
	return source, ""
}

// Schema describes a configuration of either format for editors. It comes from the same
// declarations as the loader, but takes numbers and booleans only as such.
func Schema() *jsonschema.Schema {
	schema := ownFields(&compare.Migration{Config: compare.Config{Settings: compare.DefaultSettings()}}).Schema()
	schema.Schema = "https://json-schema.org/draft/2020-12/schema"
	schema.ID = "https://veridelta.github.io/veridelta/schema/veridelta.schema.json"
	schema.Title = "Row comparison"
	schema.Defs = map[string]*jsonschema.Schema{"source": sourceblock.Schema(), "tables": sourceblock.TablesSchema()}
	sidesAre := func(definition string) *jsonschema.Schema {
		return &jsonschema.Schema{Properties: map[string]*jsonschema.Schema{
			"source": {Ref: "#/$defs/" + definition}, "target": {Ref: "#/$defs/" + definition},
		}}
	}
	pair, migration := sidesAre("source"), sidesAre("tables")
	for _, key := range migrationKeys() {
		pair.Properties[key] = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	}
	migration.Required = []string{"version"}
	schema.AnyOf = []*jsonschema.Schema{pair, migration}

	anyKeysIs := func(value bool) map[string]*jsonschema.Schema {
		return map[string]*jsonschema.Schema{"any_keys": {Const: new(any(value))}}
	}
	schema.If = &jsonschema.Schema{
		Properties: anyKeysIs(true),
		AnyOf:      []*jsonschema.Schema{{Required: []string{"any_keys"}}, {Required: []string{"version"}}},
	}
	schema.Else = &jsonschema.Schema{Required: []string{"primary_keys"}}
	return schema
}
