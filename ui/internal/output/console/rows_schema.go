package console

import (
	"encoding/json"
	"maps"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
)

// rowsDocuments maps each name that `schema` takes to the type that prints that document.
var rowsDocuments = Members[reflect.Type]{
	{"run", reflect.TypeFor[RowsJSON]()},
	{"validate", reflect.TypeFor[ValidationJSON]()},
	{"crosswalk", reflect.TypeFor[[]ValueMapJSON]()},
	{"suggest", reflect.TypeFor[[]SuggestionJSON]()},
	{"error", reflect.TypeFor[ErrorJSON]()},
}

// RowsSchemaNames lists the documents that have a schema.
func RowsSchemaNames() []string {
	var names []string
	for _, document := range rowsDocuments {
		names = append(names, document.Key)
	}
	return names
}

// RowsSchema returns the JSON Schema of a document, made from the type that prints it, or nil.
func RowsSchema(name string) *jsonschema.Schema {
	for _, document := range rowsDocuments {
		if document.Key == name {
			schema := SchemaOf(document.Value)
			schema.Schema = "https://json-schema.org/draft/2020-12/schema"
			schema.ID = "https://veridelta.github.io/veridelta/schema/" + name + ".schema.json"
			return schema
		}
	}
	return nil
}

// SchemaOf describes a type that may hold the documents of the row commands.
func SchemaOf(t reflect.Type) *jsonschema.Schema { return SchemaWith(t, nil) }

// SchemaWith is SchemaOf, given the schemas of more types that marshal themselves.
func SchemaWith(t reflect.Type, given map[reflect.Type]*jsonschema.Schema) *jsonschema.Schema {
	objectOf := func(valueType string) *jsonschema.Schema {
		return &jsonschema.Schema{Type: "object", AdditionalProperties: &jsonschema.Schema{Type: valueType}}
	}
	known := map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[Members[int]]():    objectOf("integer"),
		reflect.TypeFor[Members[int64]]():  objectOf("integer"),
		reflect.TypeFor[Members[string]](): objectOf("string"),
		reflect.TypeFor[Members[any]]():    {Type: "object"},
		reflect.TypeFor[json.RawMessage](): {Type: "object"},
	}
	maps.Copy(known, given)
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: known})
	if err != nil {
		panic(err) // the types are fixed, and a test describes each
	}
	neverNullLists(schema)
	return schema
}

// neverNullLists drops the null that a Go slice could be, and these documents never print.
func neverNullLists(schema *jsonschema.Schema) {
	if schema.Items != nil {
		schema.Type, schema.Types = "array", nil
		neverNullLists(schema.Items)
	}
	for key, property := range schema.Properties {
		if key != "detail" { // it is the engine's own value
			neverNullLists(property)
		}
	}
}
