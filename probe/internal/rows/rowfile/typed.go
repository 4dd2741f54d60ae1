package rowfile

import (
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"driftline/model"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
)

// typed writes Parquet or Arrow. The engine selects each value in the memory
// layout of its Arrow type, so a batch only needs new labels.
type typed struct {
	schema *arrow.Schema
	values []string
	out    interface {
		Write(arrow.RecordBatch) error
		Close() error
	}
}

func newTyped(out io.Writer, columns []Column, format model.Format) (t *typed, err error) {
	t = &typed{values: make([]string, len(columns))}
	fields := make([]arrow.Field, len(columns))
	for i, column := range columns {
		fields[i] = arrow.Field{Name: column.Name, Type: arrowType(column.Value.Type, format), Nullable: true}
		t.values[i] = rowsql.AsArrow(column.Value)
	}
	t.schema = arrow.NewSchema(fields, nil)
	if format == model.FormatArrow {
		t.out, err = ipc.NewFileWriter(out, ipc.WithSchema(t.schema))
	} else {
		properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy),
			parquet.WithDictionaryDefault(false))
		t.out, err = pqarrow.NewFileWriter(t.schema, out, properties,
			pqarrow.NewArrowWriterProperties(pqarrow.WithStoreSchema()))
	}
	return t, err
}

func (t *typed) selected() []string { return t.values }
func (t *typed) finish() error      { return t.out.Close() }

func (t *typed) write(batch arrow.RecordBatch) error {
	columns := make([]arrow.Array, batch.NumCols())
	for i := range columns {
		columns[i] = array.MakeFromData(relabel(batch.Column(i).Data(), t.schema.Field(i).Type))
	}
	return t.out.Write(array.NewRecordBatch(t.schema, columns, batch.NumRows()))
}

func relabel(data arrow.ArrayData, as arrow.DataType) arrow.ArrayData {
	children := make([]arrow.ArrayData, len(data.Children()))
	for i, child := range data.Children() {
		children[i] = relabel(child, as.(arrow.NestedType).Fields()[i].Type)
	}
	return array.NewData(as, data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
}

var sameLayout = map[model.Kind]arrow.DataType{
	model.Boolean: arrow.FixedWidthTypes.Boolean, model.Binary: arrow.BinaryTypes.Binary,
	model.Int8: arrow.PrimitiveTypes.Int8, model.Int16: arrow.PrimitiveTypes.Int16,
	model.Int32: arrow.PrimitiveTypes.Int32, model.Int64: arrow.PrimitiveTypes.Int64,
	model.Uint8: arrow.PrimitiveTypes.Uint8, model.Uint16: arrow.PrimitiveTypes.Uint16,
	model.Uint32: arrow.PrimitiveTypes.Uint32, model.Uint64: arrow.PrimitiveTypes.Uint64,
	model.Float32: arrow.PrimitiveTypes.Float32, model.Float64: arrow.PrimitiveTypes.Float64,
	model.Date: arrow.FixedWidthTypes.Date32, model.Time: arrow.FixedWidthTypes.Time64ns,
}

var durationUnits = map[string]arrow.TimeUnit{
	"s":  arrow.Second,
	"ms": arrow.Millisecond,
	"us": arrow.Microsecond,
	"ns": arrow.Nanosecond,
}

// arrowType is the type in whose layout [rowsql.AsArrow] selects a value.
func arrowType(t model.Type, format model.Format) arrow.DataType {
	switch {
	case sameLayout[t.Kind] != nil:
		return sameLayout[t.Kind]
	case t.Kind == model.Decimal && embedded.FitsDecimal(t):
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case t.Kind == model.Timestamp:
		return &arrow.TimestampType{Unit: arrow.TimeUnit(t.Scale / 3), TimeZone: t.Zone}
	case t.Kind == model.Interval && format == model.FormatParquet: // which has no such type
		return arrow.PrimitiveTypes.Int64
	case t.Kind == model.Interval:
		return &arrow.DurationType{Unit: durationUnits[t.Unit]}
	case t.Kind == model.Array:
		return arrow.ListOf(arrowType(*t.Elem, format))
	case t.Kind == model.Struct:
		fields := make([]arrow.Field, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = arrow.Field{Name: field.Name, Type: arrowType(field.Type, format), Nullable: true}
		}
		return arrow.StructOf(fields...)
	}
	return arrow.BinaryTypes.String
}
