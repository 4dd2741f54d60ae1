package delta

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"driftline/model"
	"driftline/probe/internal/backend/files/lake"
)

// readerFeatures lists those that are honoured. A variant column is refused when its rows are wanted.
var readerFeatures = []string{
	"columnMapping", "deletionVectors", "timestampNtz", "v2Checkpoint", "vacuumProtocolCheck",
	"typeWidening", "typeWidening-preview", "variantType", "variantType-preview", "variantShredding",
	"variantShredding-preview",
}

var scalarTypes = map[string]model.Type{
	"boolean": {Kind: model.Boolean}, "byte": {Kind: model.Int8}, "short": {Kind: model.Int16},
	"integer": {Kind: model.Int32},
	"long":    {Kind: model.Int64}, "float": {Kind: model.Float32}, "double": {Kind: model.Float64},
	"string": {Kind: model.String},
	"binary": {Kind: model.Binary}, "date": {Kind: model.Date}, "void": {Kind: model.Null},
	"timestamp": lake.Timestamp(6, "UTC"), "timestamp_ntz": lake.Timestamp(6, ""),
}

func (r *replay) checkProtocol() error {
	switch {
	case r.metadata == nil || r.protocol == nil:
		return errors.New("the log gives no schema or no protocol")
	case r.protocol.MinReaderVersion > 3:
		return fmt.Errorf("driftline cannot read Delta reader version %d", r.protocol.MinReaderVersion)
	case r.metadata.Format.Provider != "parquet":
		return fmt.Errorf("driftline cannot read a Delta table of %q files", r.metadata.Format.Provider)
	}
	for _, feature := range r.protocol.ReaderFeatures {
		if !slices.Contains(readerFeatures, feature) {
			return fmt.Errorf("driftline cannot read a table with the Delta feature %s", feature)
		}
	}
	return nil
}

func (r *replay) snapshot(ctx context.Context) (lake.Snapshot, error) {
	if err := r.checkProtocol(); err != nil {
		return lake.Snapshot{}, err
	}
	mode := mapping(cmp.Or(r.metadata.Configuration.text("delta.columnMapping.mode"), "none"))
	if mode != "none" && mode != "name" && mode != "id" {
		return lake.Snapshot{}, fmt.Errorf("driftline cannot read the column mapping mode %q", mode)
	}
	var root nestedType
	err := json.Unmarshal([]byte(r.metadata.SchemaString), &root)
	fields, fieldsErr := mode.fieldsOf(root)
	if err = errors.Join(err, fieldsErr); err != nil {
		return lake.Snapshot{}, fmt.Errorf("the log's schema is damaged: %w", err)
	}
	s, partitionKeys := lake.Snapshot{Fields: fields}, map[string]string{}
	for i := range s.Fields {
		if field := &s.Fields[i]; slices.Contains(r.metadata.PartitionColumns, field.Name) {
			partitionKeys[field.Name], field.StoredNames, field.ID = field.StoredNames[0], nil, -1
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(r.live), func(a, b fileKey) int {
		return cmp.Compare(a.path, b.path)
	}) {
		add := r.live[key]
		file := lake.File{Path: lake.Resolve(r.folder, key.path), Constants: map[string]*string{}}
		if len(s.Files) > 0 && s.Files[len(s.Files)-1].Path == file.Path {
			return lake.Snapshot{}, fmt.Errorf("the log is damaged: it keeps %s twice", model.PublicPath(key.path))
		}
		for column, stored := range partitionKeys {
			if add.PartitionValues.text(stored) != "" { // to Delta, empty text is NULL
				file.Constants[column] = add.PartitionValues[stored]
			}
		}
		if v := add.DeletionVector; v != nil {
			file.Deleted = lake.Vector(v.Cardinality, func() ([]byte, error) {
				return v.read(ctx, r.storage, r.folder)
			})
		}
		s.Files = append(s.Files, file)
	}
	return s, nil
}

// A mapping is how columns are found in data files: "none", "name" or "id".
type mapping string

type nestedType struct {
	Type                            string
	ElementType, KeyType, ValueType json.RawMessage
	Fields                          []struct {
		Name     string
		Type     json.RawMessage
		Nullable bool
		Metadata struct {
			ID           int    `json:"delta.columnMapping.id"`
			PhysicalName string `json:"delta.columnMapping.physicalName"`
		}
	}
}

// fieldOf reads a type.
func (mode mapping) fieldOf(encoded json.RawMessage) (field lake.Field, _ error) {
	field.ID = -1
	if json.Unmarshal(encoded, &field.Native) == nil {
		field.Type = lake.ScalarType(field.Native, scalarTypes)
		return field, nil
	}
	var t nestedType
	if err := json.Unmarshal(encoded, &t); err != nil {
		return field, err
	}
	switch t.Type {
	case "array":
		item, err := mode.fieldOf(t.ElementType)
		field.Nest(model.Array, item)
		return field, err
	case "map":
		key, keyErr := mode.fieldOf(t.KeyType)
		value, err := mode.fieldOf(t.ValueType)
		field.Nest(model.Map, key, value)
		return field, errors.Join(keyErr, err)
	case "struct":
		parts, err := mode.fieldsOf(t)
		field.Nest(model.Struct, parts...)
		return field, err
	}
	field.Type = model.Type{Kind: model.Unknown, Name: t.Type}
	return field, nil
}

func (mode mapping) fieldsOf(t nestedType) ([]lake.Field, error) {
	fields := make([]lake.Field, len(t.Fields))
	for i, f := range t.Fields {
		field, err := mode.fieldOf(f.Type)
		if err != nil {
			return nil, err
		}
		field.Name, field.StoredNames, field.Type.NotNull = f.Name, []string{f.Name}, !f.Nullable
		if mode != "none" {
			if field.StoredNames[0] = f.Metadata.PhysicalName; field.StoredNames[0] == "" {
				return nil, fmt.Errorf("the field %q has no physical name", f.Name)
			}
		}
		if mode == "id" {
			field.ID = f.Metadata.ID
		}
		fields[i] = field
	}
	return fields, nil
}
