package model

import (
	"regexp"
	"strconv"
	"strings"
)

// DBTType reads a type in an engine's own words, as dbt's files hold it. It keeps
// only what dbt's catalog records on that engine, and gives synonyms one type.
func DBTType(engine Engine, native string) Type {
	name := dbtSpelling(engine, native)
	if engine != ClickHouse {
		return dbtType(engine, name, 0)
	}
	// ClickHouse alone says in the type whether NULL is allowed.
	inner, nullable := strings.CutPrefix(name, "nullable(")
	if nullable {
		name = strings.TrimSuffix(inner, ")")
	}
	t := dbtType(engine, name, 0)
	t.NotNull = !nullable && !strings.HasPrefix(name, "lowcardinality(nullable(")
	return t
}

// AsDBTRecords returns s as dbt's catalog would hold it on an engine.
func (s Schema) AsDBTRecords(engine Engine) Schema {
	recorded := make(Schema, len(s))
	for i, column := range s {
		recorded[i] = column
		recorded[i].Type.NotNull = false
		if engine != Files {
			recorded[i].Type = DBTType(engine, column.Native)
		}
	}
	return recorded
}

var (
	typeLiteral     = regexp.MustCompile(`'(?:[^']|'')*'|[^']+`)
	typeDecoration  = regexp.MustCompile(`["` + "`" + `]| not null\b`)
	typePunctuation = regexp.MustCompile(` ?([(<,:]) ?| ([)>\[])`)
	typeSchema      = regexp.MustCompile(`^[^. (]+\.`)
	typeSizes       = regexp.MustCompile(`^([a-z0-9_ ]+)\((\d{1,9})(?:,(\d{1,9}))?\)( [a-z ]+)?$`)
)

// dbtSpelling evens out letter case, quotes and blanks. An enum's labels stay as they are.
func dbtSpelling(engine Engine, native string) string {
	name := strings.ToLower(native)
	if !strings.ContainsAny(name, "\"`'(<[.\t\n") && !strings.Contains(name, "  ") {
		return strings.TrimSpace(name)
	}
	name = typeLiteral.ReplaceAllStringFunc(strings.Join(strings.Fields(native), " "), func(part string) string {
		if part[0] == '\'' {
			return part
		}
		part = typeDecoration.ReplaceAllString(strings.ToLower(part), "")
		return typePunctuation.ReplaceAllString(part, "$1$2")
	})
	switch engine {
	case Postgres: // which prints a type's schema or not by the search path
		name = typeSchema.ReplaceAllString(name, "")
	case Snowflake, Redshift: // whose catalog has only the bare name
		name, _, _ = strings.Cut(name, " collate")
		if open, shut := strings.Index(name, "("), strings.LastIndex(name, ")"); open >= 0 && shut > open {
			name = name[:open] + name[shut+1:]
		}
	}
	return name
}

func dbtType(engine Engine, name string, depth int) Type {
	if element, isArray := strings.CutSuffix(name, "[]"); isArray && depth < MaxTypeDepth {
		return Type{Kind: Array, Elem: new(dbtType(engine, element, depth+1))}
	}
	word, size, scale := name, "", ""
	if strings.Contains(name, "(") {
		if m := typeSizes.FindStringSubmatch(name); m != nil {
			word, size, scale = m[1]+m[4], m[2], m[3]
		}
	}
	t, known := engineTypeNames[engine][word]
	if !known {
		t, known = typeNames[word]
	}
	if !known {
		return Type{Kind: Unknown, Name: name}
	}
	n, _ := strconv.Atoi(size)
	switch {
	case size == "":
	case t.Kind == Decimal && n > 0:
		t.Precision, t.HasScale = n, true
		t.Scale, _ = strconv.Atoi(scale)
	case t.Kind == Time, t.Kind == Timestamp:
		t.Scale, t.HasScale = n, true
	case t.Kind == String && engine == DuckDB: // which drops a length
	case t.Kind == String, t.Kind == Binary:
		t.Length = n
		if t.Name == "varchar" {
			t.Name = ""
		}
	default:
		return Type{Kind: Unknown, Name: name}
	}
	return t
}

