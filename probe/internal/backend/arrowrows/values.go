package arrowrows

import (
	"encoding/binary"
	"math"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/float16"
	"github.com/duckdb/duckdb-go/v2"
	"github.com/google/uuid"

	"driftline/model"
	"driftline/probe/internal/embedded"
)

// A getter returns the value at a position, as [embedded.StorageType] stores it.
type getter func(i int) any

func getterOf(values arrow.Array, t model.Type) getter {
	switch a := values.(type) {
	case *array.Null:
		return func(int) any { return nil }
	case array.ExtensionArray:
		return getterOf(a.Storage(), t)
	case *array.RunEndEncoded:
		get := getterOf(a.Values(), t)
		return func(i int) any { return get(a.GetPhysicalIndex(i)) }
	case array.Union:
		return unionGetter(a, t)
	}
	get := presentGetter(values, t)
	if values.NullN() == 0 {
		return get
	}
	return func(i int) any {
		if values.IsNull(i) {
			return nil
		}
		return get(i)
	}
}

// presentGetter reads the positions that are not NULL.
func presentGetter(values arrow.Array, t model.Type) getter {
	switch a := values.(type) {
	case *array.Dictionary:
		get := getterOf(a.Dictionary(), t)
		return func(i int) any { return get(a.GetValueIndex(i)) }
	case *array.Map:
		entry := model.Type{Kind: model.Struct, Fields: model.Schema{{Type: *t.Key}, {Type: *t.Elem}}}
		return listGetter(a, entry)
	case array.ListLike:
		return listGetter(a, *t.Elem)
	case *array.Struct:
		return structGetter(a, t)
	case interface{ Value(int) string }:
		return func(i int) any { return Text(a.Value(i)) }
	case interface{ Value(int) []byte }:
		return bytesGetter(a.Value, t)
	}
	if get := numberGetter(values, t); get != nil {
		return get
	}
	if get := timeGetter(values); get != nil {
		return get
	}
	return func(i int) any { return values.ValueStr(i) }
}

func boxed[T any](value func(int) T) getter { return func(i int) any { return value(i) } }

func bytesGetter(value func(int) []byte, t model.Type) getter {
	switch t.Kind {
	case model.Binary:
		return boxed(value)
	case model.Timestamp:
		return func(i int) any { return Appendable(Int96(value(i))) }
	case model.UUID:
		return func(i int) any { return uuid.UUID(value(i)).String() }
	}
	return func(i int) any { return Text(string(value(i))) }
}

// Text checks a value that DuckDB would silently make NULL if it were not
// UTF-8. It panics for [Recover] to report.
func Text(value string) string {
	if !utf8.ValidString(value) {
		panic("some text is not UTF-8")
	}
	return value
}

func numberGetter(values arrow.Array, t model.Type) getter {
	switch a := values.(type) {
	case *array.Boolean:
		return boxed(a.Value)
	case *array.Int8:
		return boxed(a.Value)
	case *array.Int16:
		return boxed(a.Value)
	case *array.Int32:
		return boxed(a.Value)
	case *array.Int64:
		return boxed(a.Value)
	case *array.Uint8:
		return boxed(a.Value)
	case *array.Uint16:
		return boxed(a.Value)
	case *array.Uint32:
		return boxed(a.Value)
	case *array.Uint64:
		return boxed(a.Value)
	case *array.Float16:
		return func(i int) any { return widen(a.Value(i)) }
	case *array.Float32:
		return boxed(a.Value)
	case *array.Float64:
		return boxed(a.Value)
	case *array.Decimal32:
		return func(i int) any { return Decimal(big.NewInt(int64(a.Value(i))), t) }
	case *array.Decimal64:
		return func(i int) any { return Decimal(big.NewInt(int64(a.Value(i))), t) }
	case *array.Decimal128:
		return func(i int) any { return Decimal(a.Value(i).BigInt(), t) }
	case *array.Decimal256:
		return func(i int) any { return Decimal(a.Value(i).BigInt(), t) }
	}
	return nil
}

// widen is exact for subnormal numbers too, which Arrow's own conversion misreads.
func widen(half float16.Num) float32 {
	const sign, smallestNormal = 0x8000, 0x400
	if size := half.Uint16() &^ sign; size < smallestNormal {
		return float32(math.Copysign(float64(size)*0x1p-24, float64(int16(half.Uint16()))))
	}
	return half.Float32()
}

// Decimal gives the stored value of a decimal of type t from its digits without the point.
func Decimal(unscaled *big.Int, t model.Type) any {
	if embedded.FitsDecimal(t) {
		return duckdb.Decimal{Width: uint8(t.Precision), Scale: uint8(t.Scale), Value: unscaled}
	}
	value, _ := new(big.Rat).SetString(unscaled.String() + "e" + strconv.Itoa(-t.Scale))
	return RatDecimal(value, t)
}

// RatDecimal gives the stored value of a decimal of type t, which must hold it exactly.
func RatDecimal(value *big.Rat, t model.Type) any {
	if !embedded.FitsDecimal(t) {
		digits, _ := value.FloatPrec()
		return value.FloatString(digits)
	}
	unscaled := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.Scale)), nil)
	return Decimal(unscaled.Quo(unscaled.Mul(unscaled, value.Num()), value.Denom()), t)
}

func timeGetter(values arrow.Array) getter {
	var unit arrow.TimeUnit
	if t, ok := values.DataType().(arrow.TemporalWithUnit); ok {
		unit = t.TimeUnit()
	}
	switch a := values.(type) {
	case *array.Date32:
		return func(i int) any { return time.Unix(int64(a.Value(i))*24*60*60, 0).UTC() }
	case *array.Date64:
		return func(i int) any { return wholeDay(time.UnixMilli(int64(a.Value(i))).UTC()) }
	case *array.Time32:
		return func(i int) any { return int64(a.Value(i)) * int64(unit.Multiplier()) }
	case *array.Time64:
		return func(i int) any { return int64(a.Value(i)) * int64(unit.Multiplier()) }
	case *array.Timestamp:
		return func(i int) any { return Appendable(a.Value(i).ToTime(unit)) }
	case *array.Duration:
		return func(i int) any { return int64(a.Value(i)) }
	}
	return nil
}

// wholeDay checks a date64, whose time of day a date would lose. It panics for [Recover] to report.
func wholeDay(moment time.Time) time.Time {
	if !moment.Equal(moment.Truncate(24 * time.Hour)) {
		panic("a date64 holds a time of day, which Arrow does not allow; write the column as a timestamp")
	}
	return moment
}

// Appendable lets the last months of 1677 into a nanosecond column. They
// fit, but the appender checks only the year, in the value's own time zone.
func Appendable(moment time.Time) time.Time {
	if moment.Year() == 1677 {
		return moment.In(time.FixedZone("", 366*24*60*60))
	}
	return moment
}

// Int96 reads Parquet's old timestamp: nanoseconds into a day, then the Julian day.
// Spark overflows when it writes a far date, and the same overflow here restores it.
func Int96(value []byte) time.Time {
	const unixEpochDay, microsPerDay = 2_440_588, 86_400_000_000
	nanos := int64(binary.LittleEndian.Uint64(value))
	day := int64(int32(binary.LittleEndian.Uint32(value[8:])))
	return time.UnixMicro((day-unixEpochDay)*microsPerDay + nanos/1000).Add(time.Duration(nanos % 1000)).UTC()
}
