package contract

import (
	"fmt"
	"slices"
	"strings"
)

// storage gives each family's stored type, in the order of storageColumns.
// Sizes and an array's element are filled in as by fmt.
var (
	storageColumns = []Warehouse{DuckDB, Postgres, ClickHouse, Snowflake, BigQuery, Databricks, Parquet}
	storage        = map[family][7]string{
		boolean:  {"BOOLEAN", "boolean", "Bool", "BOOLEAN", "BOOL", "BOOLEAN", "Boolean"},
		smallint: {"SMALLINT", "smallint", "Int16", "NUMBER(38,0)", "INT64", "SMALLINT", "Int16"},
		integer:  {"BIGINT", "bigint", "Int64", "NUMBER(38,0)", "INT64", "BIGINT", "Int64"},
		decimal: {"DECIMAL(%d,%d)", "numeric(%d,%d)", "Decimal(%d, %d)", "NUMBER(%d,%d)", "NUMERIC(%d,%d)",
			"DECIMAL(%d,%d)", "Decimal128(%d, %d)"},
		float:   {"DOUBLE", "double precision", "Float64", "FLOAT", "FLOAT64", "DOUBLE", "Float64"},
		text:    {"VARCHAR", "text", "String", "VARCHAR", "STRING", "STRING", "Utf8"},
		varchar: {"VARCHAR", "varchar(%d)", "String", "VARCHAR(%d)", "STRING(%d)", "STRING", "Utf8"},
		date:    {"DATE", "date", "Date32", "DATE", "DATE", "DATE", "Date32"},
		clock:   {"TIME", "time", "String", "TIME(9)", "TIME", "STRING", "Time64"},
		zonedStamp: {"TIMESTAMP WITH TIME ZONE", "timestamptz", "DateTime64(6, 'UTC')", "TIMESTAMP_TZ(9)", "TIMESTAMP",
			"TIMESTAMP", "Timestamp, UTC"},
		naiveStamp: {"TIMESTAMP", "timestamp", "DateTime64(6)", "TIMESTAMP_NTZ(9)", "DATETIME", "TIMESTAMP_NTZ",
			"Timestamp"},
		document: {"JSON", "jsonb", "String", "VARIANT", "JSON", "VARIANT", "Utf8"},
		uuid:     {"UUID", "uuid", "UUID", "VARCHAR(36)", "STRING", "STRING", "Utf8"},
		binary:   {"BLOB", "bytea", "String", "BINARY", "BYTES", "BINARY", "Binary"},
		array:    {"%s[]", "%s[]", "Array(%s)", "ARRAY", "ARRAY<%s>", "ARRAY<%s>", "List(%s)"},
	}
)

// stored is the type with which w creates a column declared t, less ClickHouse's Nullable(...).
func (w Warehouse) stored(t portable) string {
	fill := func(f family, args ...any) string {
		pattern := storage[f][slices.Index(storageColumns, w)]
		return fmt.Sprintf(pattern, args[:strings.Count(pattern, "%")]...)
	}
	switch {
	case t.array:
		return fill(array, w.stored(t.element()))
	case t.family == passthrough && w == ClickHouse:
		return peelClickHouse(t.native)
	case t.family == passthrough:
		return t.native
	case t.family == decimal && w == BigQuery:
		digits := max(t.size, t.scale+1)
		if t.scale > 9 || digits-t.scale > 29 {
			return "BIG" + fill(decimal, digits, t.scale)
		}
		return fill(decimal, digits, t.scale)
	}
	return fill(t.family, t.size, t.scale)
}

// agrees reports whether w stores a declared and a live type the same way.
func (w Warehouse) agrees(declared, live portable) bool {
	if declared == live {
		return true
	}
	a, b := lowerASCII(w.stored(declared)), lowerASCII(w.stored(live))
	if w == BigQuery { // its catalog puts a blank after each comma
		a, b = strings.ReplaceAll(a, ", ", ","), strings.ReplaceAll(b, ", ", ",")
	}
	return a == b
}
