package rowsql

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/canon"
	"driftline/probe/internal/rows/textual"
)

// asText spells a scalar as cast_to: String does.
func (e *Embedded) asText(v Value) string {
	plain := cast(v.SQL, textType)
	switch t := v.Type; t.Kind {
	case model.String:
		return v.SQL
	case model.Binary:
		return e.convert(v, textType)
	case model.Float32:
		return e.spellFloat(v.SQL, 32)
	case model.Float64:
		return fmt.Sprintf("CASE WHEN abs(%s) BETWEEN 1e-4 AND 1e15 THEN %s ELSE %s END",
			v.SQL, plain, e.spellFloat(v.SQL, 64))
	case model.Decimal:
		if t.Precision == t.Scale { // DuckDB leaves out the 0 before the point
			return fmt.Sprintf(`regexp_replace(%s, '^(-?)\.', '\10.')`, plain)
		}
	case model.Date:
		return fmt.Sprintf("CASE WHEN %s NOT BETWEEN DATE '0001-01-01' AND DATE '9999-12-31' AND isfinite(%[1]s) "+
			"THEN %s ELSE %s END", v.SQL,
			e.spellTicks(v, func(days int64) string {
				return textual.SpellDate(time.Unix(days*86400, 0).UTC())
			}), plain)
	case model.Time:
		return e.spellTicks(v, textual.SpellTime)
	case model.Timestamp:
		var zone *time.Location
		if t.Zone != "" {
			if zone, _ = compare.Location(t.Zone); zone == nil {
				zone = time.UTC
			}
		}
		perSecond := map[int]int64{3: 1e3, 6: 1e6, 9: 1e9}[t.Scale]
		return fmt.Sprintf("CASE WHEN isfinite(%s) THEN %s ELSE %s END",
			v.SQL, e.spellTicks(v, func(ticks int64) string {
				return textual.SpellTimestamp(time.Unix(ticks/perSecond, ticks%perSecond*(1e9/perSecond)), t.Scale,
					zone)
			}), plain)
	}
	return plain
}

func (e *Embedded) spellFloat(value string, bits int) string {
	return e.call("spell_float", bits, func(args []string) (string, bool) {
		number, err := strconv.ParseFloat(strings.Replace(args[0], "-nan", "nan", 1), 64)
		return textual.SpellFloat(number, bits), err == nil
	}, cast(cast(value, floatType), textType))
}

func (e *Embedded) spellTicks(v Value, spell func(int64) string) string {
	return e.call("spell_"+string(v.Type.Kind), v.Type, func(args []string) (string, bool) {
		ticks, err := strconv.ParseInt(args[0], 10, 64)
		return spell(ticks), err == nil
	}, cast(asNumber(v).SQL, textType))
}

// Text implements [Dialect]. Bytes are in hex, and lists and structs are JSON.
func (e *Embedded) Text(v Value) string {
	switch v.Type.Kind {
	case model.Binary:
		return fmt.Sprintf("lower(hex(%s))", v.SQL)
	case model.Interval:
		return fmt.Sprintf("(%s || '%s')", cast(v.SQL, textType), v.Type.Unit)
	case model.Array, model.Struct:
		spell := canon.JSON(v.Type)
		spelled, _ := v.Type.MarshalText()
		return e.call("json", spelled, func(args []string) (string, bool) { return spell(args[0]), true }, stored(v))
	}
	return e.asText(v)
}

// JSON spells a value as JSON, and NULL as null. What JSON has no exact type for is text.
func (e *Embedded) JSON(v Value) string {
	var text string
	switch kind := v.Type.Kind; {
	case isNested(v.Type):
		text = e.Text(v)
	case kind == model.Boolean || kind.IsInteger():
		text = e.asText(v)
	case kind.IsFloat():
		text = fmt.Sprintf(`CASE WHEN isfinite(%s) THEN %s ELSE '"' || %[2]s || '"' END`, v.SQL, e.asText(v))
	default:
		text = cast(fmt.Sprintf("to_json(%s)", e.Text(v)), textType)
	}
	return fmt.Sprintf("coalesce(%s, 'null')", text)
}

// JSONObject joins values that are JSON already.
func JSONObject(names, values []string) string {
	parts, separator := []string{"'{'"}, ""
	for i, name := range names {
		parts = append(parts, fmt.Sprintf("'%s'", separator),
			cast(fmt.Sprintf("to_json(%s)", embedded.Literal(name)), textType), "':'", values[i])
		separator = ","
	}
	return fmt.Sprintf("concat(%s, '}')", strings.Join(parts, ", "))
}
