package sourceblock

import (
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"driftline/catalog/internal/syntax/form"
	"driftline/catalog/internal/syntax/yaml11"
	"driftline/model"
)

// NamesAllTables reports whether the block at c has table: '*' or 'schema.*'.
func NamesAllTables(c form.Cursor) bool {
	table, _ := c.Key("table").Data.(string)
	return table == "*" || strings.HasSuffix(table, ".*")
}

// ReadTables is [Read] for a block that names all tables. The source that it returns has none.
func ReadTables(c form.Cursor, env Env) (source model.Source, schema string) {
	pairs, _ := c.Data.(yaml11.Map)
	pairs = slices.Clone(pairs)
	for i, pair := range pairs {
		if table, isText := pair.Value.Data.(string); isText && pair.Key.Data == "table" {
			pairs[i].Value.Data = strings.TrimSuffix(table, "*") + "any"
		}
	}
	c.Data = pairs
	source = Read(c, env)
	database, schema, _ := source.Table.Parts()
	if database != "" {
		c.Key("table").Fail("must be '*' or 'schema.*', with the database in the connection")
	}
	source.Table = nil
	return source, schema
}

// TablesSchema describes a block that names all tables.
func TablesSchema() *jsonschema.Schema {
	schema := Schema()
	schema.OneOf = slices.DeleteFunc(schema.OneOf, func(branch *jsonschema.Schema) bool {
		return branch.Properties["table"] == nil
	})
	for _, branch := range schema.OneOf {
		branch.Properties["table"] = &jsonschema.Schema{
			Type: "string", Pattern: `^(.+\.)?\*$`,
			Description: "'*' for every table, or 'schema.*' for those of one schema.",
		}
		if !slices.Contains(branch.Required, "table") {
			branch.Required = append(branch.Required, "table")
		}
	}
	return schema
}

// WithAllTables returns a copy of b that names every table, or those of a schema.
func (b Block) WithAllTables(schema string) Block {
	if schema == "" {
		return b.with("table", "*")
	}
	return b.with("table", b.WithTable(model.TableName{schema}).text("table")+".*")
}
