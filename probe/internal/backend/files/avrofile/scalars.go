package avrofile

import (
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/twmb/avro"

	"driftline/model"
	"driftline/probe/internal/backend/arrowrows"
)

// convert makes the kind whose values are decoded as T.
func convert[T any](t model.Type, store func(T) any) kind {
	return kind{t, func(decoded any) bool {
		_, ok := decoded.(T)
		return ok
	}, func(decoded any) any { return store(decoded.(T)) }}
}

func keep[T any](t model.Type) kind { return convert(t, func(value T) any { return value }) }

var digitsByUnit = map[string]int{"millis": 3, "micros": 6, "nanos": 9}

func scalarOf(node *avro.SchemaNode) (kind, bool) {
	if k, ok := logicalOf(node); ok {
		return k, true
	}
	switch node.Type {
	case "null":
		return kind{
			model.Type{Kind: model.Null},
			func(decoded any) bool { return decoded == nil },
			func(any) any { return nil },
		}, true
	case "boolean":
		return keep[bool](model.Type{Kind: model.Boolean}), true
	case "int":
		return keep[int32](model.Type{Kind: model.Int32}), true
	case "long":
		return keep[int64](model.Type{Kind: model.Int64}), true
	case "float":
		return keep[float32](model.Type{Kind: model.Float32}), true
	case "double":
		return keep[float64](model.Type{Kind: model.Float64}), true
	case "string", "enum":
		return convert(model.Type{Kind: model.String}, func(text string) any { return arrowrows.Text(text) }), true
	case "bytes", "fixed":
		return keep[[]byte](model.Type{Kind: model.Binary, Length: node.Size}), true
	}
	return kind{}, false
}

// logicalOf ignores an annotation on the wrong type, as Avro says to.
func logicalOf(node *avro.SchemaNode) (kind, bool) {
	logical := node.LogicalType
	digits := digitsByUnit[logical[strings.LastIndex(logical, "-")+1:]]
	switch logical + " " + node.Type {
	case "date int":
		k := keep[time.Time](model.Type{Kind: model.Date})
		k.holds = func(decoded any) bool { // in a union, it must not take a timestamp and cut its time
			moment, ok := decoded.(time.Time)
			return ok && moment.Equal(moment.Truncate(24*time.Hour))
		}
		return k, true
	case "time-millis int", "time-micros long":
		return convert(model.Type{Kind: model.Time, Scale: digits,
			HasScale: true}, func(d time.Duration) any { return int64(d) }), true
	case "timestamp-millis long", "timestamp-micros long", "timestamp-nanos long":
		return keep[time.Time](model.Type{Kind: model.Timestamp, Scale: digits, HasScale: true, Zone: "UTC"}), true
	case "local-timestamp-millis long", "local-timestamp-micros long", "local-timestamp-nanos long":
		return keep[time.Time](model.Type{Kind: model.Timestamp, Scale: digits, HasScale: true}), true
	case "decimal bytes", "decimal fixed", "big-decimal bytes":
		t := model.Type{Kind: model.Decimal, Precision: node.Precision, Scale: node.Scale, HasScale: node.Precision > 0}
		return convert(t, func(value *big.Rat) any { return arrowrows.RatDecimal(value, t) }), true
	case "uuid string":
		return convert(model.Type{Kind: model.UUID}, func(text string) any {
			return strings.ToLower(arrowrows.Text(text))
		}), true
	case "uuid fixed":
		return convert(model.Type{Kind: model.UUID}, func(id [16]byte) any {
			return uuid.UUID(id).String()
		}), node.Size == 16
	case "duration fixed":
		return convert(model.Type{Kind: model.Interval, Unit: "month_day_milli"}, func(d avro.Duration) any {
			return fmt.Sprintf("%d months %d days %d ms", d.Months, d.Days, d.Milliseconds)
		}), node.Size == 12
	}
	return kind{}, false
}
