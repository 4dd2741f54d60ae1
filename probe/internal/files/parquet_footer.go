package files

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"driftline/model"
	"driftline/probe/internal/arrowrows"
	"driftline/probe/internal/files/store"
)

// A footer is what a Parquet file says of itself.
type footer struct {
	schema model.Schema
	fields []pqarrow.SchemaField // parallel to schema
	leaves *schema.Schema
	rows   int64
}

// LoadedSchema reads a Parquet file's columns, taking the word of the loader
// that wrote it for which text columns hold JSON or UUIDs.
func LoadedSchema(ctx context.Context, from store.Store, path string) (model.Schema, error) {
	footer, err := readFooter(ctx, input{Entry: store.Entry{Path: path}, store: from})
	for i, field := range footer.fields {
		word, _ := field.Field.Metadata.GetValue("sqlload.type")
		if kind, t := model.Kind(word), &footer.schema[i].Type; kind == model.JSON || kind == model.UUID {
			*t = model.Type{Kind: kind, NotNull: t.NotNull}
		}
	}
	return footer.schema, err
}

func readFooter(ctx context.Context, in input) (footer, error) {
	opened, err := in.open(ctx)
	if err != nil {
		return footer{}, err
	}
	defer opened.Close()
	f, err := parseFooter(opened)
	if err != nil {
		return footer{}, fmt.Errorf("%s is not a whole Parquet file: %w", in.name(), err)
	}
	return f, nil
}

func parseFooter(opened store.File) (f footer, err error) {
	defer arrowrows.Recover(&err)
	reader, err := file.NewParquetReader(store.Reader(opened))
	if err != nil {
		return footer{}, err
	}
	meta := reader.MetaData()
	manifest, err := pqarrow.NewSchemaManifest(meta.Schema, meta.KeyValueMetadata(), &pqarrow.ArrowReadProperties{})
	if err != nil {
		return footer{}, err
	}
	f = footer{fields: manifest.Fields, leaves: meta.Schema}
	for i := range meta.NumRowGroups() { // some writers leave the file's own count at zero
		f.rows += meta.RowGroups[i].NumRows
	}
	for _, field := range f.fields {
		column := arrowrows.Column(*field.Field)
		f.annotate(&column.Type, field)
		f.schema = append(f.schema, column)
	}
	f.schema = f.schema.WithDistinctNames()
	return f, nil
}

// annotate adds what Parquet's annotations say and Arrow's types leave out.
func (f footer) annotate(t *model.Type, field pqarrow.SchemaField) {
	if len(field.Children) == 0 && field.Field.Type.ID() != arrow.STRUCT {
		leaf := f.leaves.Column(field.ColIndex)
		switch leaf.LogicalType().(type) {
		case schema.JSONLogicalType:
			t.Kind = model.JSON
		case schema.EnumLogicalType:
			t.Kind = model.String
		case schema.UUIDLogicalType:
			t.Kind, t.Length = model.UUID, 0
		}
		if leaf.PhysicalType() == parquet.Types.Int96 {
			t.Zone = "" // INT96 has none
		}
	}
	for i, part := range partsOf(t) {
		f.annotate(part, childrenOf(*t, field)[i])
	}
}

// partsOf lists the types inside t.
func partsOf(t *model.Type) (parts []*model.Type) {
	for _, part := range []*model.Type{t.Key, t.Elem} {
		if part != nil {
			parts = append(parts, part)
		}
	}
	for i := range t.Fields {
		parts = append(parts, &t.Fields[i].Type)
	}
	return parts
}

// childrenOf lists the fields that hold [partsOf] t.
func childrenOf(t model.Type, field pqarrow.SchemaField) []pqarrow.SchemaField {
	if t.Kind == model.Map {
		return field.Children[0].Children
	}
	return field.Children
}
