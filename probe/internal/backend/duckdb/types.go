package duckdb

import (
	"regexp"
	"strconv"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
)

var scalars = map[string]model.Type{
	`"NULL"`:  {Kind: model.Null},
	"BOOLEAN": {Kind: model.Boolean},
	"TINYINT": {Kind: model.Int8}, "SMALLINT": {Kind: model.Int16}, "INTEGER": {Kind: model.Int32},
	"BIGINT": {Kind: model.Int64}, "HUGEINT": {Kind: model.Int128},
	"UTINYINT": {Kind: model.Uint8}, "USMALLINT": {Kind: model.Uint16}, "UINTEGER": {Kind: model.Uint32},
	"UBIGINT":  {Kind: model.Uint64},
	"UHUGEINT": {Kind: model.Decimal, Precision: 39, HasScale: true, Name: "uhugeint"},
	"BIGNUM":   {Kind: model.Decimal, Name: "bignum"},
	"FLOAT":    {Kind: model.Float32}, "DOUBLE": {Kind: model.Float64},
	"VARCHAR": {Kind: model.String}, "BLOB": {Kind: model.Binary}, "UUID": {Kind: model.UUID},
	"JSON":                     {Kind: model.JSON},
	"DATE":                     {Kind: model.Date},
	"TIME":                     {Kind: model.Time, Scale: 6, HasScale: true},
	"TIME_NS":                  {Kind: model.Time, Scale: 9, HasScale: true},
	"TIMESTAMP_S":              {Kind: model.Timestamp, HasScale: true},
	"TIMESTAMP_MS":             {Kind: model.Timestamp, Scale: 3, HasScale: true},
	"TIMESTAMP":                {Kind: model.Timestamp, Scale: 6, HasScale: true},
	"TIMESTAMP_NS":             {Kind: model.Timestamp, Scale: 9, HasScale: true},
	"TIMESTAMP WITH TIME ZONE": {Kind: model.Timestamp, Scale: 6, HasScale: true, Zone: "UTC"},
	"TIMESTAMPTZ_NS":           {Kind: model.Timestamp, Scale: 9, HasScale: true, Zone: "UTC"},
	"TIME WITH TIME ZONE":      {Kind: model.Unknown, Name: "time with time zone"},
	"INTERVAL":                 {Kind: model.Interval, Unit: sqldb.CalendarUnit},
}

var (
	listSuffix  = regexp.MustCompile(`\[(\d{0,9})\]$`)
	structField = regexp.MustCompile(`(?s)^(?:"((?:[^"]|"")*)"|([^" ]+)) (.+)$`)
	collation   = regexp.MustCompile(`^VARCHAR COLLATE \S+$`)
)

// ownType reads a type as DuckDB prints it.
func ownType(native string) model.Type { return parseType(native, 0) }

func parseType(native string, depth int) model.Type {
	if t, found := scalars[native]; found {
		return t
	}
	unknown := model.Type{Kind: model.Unknown, Name: native}
	if depth == model.MaxTypeDepth {
		return unknown
	}
	if match := listSuffix.FindStringSubmatch(native); match != nil {
		length, _ := strconv.Atoi(match[1]) // 0 for a list of any length
		return model.Type{
			Kind:   model.Array,
			Length: length,
			Elem:   new(parseType(strings.TrimSuffix(native, match[0]), depth+1)),
		}
	}
	word, inside, _ := strings.Cut(strings.TrimSuffix(native, ")"), "(")
	switch parts := splitList(inside); {
	case word == "DECIMAL":
		_, sizes := sqldb.SplitType(native)
		t, _ := sqldb.WithSizes(model.Type{Kind: model.Decimal}, sizes)
		return t
	case word == "ENUM", collation.MatchString(native):
		return model.Type{Kind: model.String, Name: native}
	case word == "MAP" && len(parts) == 2:
		return model.Type{
			Kind: model.Map,
			Key:  new(parseType(parts[0], depth+1)),
			Elem: new(parseType(parts[1], depth+1)),
		}
	case word == "STRUCT":
		t := model.Type{Kind: model.Struct}
		for _, part := range parts {
			match := structField.FindStringSubmatch(part)
			if match == nil {
				return unknown
			}
			name := strings.ReplaceAll(match[1], `""`, `"`) + match[2]
			t.Fields = append(t.Fields, model.Column{Name: name, Type: parseType(match[3], depth+1)})
		}
		return t
	}
	return unknown
}

// splitList cuts text at the commas that are outside quotes and brackets.
func splitList(text string) (parts []string) {
	var quote rune
	start, depth := 0, 0
	for i, r := range text {
		switch {
		case r == quote:
			quote = 0
		case quote != 0:
		case r == '"' || r == '\'':
			quote = r
		case r == '(':
			depth++
		case r == ')':
			depth--
		case r == ',' && depth == 0:
			parts = append(parts, strings.TrimSpace(text[start:i]))
			start = i + 1
		}
	}
	return append(parts, strings.TrimSpace(text[start:]))
}
