package quality

import (
	"cmp"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"

	"driftline/model"
	"driftline/model/odcs"
	"driftline/model/redact"
	"driftline/probe/internal/embedded"
)

// A value is SQL for a column, or for a part of one.
type value struct {
	sql string
	model.Type
	// isMixed marks a column of SQLite that holds several classes, as text that keeps them apart.
	isMixed bool
}

// refusal says why a rule cannot be run exactly. It quotes no row.
func refusal(format string, args ...any) error { return redact.Errorf(format, args...) }

func (v value) refuse(wanted string) error {
	if v.isMixed {
		return refusal("the column mixes numbers, text and bytes, so it has no exact %s", wanted)
	}
	v.NotNull = false
	return refusal("a column of %s has no %s that driftline can check exactly", v.Type, wanted)
}

func (v value) isText() bool { return odcs.LogicalType(v.Type) == "string" && !v.isMixed }

func (v value) isTemporal() bool {
	return v.Kind == model.Date || v.Kind == model.Timestamp || v.Kind == model.Time
}

// holdsNumber is false of a decimal that the local engine holds as text.
func (d dialect) holdsNumber(v value) bool {
	return v.Kind.IsNumeric() && (!d.isLocal || v.Kind != model.Decimal || embedded.FitsDecimal(v.Type))
}

// asText reads text without the padding of a char(n), and an integer as its digits.
func (d dialect) asText(v value) (string, error) {
	switch {
	case v.isText() && v.Name == "char" && d.TrimRight != "" && !d.isLocal:
		blank, _ := d.String(" ")
		return fmt.Sprintf(d.TrimRight, v.sql, blank), nil
	case v.isText():
		return v.sql, nil
	case v.Kind.IsInteger(), v.Kind == model.Decimal && v.Precision > 0 && v.Scale == 0:
		return fmt.Sprintf("CAST(%s AS %s)", v.sql, d.TextType), nil
	}
	return "", v.refuse("text")
}

// comparable spells a value so that "=" and GROUP BY tell apart all that differs.
func (d dialect) comparable(v value) string {
	if !v.isText() {
		return v.sql
	}
	text, _ := d.asText(v)
	return fmt.Sprintf(cmp.Or(d.exact, "%s"), text)
}

// namesZone finds an offset, or the name of a zone, after a clock.
const namesZone = `:[\d.]+\s*[A-Za-z+-]`

// parsed reads the text of a local file or of SQLite as the logical type that it is declared to have.
// What does not parse is NULL, and a time that names no zone is in zone. Any other value is returned as it is.
func (d dialect) parsed(v value, family string, zone *time.Location) value {
	if !d.isLocal || v.Kind != model.String || v.isMixed {
		return v
	}
	switch family {
	case "integer":
		return value{sql: fmt.Sprintf(`CASE WHEN regexp_full_match(%[1]s, '\s*[+-]?\d+(\.0*)?\s*') `+
			"THEN TRY_CAST(%[1]s AS HUGEINT) END", v.sql), Type: model.Type{Kind: model.Int128}}
	case "number":
		return value{sql: "TRY_CAST(" + v.sql + " AS DOUBLE)", Type: model.Type{Kind: model.Float64}}
	case "boolean":
		return value{sql: "TRY_CAST(" + v.sql + " AS BOOLEAN)", Type: model.Type{Kind: model.Boolean}}
	case "date":
		return value{sql: "TRY_CAST(" + v.sql + " AS DATE)", Type: model.Type{Kind: model.Date}}
	case "time":
		return value{sql: "epoch_ns(TRY_CAST(" + v.sql + " AS TIME))", Type: model.Type{Kind: model.Time}}
	case "timestamp":
		instant := "TRY_CAST(" + v.sql + " AS TIMESTAMPTZ)" // the engine's zone is UTC
		if zone != nil {
			instant = fmt.Sprintf("CASE WHEN regexp_matches(%[1]s, '%[2]s') THEN %[3]s "+
				"ELSE timezone(%[4]s, TRY_CAST(%[1]s AS TIMESTAMP)) END",
				v.sql, namesZone, instant, embedded.Literal(zone.String()))
		}
		return value{
			sql:  "make_timestamp(epoch_us(" + instant + "))",
			Type: model.Type{Kind: model.Timestamp, Zone: "UTC"},
		}
	}
	return v
}

// natural gives a stored value the type and the names of fields that a person would expect.
func natural(sql string, t model.Type, depth int) string {
	item := fmt.Sprint("item", depth)
	switch {
	case t.Kind == model.Time:
		return fmt.Sprintf("CAST(make_timestamp(%s // 1000) AS TIME)", sql)
	case t.Kind == model.Array:
		return fmt.Sprintf(localDialect.mapItems, sql, item, natural(item, *t.Elem, depth+1))
	case t.Kind == model.Map:
		entry := fmt.Sprintf("{'key': %s, 'value': %s}",
			natural(item+".f0", *t.Key, depth+1), natural(item+".f1", *t.Elem, depth+1))
		return "map_from_entries(" + fmt.Sprintf(localDialect.mapItems, sql, item, entry) + ")"
	case t.Kind == model.Struct && len(t.Fields) > 0:
		fields := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			part := fmt.Sprintf("struct_extract_at(%s, %d)", sql, i+1)
			fields[i] = embedded.Literal(field.Name) + ": " + natural(part, field.Type, depth)
		}
		return fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN {%s} END", sql, strings.Join(fields, ", "))
	}
	return sql
}

