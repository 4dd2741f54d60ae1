package files

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"driftline/model"
	"driftline/probe/internal/backend/arrowrows"
	"driftline/probe/internal/backend/files/store"
	"driftline/probe/internal/embedded"
)

// A footer is what a Parquet file says of itself.
type footer struct {
	schema model.Schema
	fields []pqarrow.SchemaField // parallel to schema
	leaves *schema.Schema
	rows   int64
	meta   *metadata.FileMetaData
	// dataEnd is where the last column's pages end.
	dataEnd int64

	int96         map[int]*model.Type // the types in schema of the leaves that are INT96
	int96InMicros bool
	needsArrow    bool // DuckDB would round some column, or refuse it
	isPacked      bool // the whole file is compressed
	calendar      sparkCalendar
}

// layoutKey is equal for files that one scan can read.
func (f footer) layoutKey() string {
	return fmt.Sprintf("%t %t %v %q %s %s",
		f.needsArrow, f.int96InMicros, f.calendar, f.schema.Names(), f.schema, f.leaves)
}

func readFooter(ctx context.Context, in input) (f footer, _ error) {
	err := in.withParquet(ctx, func(reader *file.Reader, opened store.File) error {
		_, f.isPacked = opened.(store.Temp)
		return f.parse(reader.MetaData())
	}, asThreeLevelLists)
	return f, in.wrap(err)
}

func (f *footer) parse(meta *metadata.FileMetaData) error {
	manifest, err := pqarrow.NewSchemaManifest(meta.Schema, meta.KeyValueMetadata(), &pqarrow.ArrowReadProperties{})
	if err != nil {
		return err
	}
	f.meta = meta
	f.fields, f.leaves, f.int96 = manifest.Fields, meta.Schema, map[int]*model.Type{}
	f.calendar = calendarOf(meta.KeyValueMetadata())
	for _, group := range meta.RowGroups { // some writers leave the file's own count at zero
		f.rows += group.NumRows
		for _, chunk := range group.Columns {
			start := chunk.MetaData.DataPageOffset
			if dictionary := chunk.MetaData.GetDictionaryPageOffset(); dictionary > 0 {
				start = dictionary
			}
			f.dataEnd = max(f.dataEnd, start+chunk.MetaData.TotalCompressedSize)
			for _, encoding := range chunk.MetaData.Encodings {
				f.needsArrow = f.needsArrow || parquet.Encoding(encoding) == parquet.Encodings.ByteStreamSplit &&
					parquet.Type(chunk.MetaData.Type) == parquet.Types.FixedLenByteArray
			}
		}
	}
	for _, field := range f.fields {
		f.schema = append(f.schema, arrowrows.Column(*field.Field))
	}
	f.schema = f.schema.WithDistinctNames()
	for i, field := range f.fields {
		f.annotate(&f.schema[i].Type, field)
	}
	const deepestLists = 10 // DuckDB's time to read lists doubles with each level
	for i := range meta.Schema.NumColumns() {
		f.needsArrow = f.needsArrow || meta.Schema.Column(i).MaxRepetitionLevel() > deepestLists
	}
	f.needsArrow = f.needsArrow || len(f.schema) == 0 || hasOddGroup(meta.Schema.Root()) ||
		meta.KeyValueMetadata().FindValue("geo") != nil
	return nil
}

// hasOddGroup finds a variant, a map with no values, or a struct with no fields.
func hasOddGroup(group *schema.GroupNode) bool {
	for i := range group.NumFields() {
		child, ok := group.Field(i).(*schema.GroupNode)
		if !ok {
			continue
		}
		_, isVariant := child.LogicalType().(schema.VariantLogicalType)
		isEntry := group.ConvertedType() == schema.ConvertedTypes.Map
		if isVariant || child.NumFields() == 0 || isEntry && child.NumFields() != 2 || hasOddGroup(child) {
			return true
		}
	}
	return false
}

// annotate adds what Parquet's annotations say and Arrow's types leave out.
func (f *footer) annotate(t *model.Type, field pqarrow.SchemaField) {
	if len(field.Children) == 0 && field.Field.Type.ID() != arrow.STRUCT {
		leaf := f.leaves.Column(field.ColIndex)
		switch leaf.LogicalType().(type) {
		case schema.JSONLogicalType:
			t.Kind = model.JSON
		case schema.EnumLogicalType:
			t.Kind = model.String
		case schema.UUIDLogicalType:
			t.Kind, t.Length = model.UUID, 0
		case schema.DecimalLogicalType:
			f.needsArrow = f.needsArrow || !embedded.FitsDecimal(*t)
		case schema.IntervalLogicalType, schema.BSONLogicalType, schema.GeometryLogicalType,
			schema.GeographyLogicalType:
			f.needsArrow = true
		}
		if leaf.PhysicalType() == parquet.Types.Int96 {
			t.Zone, t.Scale, f.int96[field.ColIndex] = "", 9, t // INT96 has no zone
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