// namesOfTypes indexes types by each of their comma-separated names.
func namesOfTypes(types map[string]Type) map[string]Type {
	byName := map[string]Type{}
	for names, t := range types {
		for name := range strings.SplitSeq(names, ", ") {
			byName[name] = t
		}
	}
	return byName
}

var typeNames = namesOfTypes(map[string]Type{
	"boolean, bool":                             {Kind: Boolean},
	"tinyint, byte":                             {Kind: Int8},
	"smallint, int2, int16, short":              {Kind: Int16},
	"integer, int, int4, int32":                 {Kind: Int32},
	"bigint, int8, int64, long":                 {Kind: Int64},
	"hugeint, int128":                           {Kind: Int128},
	"utinyint, uint8":                           {Kind: Uint8},
	"usmallint, uint16":                         {Kind: Uint16},
	"uinteger, uint32":                          {Kind: Uint32},
	"ubigint, uint64":                           {Kind: Uint64},
	"real, float, float4, float32":              {Kind: Float32},
	"double, double precision, float8, float64": {Kind: Float64},
	"decimal, numeric, number":                  {Kind: Decimal},
	"text, string, varchar, character varying":  {Kind: String},
	"char, character, bpchar":                   {Kind: String, Name: "char"},
	"binary, varbinary, bytea, bytes, blob":     {Kind: Binary},
	"date":                                      {Kind: Date},
	"time, time without time zone":              {Kind: Time},
	"timetz, time with time zone":               {Kind: Time, Zone: "UTC"},
	"timestamp, timestamp without time zone, timestamp_ntz, datetime": {Kind: Timestamp},
	"timestamptz, timestamp with time zone, timestamp_tz":             {Kind: Timestamp, Zone: "UTC"},
	"interval": {Kind: Interval},
	"uuid":     {Kind: UUID},
	"inet":     {Kind: INET},
	"json":     {Kind: JSON},
	"jsonb":    {Kind: JSONB},
	"variant":  {Kind: JSON, Name: "variant"},
})

var postgresTypeNames = namesOfTypes(map[string]Type{
	"float":                      {Kind: Float64},
	"varchar, character varying": {Kind: String, Name: "varchar"},
})

// engineTypeNames holds the names that mean something else on one engine.
var engineTypeNames = map[Engine]map[string]Type{
	Postgres: postgresTypeNames,
	Redshift: namesOfTypes(map[string]Type{"float": {Kind: Float64}}),
	DuckDB: namesOfTypes(map[string]Type{
		"null":                    {Kind: Int32}, // as a bare NULL is stored
		"decimal, numeric":        {Kind: Decimal, Precision: 18, Scale: 3, HasScale: true},
		"char, character, bpchar": {Kind: String},
	}),
	Snowflake: namesOfTypes(map[string]Type{
		"int, integer, bigint, smallint, tinyint, byteint": {Kind: Decimal},
		"real, float, float4":                              {Kind: Float64},
		"char, character":                                  {Kind: String},
		"timestamp_ltz":                                    {Kind: Timestamp, Zone: "local"},
		"object":                                           {Kind: JSON, Name: "object"},
		"array":                                            {Kind: JSON, Name: "array"},
	}),
	BigQuery: namesOfTypes(map[string]Type{
		"int, integer, smallint, tinyint, byteint": {Kind: Int64},
		"float":                  {Kind: Float64},
		"bignumeric, bigdecimal": {Kind: Decimal, Name: "bignumeric"},
		"timestamp":              {Kind: Timestamp, Zone: "UTC"},
	}),
	Databricks: namesOfTypes(map[string]Type{
		"timestamp, timestamp_ltz": {Kind: Timestamp, Zone: "UTC"},
		"decimal, numeric":         {Kind: Decimal, Precision: 10, HasScale: true},
	}),
	ClickHouse: namesOfTypes(map[string]Type{"int8": {Kind: Int8}}),
}