// mostExponent keeps a number such as 1e999999999 from being spelled out.
const mostExponent = 400

func parseNumber(text string) (*big.Rat, bool) {
	if _, exponent, ok := strings.Cut(strings.ToLower(text), "e"); ok {
		if n, err := strconv.Atoi(exponent); err != nil || max(n, -n) > mostExponent {
			return nil, false
		}
	}
	if text == "true" || text == "false" {
		text = map[string]string{"true": "1", "false": "0"}[text]
	}
	if strings.ContainsAny(text, "/xXbBoO") {
		return nil, false
	}
	return new(big.Rat).SetString(text)
}

// number spells a number for comparing with v. For a float it is the nearest of that
// width, since that is what a writer of the same digits would have stored.
func (d dialect) number(number *big.Rat, v value) string {
	if v.Kind.IsFloat() {
		nearest, _ := number.Float64()
		if v.Kind != model.Float64 {
			nearest = float64(float32(nearest))
		}
		digits := strconv.FormatFloat(nearest, 'e', -1, 64)
		if d.engine == model.MySQL { // whose older versions cast nothing to a float
			return digits
		}
		return fmt.Sprintf("CAST('%s' AS %s)", digits, d.FloatType)
	}
	scale, _ := number.FloatPrec()
	if d.decimal == "" || v.Kind.IsInteger() && number.IsInt() && number.Num().IsInt64() {
		return "(" + number.FloatString(scale) + ")"
	}
	return fmt.Sprintf(d.decimal, number.FloatString(scale), scale)
}

const clockLayout = "2006-01-02 15:04:05.000000"

// parseInstant reads a date, or a date and a time, which is in zone unless it has an offset.
func parseInstant(text string, zone *time.Location) (time.Time, bool) {
	text = strings.Replace(strings.TrimSpace(text), "T", " ", 1)
	for _, clock := range []string{"", " 15:04:05", " 15:04"} {
		for _, offset := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00"} {
			if instant, err := time.ParseInLocation(time.DateOnly+clock+offset, text,
				cmp.Or(zone, time.UTC)); err == nil {
				return instant, true
			}
		}
	}
	return time.Time{}, false
}

// temporal spells a date, time or timestamp for comparing with v.
func (d dialect) temporal(text string, v value, zone *time.Location) (string, error) {
	if v.Kind == model.Time {
		clock, ok := parseInstant("1970-01-01 "+text, nil)
		switch {
		case !ok || v.Zone != "":
			return "", refusal("%q is not a time such as 09:30:00, or the column's times have zones", text)
		case d.isLocal:
			return strconv.FormatInt(clock.UnixNano(), 10), nil
		}
		return "TIME '" + clock.UTC().Format("15:04:05.000000") + "'", nil
	}
	instant, ok := parseInstant(text, zone)
	switch {
	case !ok:
		return "", refusal("%q is not a date such as 2024-01-31, nor a timestamp such as 2024-01-31 09:30:00", text)
	case v.Kind == model.Date && instant.Format(time.TimeOnly) == "00:00:00":
		return "DATE '" + instant.Format(time.DateOnly) + "'", nil
	case v.Zone == "":
		instant = instant.In(cmp.Or(zone, time.UTC))
	default:
		instant = instant.UTC()
	}
	switch clock := instant.Format(clockLayout); {
	case d.instant != "":
		return fmt.Sprintf(d.instant, clock), nil
	case v.Zone == "":
		return fmt.Sprintf("CAST('%s' AS %s)", clock, d.TimestampType), nil
	default:
		return fmt.Sprintf("CAST('%s+00:00' AS %s)", clock, d.ZonedTimestampType), nil
	}
}

// among is true of a value that is one of those listed. What is not of the value's type equals none.
func (d dialect) among(v value, listed []string, zone *time.Location) (string, error) {
	var literals []string
	for _, text := range listed {
		switch number, isNumber := parseNumber(text); {
		case v.isText():
			if literal, ok := d.String(text); ok {
				literals = append(literals, fmt.Sprintf(cmp.Or(d.exact, "%s"), literal))
			}
		case v.Kind == model.Boolean:
			if text = strings.ToUpper(text); text == "TRUE" || text == "FALSE" {
				literals = append(literals, text)
			}
		case d.holdsNumber(v):
			if isNumber {
				literals = append(literals, d.number(number, v))
			}
		case v.isTemporal():
			if literal, err := d.temporal(text, v, zone); err == nil {
				literals = append(literals, literal)
			}
		default:
			return "", v.refuse("list of values")
		}
	}
	if len(literals) == 0 {
		return never, nil
	}
	return "(" + d.comparable(v) + " IN (" + strings.Join(literals, ", ") + "))", nil
}
