package postgres

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"driftline/model"
)

// A scalar says how values of one type travel from the server to the engine.
type scalar struct {
	format    int16
	decodeOne func([]byte) (any, error)
	stage     model.Type // of what decodeOne returns
	// final gives the type once every value is known, and SQL, if any is needed,
	// that converts the staged value %[1]s to it.
	final func() (model.Type, string)
}

// Postgres counts from 2000, and the engine from 1970.
const (
	epochDays   = 10957
	epochMicros = epochDays * 86400 * 1_000_000
)

// The engine's appender takes no infinity, so dates and timestamps are staged as numbers.
const (
	dateFromDays = `CASE %[1]s WHEN 2147483647 THEN DATE 'infinity' WHEN -2147483648 THEN DATE '-infinity'
		ELSE DATE '2000-01-01' + %[1]s END`
	timestampFromMicros = `CASE %[1]s WHEN 9223372036854775807 THEN TIMESTAMP 'infinity'
		WHEN -9223372036854775808 THEN TIMESTAMP '-infinity'
		ELSE make_timestamp(%[1]s) END`
)

// intervalWords, replaced in turn, spell an interval as DuckDB does, so that the two compare.
var intervalWords = []string{"-1 years", "-1 year", "-1 mons", "-1 mon", "-1 days", "-1 day", "mon", "month", "+", ""}

var wire = binary.BigEndian

func scalarOf(t *pgType, moneyScale int) scalar {
	own := t.own()
	switch own.Kind {
	case model.Boolean:
		return fixed(own, 1, func(b []byte) any { return b[0] != 0 })
	case model.Int16:
		return fixed(own, 2, func(b []byte) any { return int16(wire.Uint16(b)) })
	case model.Int32:
		return fixed(own, 4, func(b []byte) any { return int32(wire.Uint32(b)) })
	case model.Uint32:
		return fixed(own, 4, func(b []byte) any { return wire.Uint32(b) })
	case model.Int64:
		return fixed(own, 8, func(b []byte) any { return int64(wire.Uint64(b)) })
	case model.Float32:
		return fixed(own, 4, func(b []byte) any { return math.Float32frombits(wire.Uint32(b)) })
	case model.Float64:
		return fixed(own, 8, func(b []byte) any { return math.Float64frombits(wire.Uint64(b)) })
	case model.Time:
		return fixed(own, 8, func(b []byte) any { return int64(wire.Uint64(b)) * 1000 })
	case model.Date:
		days := fixed(model.Type{Kind: model.Int32}, 4, func(b []byte) any { return int32(wire.Uint32(b)) })
		days.final = always(own, dateFromDays)
		return days
	case model.Timestamp:
		return scalar{
			pgtype.BinaryFormatCode, decodeTimestamp, model.Type{Kind: model.Int64}, always(own, timestampFromMicros),
		}
	case model.Binary:
		if t.oid == varbyteOID { // whose text is bare hexadecimal
			return scalar{pgtype.TextFormatCode, func(b []byte) (any, error) {
				return hex.AppendDecode([]byte{}, b)
			}, own, always(own, "")}
		}
		return scalar{pgtype.BinaryFormatCode, func(b []byte) (any, error) { return b, nil }, own, always(own, "")}
	case model.Decimal:
		return decimalScalar(own, t.oid == moneyOID, moneyScale)
	case model.Interval:
		interval := textScalar(own)
		interval.decodeOne = func(b []byte) (any, error) {
			text := string(b)
			for pair := range slices.Chunk(intervalWords, 2) {
				text = strings.ReplaceAll(text, pair[0], pair[1])
			}
			return text, nil
		}
		return interval
	}
	return textScalar(own)
}

func always(t model.Type, convert string) func() (model.Type, string) {
	return func() (model.Type, string) { return t, convert }
}

func textScalar(t model.Type) scalar {
	return scalar{pgtype.TextFormatCode, func(b []byte) (any, error) { return b, nil }, t, always(t, "")}
}

func fixed(t model.Type, size int, decode func([]byte) any) scalar {
	return scalar{pgtype.BinaryFormatCode, func(b []byte) (any, error) {
		if len(b) != size {
			return nil, wrongSize(b)
		}
		return decode(b), nil
	}, t, always(t, "")}
}

func wrongSize(b []byte) error {
	return fmt.Errorf("the server sent a malformed value of %d bytes", len(b))
}

func decodeTimestamp(b []byte) (any, error) {
	if len(b) != 8 {
		return nil, wrongSize(b)
	}
	switch micros := int64(wire.Uint64(b)); {
	case micros == math.MaxInt64 || micros == math.MinInt64:
		return micros, nil
	case micros >= math.MaxInt64-epochMicros:
		return nil, errors.New("a timestamp is past the year 294246, the last that can be compared; " +
			"cast it to text in a query")
	default:
		return micros + epochMicros, nil
	}
}

// asText is SQL for the text that Attach gives of a value, under a collation that compares bytes.
func asText(value string, t *pgType) string {
	if t.oid == pgtype.TextOID || t.oid == pgtype.VarcharOID {
		return fmt.Sprintf(`(%s::text COLLATE "C")`, value)
	}
	// A cast would drop a char's padding, and add to an address.
	text := fmt.Sprintf(`(CASE WHEN num_nulls(%[1]s) = 0 THEN concat(%[1]s) END COLLATE "C")`, value)
	if t.oid == pgtype.IntervalOID {
		for pair := range slices.Chunk(intervalWords, 2) {
			text = fmt.Sprintf("replace(%s, '%s', '%s')", text, pair[0], pair[1])
		}
	}
	return text
}
