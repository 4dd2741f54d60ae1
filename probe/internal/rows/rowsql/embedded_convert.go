package rowsql

import (
	"fmt"

	"driftline/model"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/textual"
)

// isLong reports whether t is a decimal that is stored as its digits.
func isLong(t model.Type) bool { return t.Kind == model.Decimal && !embedded.FitsDecimal(t) }

// convert does what cast_to does, giving NULL for a value that it cannot convert.
func (e *Embedded) convert(v Value, to model.Type) string {
	from := v.Type.Kind
	switch {
	case from == model.Null:
		return cast("NULL", to)
	case to.Kind == model.String && from == model.Binary:
		return fmt.Sprintf("try(decode(%s))", v.SQL)
	case to.Kind == model.String:
		return e.asText(v)
	case to.Kind == model.Boolean && isLong(v.Type):
		return fmt.Sprintf("(%s <> '0')", v.SQL)
	case to.Kind == model.Boolean:
		return fmt.Sprintf("(%s <> 0)", v.SQL)
	case from == model.String && to.Kind == model.Date:
		return cast(e.parseTimestamp(v.SQL, textual.DateFormat), to)
	case from == model.String && to.Kind == model.Timestamp:
		return e.parseTimestamp(v.SQL, textual.TimestampFormat)
	case from == model.String:
		return readNumber(v.SQL, to).SQL
	case isInstant(to) && isInstant(v.Type):
		return tryCast(microseconds(v), to)
	case to.Kind == model.Date:
		return fmt.Sprintf("try(DATE '1970-01-01' + CAST(%s AS INTEGER))", e.convert(v, integerType))
	case to.Kind == model.Timestamp:
		return fmt.Sprintf("try(make_timestamp(%s))", e.convert(v, integerType))
	case to.Kind == model.Float64:
		return asFloat(asNumber(v))
	case isLong(v.Type):
		return tryCast(fmt.Sprintf("split_part(%s, '.', 1)", v.SQL), to)
	case from.IsFloat() || from == model.Decimal:
		return tryCast(fmt.Sprintf("trunc(%s)", v.SQL), to)
	}
	return tryCast(asNumber(v).SQL, to)
}

// microseconds cuts a timestamp's nanoseconds, which a cast would round.
func microseconds(v Value) string {
	if v.Type.Kind != model.Timestamp || v.Type.Scale <= 6 {
		return v.SQL
	}
	return fmt.Sprintf("make_timestamp(%s)", floorDivide(asNumber(v).SQL, 1000))
}

func floorDivide(n string, by int64) string {
	return fmt.Sprintf("(%[1]s // %[2]d - CAST(%[1]s %% %[2]d < 0 AS INTEGER))", n, by)
}

// readNumber reads text as a number of the family of t, or as NULL. DuckDB's
// own cast would also take spaces, underscores and hex, and round.
func readNumber(text string, t model.Type) Value {
	grammar := textual.IntegerGrammar
	switch {
	case t.Kind.IsFloat():
		grammar = textual.FloatGrammar
	case t.Kind == model.Decimal:
		grammar, t = textual.DecimalGrammar, model.Type{Kind: model.Decimal}
	}
	return Value{fmt.Sprintf("CASE WHEN regexp_full_match(%s, '%s') THEN %s END", text, grammar, tryCast(text, t)), t}
}

// asNumber gives a boolean as 0 or 1, and a temporal value as the ticks of its unit.
func asNumber(v Value) Value {
	switch kind := v.Type.Kind; {
	case kind == model.Boolean:
		v.SQL = cast(v.SQL, integerType)
	case kind == model.Date:
		v.SQL = fmt.Sprintf("CASE WHEN isfinite(%[1]s) THEN %[1]s - DATE '1970-01-01' END", v.SQL)
	case kind == model.Timestamp:
		v.SQL = fmt.Sprintf("%s(%s)", map[int]string{3: "epoch_ms", 6: "epoch_us", 9: "epoch_ns"}[v.Type.Scale], v.SQL)
	case !isTemporal(v.Type):
		return v
	}
	return Value{v.SQL, integerType}
}

const nanosecondsInDay = 86400e9

// asNanoseconds gives a temporal value in a unit, and a range, that holds any other.
func asNanoseconds(v Value) string {
	tick := int64(1)
	switch v.Type.Kind {
	case model.Date:
		tick = nanosecondsInDay
	case model.Timestamp:
		tick = map[int]int64{3: 1e6, 6: 1e3, 9: 1}[v.Type.Scale]
	case model.Interval:
		tick = map[string]int64{"s": 1e9, "ms": 1e6, "us": 1e3, "ns": 1}[v.Type.Unit]
	}
	return fmt.Sprintf("(%s * %d)", cast(asNumber(v).SQL, hugeType), tick)
}

// asFloat gives the float64 nearest to a number. DuckDB's cast rounds a wide one twice.
func asFloat(v Value) string {
	switch t := v.Type; {
	case t.Kind == model.Float64:
		return v.SQL
	case isLong(t):
		return tryCast(v.SQL, floatType)
	case t.Kind == model.Int128, t.Kind == model.Decimal && t.Precision > 15:
		slow := cast(cast(v.SQL, textType), floatType)
		if t.Scale > 15 {
			return slow
		}
		return fmt.Sprintf("CASE WHEN abs(%[1]s) < 1e%[2]d THEN %[1]s ELSE %[3]s END",
			cast(v.SQL, floatType), 15-t.Scale, slow)
	}
	return cast(v.SQL, floatType)
}
