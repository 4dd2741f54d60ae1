package postgres

import (
	"regexp"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
)

// xorq reads a type from the text of format_type alone, and so does this file.

// xorqAlwaysNullable are the types that xorq looks up whole, dropping NOT NULL.
var xorqAlwaysNullable = map[string]string{
	"name": "string", "citext": "string",
	"macaddr": "macaddr", "macaddr[]": "array<macaddr>", "macaddr8": "macaddr", "macaddr8[]": "array<macaddr>",
	"point": "point:geometry", "point[]": "array<point:geometry>",
	"line": "linestring:geometry", "line[]": "array<linestring:geometry>",
	"polygon": "polygon:geometry", "polygon[]": "array<polygon:geometry>",
	"information_schema.cardinal_number": "uint64", "information_schema.time_stamp": "timestamp",
	"information_schema.character_data": "string", "information_schema.sql_identifier": "string",
	"information_schema.yes_or_no": "string",
}

// xorqWords are the types that xorq parses, by their words without sizes.
var xorqWords = map[string]string{
	"smallint": "int16", "integer": "int32", "bigint": "int64", "real": "float32", "double precision": "float64",
	"numeric": "decimal", "money": "decimal(19, 4)",
	"text": "string", "character varying": "string", "character": "string", "name": "string",
	"boolean": "boolean", "date": "date", "uuid": "uuid", "json": "json", "jsonb": "jsonb", "inet": "inet",
	"bytea":                  "binary",
	"time without time zone": "time", "time with time zone": "time",
	"timestamp without time zone": "timestamp(6)", "timestamp with time zone": "timestamp('UTC', 6)",
	"hstore": "map<string, string>", "geometry": "geospatial:geometry", "geography": "geospatial:geography",
	"xml": "unknown", "bit": "unknown", "bpchar": "unknown",
}

var (
	xorqIntervalUnits = map[string]string{
		"interval": "s",
		"year":     "Y",
		"month":    "M",
		"day":      "D",
		"hour":     "h",
		"minute":   "m",
		"second":   "s",
	}
	rangeName   = regexp.MustCompile(`^(int4|int8|num|ts|tstz|date)(multi)?range$`)
	spatialName = regexp.MustCompile(`^(geometry|geography)\(((?:multi)?(?:point|linestring|polygon))(?:,(\d+))?\)$`)
	plainName   = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)
)

// xorq maps t as xorq does. A type that makes xorq fail is unknown.
func (t *pgType) xorq(notNull bool) model.Type {
	if t.class == enumClass && plainName.MatchString(t.native) { // on the search path, and unquoted
		return model.Type{Kind: model.String, NotNull: notNull}
	}
	if dtype, found := xorqAlwaysNullable[t.native]; found {
		mapped, _ := model.ParseType(dtype)
		return mapped
	}
	element, isArray := strings.CutSuffix(t.native, "[]")
	mapped, parsed := xorqScalar(element)
	if !parsed {
		return model.Type{Kind: model.Unknown}
	}
	if isArray {
		mapped = model.Type{Kind: model.Array, Elem: new(mapped)}
	}
	mapped.NotNull = notNull
	return mapped
}

func xorqScalar(native string) (_ model.Type, parsed bool) {
	words, sizes := sqldb.SplitType(native)
	if words == "interval" || strings.HasPrefix(words, "interval ") {
		return model.Type{
			Kind: model.Interval,
			Unit: xorqIntervalUnits[words[strings.LastIndex(words, " ")+1:]],
		}, len(sizes) == 0
	}
	if rangeName.MatchString(words) {
		return model.Type{Kind: model.Unknown}, true
	}
	if match := spatialName.FindStringSubmatch(words); match != nil {
		return model.Type{Kind: model.Kind(strings.TrimSuffix(match[2]+":"+match[1]+";"+match[3], ";"))}, true
	}
	t, err := model.ParseType(xorqWords[words])
	if t.Kind == model.Decimal || t.Kind == model.Timestamp {
		t, _ = sqldb.WithSizes(t, sizes)
	}
	return t, err == nil && t.Scale >= 0 && (t.Kind != model.Decimal || t.Scale <= t.Precision)
}
