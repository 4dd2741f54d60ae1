// Package arrowrows turns Arrow's schemas and records into the local engine's.
package arrowrows

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"driftline/model"
)

var plainKinds = map[arrow.Type]model.Kind{
	arrow.NULL: model.Null, arrow.BOOL: model.Boolean,
	arrow.INT8: model.Int8, arrow.INT16: model.Int16, arrow.INT32: model.Int32, arrow.INT64: model.Int64,
	arrow.UINT8: model.Uint8, arrow.UINT16: model.Uint16, arrow.UINT32: model.Uint32, arrow.UINT64: model.Uint64,
	arrow.FLOAT16: model.Float16, arrow.FLOAT32: model.Float32, arrow.FLOAT64: model.Float64,
	arrow.STRING: model.String, arrow.LARGE_STRING: model.String, arrow.STRING_VIEW: model.String,
	arrow.BINARY: model.Binary, arrow.LARGE_BINARY: model.Binary, arrow.BINARY_VIEW: model.Binary,
	arrow.DATE32: model.Date, arrow.DATE64: model.Date,
}

// Schema converts a schema, giving repeated names a suffix.
func Schema(schema *arrow.Schema) model.Schema {
	columns := make(model.Schema, schema.NumFields())
	for i := range columns {
		columns[i] = Column(schema.Field(i))
	}
	return columns.WithDistinctNames()
}

// Column converts a field of a schema.
func Column(field arrow.Field) model.Column {
	t := Type(field.Type)
	t.NotNull = !field.Nullable && t.Kind != model.Null
	return model.Column{Name: field.Name, Type: t, Native: field.Type.String()}
}

// Type converts a type. How values are laid out makes no difference: a
// dictionary of text is text, and a list's item has no name or nullability.
func Type(t arrow.DataType) model.Type {
	if kind, ok := plainKinds[t.ID()]; ok {
		return model.Type{Kind: kind}
	}
	switch t := t.(type) {
	case arrow.ExtensionType:
		return extensionType(t)
	case *arrow.DictionaryType:
		return Type(t.ValueType)
	case *arrow.RunEndEncodedType:
		return Type(t.Encoded())
	case *arrow.FixedSizeBinaryType:
		return model.Type{Kind: model.Binary, Length: t.ByteWidth}
	case arrow.DecimalType:
		return model.Type{
			Kind:      model.Decimal,
			Precision: int(t.GetPrecision()),
			Scale:     int(t.GetScale()),
			HasScale:  true,
		}
	case *arrow.Time32Type:
		return model.Type{Kind: model.Time, Scale: digitsOf(t.Unit), HasScale: true}
	case *arrow.Time64Type:
		return model.Type{Kind: model.Time, Scale: digitsOf(t.Unit), HasScale: true}
	case *arrow.TimestampType:
		return model.Type{Kind: model.Timestamp, Scale: digitsOf(t.Unit), HasScale: true, Zone: t.TimeZone}
	case *arrow.DurationType:
		return model.Type{Kind: model.Interval, Unit: t.Unit.String()}
	case *arrow.MonthIntervalType, *arrow.DayTimeIntervalType, *arrow.MonthDayNanoIntervalType:
		return model.Type{Kind: model.Interval, Unit: t.Name()}
	case *arrow.MapType:
		return model.Type{Kind: model.Map, Key: new(Type(t.KeyType())), Elem: new(Type(t.ItemType()))}
	case *arrow.FixedSizeListType:
		return model.Type{Kind: model.Array, Elem: new(Type(t.Elem())), Length: int(t.Len())}
	case arrow.ListLikeType:
		return model.Type{Kind: model.Array, Elem: new(Type(t.Elem()))}
	case arrow.NestedType: // a union is a struct in which only one field has a value
		return structType(t.Fields())
	}
	return model.Type{Kind: model.Unknown, Name: t.String()}
}

func extensionType(t arrow.ExtensionType) model.Type {
	switch t.ExtensionName() {
	case "arrow.uuid":
		return model.Type{Kind: model.UUID}
	case "arrow.json":
		return model.Type{Kind: model.JSON}
	}
	return Type(t.StorageType())
}

func structType(fields []arrow.Field) model.Type {
	columns := make(model.Schema, len(fields))
	for i, field := range fields {
		columns[i] = model.Column{Name: field.Name, Type: Type(field.Type)}
	}
	return model.Type{Kind: model.Struct, Fields: columns.WithDistinctNames()}
}

func digitsOf(unit arrow.TimeUnit) int { return 3 * int(unit) }

// Recover, when deferred, turns a panic into an error. Arrow's readers trust
// the offsets in a file, so that is how they report a damaged one.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("damaged data: %v", cause)
	}
}
