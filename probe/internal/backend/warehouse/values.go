package warehouse

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"driftline/model"
	"driftline/probe/internal/backend/arrowrows"
	"driftline/probe/internal/embedded"
)

// A decoder turns what a client hands over into what the engine stores. Its
// errors never quote a value.
type decoder func(field any) (any, error)

var (
	errNotUTF8    = errors.New("holds bytes that are not UTF-8 text")
	errNanosRange = errors.New("holds both nanoseconds and a year outside 1678 to 2261, " +
		"which no one type compares exactly")
	errTooFine = errors.New("holds a time finer than a nanosecond")
)

// decoderOf takes a Go value of the type's kind, or text: digits for a number,
// hex for bytes, ISO 8601 or microseconds since 1970 for a timestamp in UTC,
// and for a container a JSON list of its parts' texts.
func decoderOf(t model.Type) decoder {
	parse, native := parserOf(t), nativeOf(t)
	return func(field any) (any, error) {
		text, isText := field.(string)
		switch {
		case field == nil:
			return nil, nil
		case !isText:
			return native(field)
		case !utf8.ValidString(text):
			return nil, errNotUTF8
		}
		value, err := parse(text)
		if err != nil && !errors.Is(err, errNotUTF8) && !errors.Is(err, errNanosRange) && !errors.Is(err, errTooFine) {
			err = fmt.Errorf("holds a value that driftline cannot read as %s", t)
		}
		return value, err
	}
}

func nativeOf(t model.Type) decoder {
	parts := partsOf(t)
	return func(field any) (any, error) {
		switch v := field.(type) {
		case []any:
			if parts != nil {
				return parts(v)
			}
		case time.Time:
			if t.Kind == model.Time {
				return nanosOfDay(v), nil
			}
			return v.UTC(), nil
		case float64:
			if t.Kind == model.Float32 {
				return float32(v), nil
			}
		}
		return field, nil
	}
}

func parserOf(t model.Type) func(string) (any, error) {
	if parts := partsOf(t); parts != nil {
		return func(text string) (any, error) {
			var list []any
			if err := json.Unmarshal([]byte(text), &list); err != nil {
				return nil, err
			}
			return parts(list)
		}
	}
	switch kind := t.Kind; {
	case kind == model.Boolean:
		return func(text string) (any, error) { return strconv.ParseBool(text) }
	case kind == model.Uint64:
		return func(text string) (any, error) { return strconv.ParseUint(text, 10, 64) }
	case kind == model.Int128:
		return func(text string) (any, error) { return unscaled(text, 0) }
	case kind.IsInteger() || embedded.IsDuration(t):
		return func(text string) (any, error) { return strconv.ParseInt(text, 10, 64) }
	case kind.IsFloat():
		return func(text string) (any, error) { return parseFloat(text, kind) }
	case kind == model.Decimal:
		return func(text string) (any, error) { return parseDecimal(text, t) }
	case kind == model.Binary:
		return func(text string) (any, error) { return hex.DecodeString(text) }
	case kind == model.Date:
		return func(text string) (any, error) { return time.Parse(time.DateOnly, text) }
	case kind == model.Time:
		return func(text string) (any, error) {
			clock, err := parseClock(time.TimeOnly, text)
			return nanosOfDay(clock), err
		}
	case kind == model.Timestamp:
		return func(text string) (any, error) { return parseTimestamp(text, t) }
	}
	return func(text string) (any, error) { return text, nil }
}

// EntriesOf is the type of a map's entries, as a list of pairs.
func EntriesOf(t model.Type) model.Type {
	pair := model.Schema{{Name: "key", Type: *t.Key}, {Name: "value", Type: *t.Elem}}
	return model.Type{Kind: model.Array, Elem: &model.Type{Kind: model.Struct, Fields: pair}}
}

// partsOf decodes a container from the list of its parts. It is nil for other types.
func partsOf(t model.Type) func([]any) (any, error) {
	switch {
	case t.Kind == model.Map:
		return partsOf(EntriesOf(t))
	case t.Kind == model.Array:
		element := decoderOf(*t.Elem)
		return func(list []any) (_ any, err error) {
			for i := 0; i < len(list) && err == nil; i++ {
				list[i], err = element(list[i])
			}
			return list, err
		}
	case t.Kind != model.Struct || len(t.Fields) == 0:
		return nil
	}
	fields := make([]decoder, len(t.Fields))
	for i, field := range t.Fields {
		fields[i] = decoderOf(field.Type)
	}
	return func(list []any) (_ any, err error) {
		if len(list) != len(fields) {
			return nil, fmt.Errorf("holds %d fields, not %d", len(list), len(fields))
		}
		record := make(map[string]any, len(list))
		for i := 0; i < len(list) && err == nil; i++ {
			record[arrowrows.FieldName(i)], err = fields[i](list[i])
		}
		return record, err
	}
}

func parseFloat(text string, kind model.Kind) (any, error) {
	number, err := strconv.ParseFloat(strings.Replace(text, "-nan", "nan", 1), 64)
	if kind == model.Float64 {
		return number, err
	}
	return float32(number), err
}

func parseDecimal(text string, t model.Type) (any, error) {
	digits, err := unscaled(text, t.Scale)
	if err != nil {
		return nil, err
	}
	return arrowrows.Decimal(digits, t), nil
}

// unscaled returns a number's digits once its point has moved right by scale.
func unscaled(text string, scale int) (*big.Int, error) {
	// as nearly always, and several times faster
	if whole, fraction, _ := strings.Cut(text, "."); len(fraction) == scale {
		if digits, ok := new(big.Int).SetString(whole+fraction, 10); ok {
			return digits, nil
		}
	}
	number, ok := new(big.Rat).SetString(text)
	shift, _ := new(big.Rat).SetString("1e" + strconv.Itoa(scale))
	if !ok || !number.Mul(number, shift).IsInt() {
		return nil, strconv.ErrSyntax
	}
	return number.Num(), nil
}

func parseTimestamp(text string, t model.Type) (any, error) {
	if !strings.Contains(text, ":") {
		micros, err := strconv.ParseInt(text, 10, 64)
		return time.UnixMicro(micros).UTC(), err
	}
	stamp, err := parseClock(time.DateTime, strings.Replace(strings.TrimSuffix(text, " UTC"), "T", " ", 1))
	if err == nil && t.Scale > 6 && !fitsNanos(stamp) {
		err = errNanosRange
	}
	return stamp, err
}

// parseClock refuses the digits that [time.Parse] would drop.
func parseClock(layout, text string) (time.Time, error) {
	if _, fraction, _ := strings.Cut(text, "."); len(strings.TrimRight(fraction, "0")) > 9 {
		return time.Time{}, errTooFine
	}
	return time.Parse(layout, text)
}

// The years in which the engine's timestamps can keep nanoseconds.
const firstNanoYear, lastNanoYear = 1678, 2261

func fitsNanos(stamp time.Time) bool {
	return stamp.Year() >= firstNanoYear && stamp.Year() <= lastNanoYear
}

func nanosOfDay(clock time.Time) int64 {
	hour, minute, second := clock.Clock()
	return int64(hour*3600+minute*60+second)*1e9 + int64(clock.Nanosecond())
}
