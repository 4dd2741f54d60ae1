package xorqread

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"driftline/model"
)

// Parquet reads the schema in a Parquet file's footer. It walks the footer's
// own tree, because Arrow's Go reader takes older list layouts differently.
func Parquet(footer *metadata.FileMetaData) (model.Schema, error) {
	hints, err := writtenTypes(footer.KeyValueMetadata().FindValue("ARROW:schema"))
	if err != nil {
		return nil, fmt.Errorf("the Arrow schema in the footer: %w", err)
	}
	columns, err := fieldsOf(footer.Schema.Root(), hints)
	if err != nil {
		return nil, err
	}
	for i, column := range columns {
		if _, dictionary := child(hints, i).(*arrow.DictionaryType); column.Type.Kind == model.Binary && !dictionary {
			columns[i].Type.Kind = model.BinaryView
		}
	}
	return Merge(nil, columns) // xorq sees a repeated name once
}

// writtenTypes decodes the Arrow schema that some writers keep in the footer.
// DataFusion takes it as hints for what Parquet cannot say: zones and durations.
func writtenTypes(encoded *string) (arrow.DataType, error) {
	if encoded == nil {
		return nil, nil
	}
	message, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(*encoded, "="))
	if err != nil {
		return nil, err
	}
	reader, err := ipc.NewReader(bytes.NewReader(message))
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	return arrow.StructOf(reader.Schema().Fields()...), nil
}

// child is the hint for a nested type's part, or nil.
func child(hint arrow.DataType, i int) arrow.DataType {
	if nested, ok := hint.(*arrow.StructType); ok && i < nested.NumFields() {
		return nested.Field(i).Type
	}
	if list, ok := hint.(arrow.ListLikeType); ok {
		return list.Elem()
	}
	return nil
}

func fieldsOf(group *schema.GroupNode, hint arrow.DataType) (model.Schema, error) {
	fields := make(model.Schema, group.NumFields())
	for i := range fields {
		node := group.Field(i)
		t, err := fieldType(node, child(hint, i))
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", node.Name(), err)
		}
		fields[i] = model.Column{Name: node.Name(), Type: t}
	}
	return fields, nil
}

func fieldType(node schema.Node, hint arrow.DataType) (model.Type, error) {
	if node.RepetitionType() != parquet.Repetitions.Repeated {
		return valueType(node, hint)
	}
	elem, err := valueType(node, child(hint, 0))
	return model.Type{Kind: model.Array, NotNull: true, Elem: &elem}, err
}

// valueType is the type of one occurrence of node.
func valueType(node schema.Node, hint arrow.DataType) (t model.Type, err error) {
	group, isGroup := node.(*schema.GroupNode)
	switch converted := node.ConvertedType(); {
	case !isGroup:
		t, err = leafType(node.(*schema.PrimitiveNode), hint)
	case group.NumFields() == 1 &&
		(converted == schema.ConvertedTypes.Map || converted == schema.ConvertedTypes.MapKeyValue):
		t, err = mapType(group.Field(0), child(hint, 0))
	case group.NumFields() == 1 && converted == schema.ConvertedTypes.List:
		t, err = listType(group, child(hint, 0))
	default:
		t.Kind = model.Struct
		t.Fields, err = fieldsOf(group, hint)
	}
	t.NotNull = node.RepetitionType() != parquet.Repetitions.Optional
	return t, err
}

// listType follows Parquet's rules for the two-level and three-level layouts.
func listType(list *schema.GroupNode, hint arrow.DataType) (model.Type, error) {
	repeated := list.Field(0)
	wrapper, ok := repeated.(*schema.GroupNode)
	if ok && wrapper.NumFields() == 1 && wrapper.Name() != "array" && wrapper.Name() != list.Name()+"_tuple" {
		elem, err := fieldType(wrapper.Field(0), hint)
		return model.Type{Kind: model.Array, Elem: &elem}, err
	}
	elem, err := valueType(repeated, hint)
	return model.Type{Kind: model.Array, Elem: &elem}, err
}

func mapType(entries schema.Node, hint arrow.DataType) (model.Type, error) {
	group, ok := entries.(*schema.GroupNode)
	if !ok || group.NumFields() == 0 {
		return model.Type{}, fmt.Errorf("the map's %s holds no key", entries.Name())
	}
	entry, err := fieldsOf(group, hint)
	if err != nil {
		return model.Type{}, err
	}
	if len(entry) == 1 { // keys alone are a list
		return model.Type{Kind: model.Array, Elem: &entry[0].Type}, nil
	}
	entry[0].Type.NotNull = true
	return model.Type{Kind: model.Map, Key: &entry[0].Type, Elem: &entry[1].Type}, nil
}
