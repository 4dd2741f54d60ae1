package saved

import (
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"driftline/model"
	"driftline/ui/internal/output/console"
)

// Schema returns the JSON Schema of `check --json`, made from the type that prints it.
func Schema() *jsonschema.Schema {
	given := givenSchemas()
	given[reflect.TypeFor[console.Members[entryItem]]()] = &jsonschema.Schema{
		Type:                 "object",
		AdditionalProperties: console.SchemaWith(reflect.TypeFor[entryItem](), given),
	}
	schema := console.SchemaWith(reflect.TypeFor[document](), given)
	schema.Schema = "https://json-schema.org/draft/2020-12/schema"
	schema.Title = "driftline check --json"
	schema.Properties["rows"].Items.Required = []string{"path", "detail"} // one that failed has no counts
	allowNewKeys(schema)
	return schema
}

// MigrationSchema returns the JSON Schema of `diff --json` on every table.
func MigrationSchema() *jsonschema.Schema {
	schema := console.SchemaWith(reflect.TypeFor[migrationDocument](), givenSchemas())
	schema.Schema = "https://json-schema.org/draft/2020-12/schema"
	schema.ID = "https://veridelta.github.io/veridelta/schema/migration.schema.json"
	allowNewKeys(schema)
	return schema
}

func givenSchemas() map[reflect.Type]*jsonschema.Schema {
	return map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[model.Type](): {Type: "string"}}
}

// SourcesSchema returns the JSON Schema of `check-sources --json`, which is a part of that of `check`.
func SourcesSchema() *jsonschema.Schema {
	schema := Schema().Properties["sources"].Items
	delete(schema.Properties, "path")
	delete(schema.Properties, "error")
	schema.Required = slices.DeleteFunc(schema.Required, func(key string) bool { return key == "path" })
	schema.PropertyOrder = nil
	return schema
}

// allowNewKeys keeps a schema true for later releases, which may add keys within a version.
func allowNewKeys(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if len(schema.Properties) > 0 {
		schema.AdditionalProperties = nil
	}
	allowNewKeys(schema.Items)
	allowNewKeys(schema.AdditionalProperties)
	for _, property := range schema.Properties {
		allowNewKeys(property)
	}
}
