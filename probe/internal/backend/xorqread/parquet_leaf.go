package xorqread

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"driftline/model"
)

var physicalKinds = map[parquet.Type]model.Kind{
	parquet.Types.Boolean: model.Boolean, parquet.Types.Int32: model.Int32, parquet.Types.Int64: model.Int64,
	parquet.Types.Float: model.Float32, parquet.Types.Double: model.Float64, parquet.Types.ByteArray: model.Binary,
}

var timeUnits = map[schema.TimeUnitType]arrow.TimeUnit{
	schema.TimeUnitMillis: arrow.Millisecond, schema.TimeUnitMicros: arrow.Microsecond,
	schema.TimeUnitNanos: arrow.Nanosecond,
}

func leafType(node *schema.PrimitiveNode, hint arrow.DataType) (model.Type, error) {
	written, _ := hint.(*arrow.TimestampType)
	if duration, ok := hint.(*arrow.DurationType); ok {
		return model.Type{Kind: model.Interval, Unit: duration.Unit.String()}, nil
	}
	if node.PhysicalType() == parquet.Types.Int96 {
		if written != nil {
			return timestamp(written.Unit, written.TimeZone), nil
		}
		return timestamp(arrow.Nanosecond, ""), nil
	}

	kind := physicalKinds[node.PhysicalType()]
	switch logical := node.LogicalType().(type) {
	case schema.DecimalLogicalType:
		return model.Type{
			Kind:      model.Decimal,
			Precision: int(logical.Precision()),
			Scale:     int(logical.Scale()),
			HasScale:  true,
		}, nil
	case schema.TimestampLogicalType:
		unit, zone := timeUnits[logical.TimeUnit()], ""
		if written != nil && written.Unit == unit {
			zone = written.TimeZone
		} else if logical.IsAdjustedToUTC() {
			zone = "UTC"
		}
		return timestamp(unit, zone), nil
	case schema.IntLogicalType:
		kind = model.Kind(fmt.Sprint("int", logical.BitWidth()))
		if !logical.IsSigned() {
			kind = "u" + kind
		}
	case schema.StringLogicalType, schema.JSONLogicalType:
		kind = model.String
	case schema.DateLogicalType:
		kind = model.Date
	case schema.TimeLogicalType:
		kind = model.Time
	case schema.Float16LogicalType:
		kind = model.Float16
	case schema.NullLogicalType:
		kind = model.Null
	}
	if kind == "" {
		return model.Type{}, fmt.Errorf("xorq has no type for binary of fixed size %d", node.TypeLength())
	}
	return model.Type{Kind: kind}, nil
}

func timestamp(unit arrow.TimeUnit, zone string) model.Type {
	return model.Type{Kind: model.Timestamp, Zone: zone, Scale: 3 * int(unit), HasScale: true}
}
