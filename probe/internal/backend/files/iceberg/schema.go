package iceberg

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"driftline/model"
	"driftline/probe/internal/backend/files/lake"
)

var scalarTypes = map[string]model.Type{
	"boolean": {Kind: model.Boolean}, "int": {Kind: model.Int32}, "long": {Kind: model.Int64},
	"float":  {Kind: model.Float32},
	"double": {Kind: model.Float64}, "string": {Kind: model.String}, "binary": {Kind: model.Binary},
	"uuid": {Kind: model.UUID},
	"date": {Kind: model.Date}, "time": {Kind: model.Time, Scale: 6, HasScale: true}, "unknown": {Kind: model.Null},
	"timestamp": lake.Timestamp(6, ""), "timestamptz": lake.Timestamp(6, "UTC"),
	"timestamp_ns": lake.Timestamp(9, ""), "timestamptz_ns": lake.Timestamp(9, "UTC"),
}

// A schema is also any nested type.
type schema struct {
	ID                  int `json:"schema-id"`
	Type                string
	Element, Key, Value json.RawMessage
	Fields              []struct {
		ID             int
		Name           string
		Required       bool
		Type           json.RawMessage
		InitialDefault any `json:"initial-default"`
	}
}

// storedNames holds, by field ID, the names that it has in files without IDs.
type storedNames map[int][]string

type nameMapping []struct {
	ID     *int `json:"field-id"`
	Names  []string
	Fields nameMapping
}

func (names storedNames) add(mapping nameMapping) {
	for _, field := range mapping {
		names.add(field.Fields)
		if field.ID != nil {
			names[*field.ID] = field.Names
		}
	}
}

func (t *table) fieldsOf(schemaID int) ([]lake.Field, error) {
	chosen := t.Schema
	if at := slices.IndexFunc(t.Schemas, func(s schema) bool { return s.ID == schemaID }); at >= 0 {
		chosen = &t.Schemas[at]
	} else if chosen == nil || len(t.Schemas) > 0 {
		return nil, fmt.Errorf("the metadata has no schema %d", schemaID)
	}
	var mapping nameMapping
	if encoded := t.Properties["schema.name-mapping.default"]; encoded != "" {
		if err := json.Unmarshal([]byte(encoded), &mapping); err != nil {
			return nil, fmt.Errorf("the name mapping is damaged: %w", err)
		}
	}
	names := storedNames{}
	names.add(mapping)
	return names.fieldsOf(*chosen)
}

func (names storedNames) fieldsOf(s schema) ([]lake.Field, error) {
	fields := make([]lake.Field, len(s.Fields))
	for i, f := range s.Fields {
		field, err := names.fieldOf(f.Type)
		if err != nil {
			return nil, fmt.Errorf("the type of %q: %w", f.Name, err)
		}
		field.Name, field.ID, field.StoredNames = f.Name, f.ID, names[f.ID]
		field.Type.NotNull, field.HasDefault = f.Required, f.InitialDefault != nil
		fields[i] = field
	}
	return fields, nil
}

func (names storedNames) fieldOf(encoded json.RawMessage) (field lake.Field, _ error) {
	if json.Unmarshal(encoded, &field.Native) == nil {
		field.Type = model.Type{Kind: model.Binary}
		if _, err := fmt.Sscanf(field.Native, "fixed[%d]", &field.Type.Length); err != nil {
			field.Type = lake.ScalarType(field.Native, scalarTypes)
		}
		return field, nil
	}
	var nested schema
	if err := json.Unmarshal(encoded, &nested); err != nil {
		return field, err
	}
	switch nested.Type {
	case "list":
		item, err := names.fieldOf(nested.Element)
		field.Nest(model.Array, item)
		return field, err
	case "map":
		key, keyErr := names.fieldOf(nested.Key)
		value, err := names.fieldOf(nested.Value)
		field.Nest(model.Map, key, value)
		return field, errors.Join(keyErr, err)
	}
	parts, err := names.fieldsOf(nested)
	field.Nest(model.Struct, parts...)
	return field, err
}
