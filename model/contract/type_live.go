package contract

import (
	"cmp"
	"strings"

	"driftline/model"
)

// liveFamilies gives the family of each type name in a warehouse's catalog.
var liveFamilies = map[Warehouse]map[string]family{
	DuckDB: {
		"boolean": boolean, "tinyint": smallint, "utinyint": smallint, "smallint": smallint,
		"usmallint": integer, "integer": integer, "uinteger": integer, "bigint": integer, "decimal": decimal,
		"float": float, "double": float, "varchar": text, "date": date, "time": clock, "time_ns": clock,
		"timestamp with time zone": zonedStamp, "timestamp": naiveStamp, "timestamp_s": naiveStamp,
		"timestamp_ms": naiveStamp, "timestamp_ns": naiveStamp, "json": document, "uuid": uuid, "blob": binary,
	},
	Postgres: {
		"boolean": boolean, "smallint": smallint, "integer": integer, "bigint": integer, "numeric": decimal,
		"real": float, "double precision": float, "text": text, "character varying": varchar, "character": varchar,
		"bpchar": varchar, "date": date, "time without time zone": clock, "timestamp with time zone": zonedStamp,
		"timestamp without time zone": naiveStamp, "jsonb": document, "uuid": uuid, "bytea": binary,
	},
	ClickHouse: {
		"bool": boolean, "int16": smallint, "int64": integer, "decimal": decimal, "float64": float,
		"string": text, "date32": date, "json": document, "uuid": uuid,
	},
	Snowflake: {
		"boolean": boolean, "number": decimal, "float": float, "varchar": varchar, "text": varchar, "date": date,
		"time": clock, "timestamp_tz": zonedStamp, "timestamp_ntz": naiveStamp, "variant": document,
		"object": document, "binary": binary,
	},
	BigQuery: {
		"bool": boolean, "boolean": boolean, "int64": integer, "integer": integer, "numeric": decimal,
		"bignumeric": decimal, "float64": float, "float": float, "string": varchar, "date": date, "time": clock,
		"timestamp": zonedStamp, "datetime": naiveStamp, "json": document, "bytes": binary,
	},
	Databricks: {
		"boolean": boolean, "tinyint": smallint, "smallint": smallint, "int": integer, "bigint": integer,
		"decimal": decimal, "float": float, "double": float, "string": text, "varchar": varchar, "char": varchar,
		"date": date, "timestamp": zonedStamp, "timestamp_ntz": naiveStamp, "variant": document, "binary": binary,
	},
}

// snowflakeLongestText is the length that Snowflake shows for text with no limit.
const snowflakeLongestText = 16777216

// liveType is the portable type of a column of w. One that has none keeps its native name.
func (w Warehouse) liveType(column model.Column) portable {
	name := cmp.Or(column.Native, column.Type.String())
	if w == ClickHouse {
		name = peelClickHouse(name)
	}
	var t portable
	var ok bool
	if w == Parquet {
		t, ok = arrowType(column.Type)
	} else if element, isArray := w.elementOf(name); !isArray {
		t, ok = w.scalarType(name, column.Type)
	} else if t, ok = w.scalarType(element, model.Type{}); ok {
		t, ok = arrayOf(t)
	}
	if !ok {
		return nativeType(name)
	}
	return t
}

// elementOf returns the element's name if name is that of an array.
func (w Warehouse) elementOf(name string) (string, bool) {
	switch w {
	case DuckDB, Postgres:
		return strings.CutSuffix(name, "[]")
	case ClickHouse:
		element, ok := unwrap(name, "array(", ")")
		return peelClickHouse(element), ok
	case BigQuery, Databricks:
		return unwrap(name, "array<", ">")
	}
	return "", false
}

// scalarType reads a catalog's name for a type. Sizes that the name leaves out come from described.
func (w Warehouse) scalarType(native string, described model.Type) (portable, bool) {
	name, args, ok := splitType(native)
	sizes := numbersIn(args)
	if w == ClickHouse && args != nil {
		if t, ok := clickHouseType(name, *args); ok {
			return t, true
		}
	}
	f, known := liveFamilies[w][name]
	switch {
	case !ok || !known:
		return portable{}, false
	case f == decimal:
		if args == nil && w == BigQuery && name == "numeric" {
			return decimalType(maxDecimalDigits, 9)
		}
		if args == nil {
			sizes = []int{described.Precision, described.Scale}
		}
		sizes = append(sizes, 0, 0)
		if w == Snowflake && sizes[0] == maxDecimalDigits && sizes[1] == 0 {
			return portable{family: integer}, true
		}
		return decimalType(sizes[0], sizes[1])
	case f == varchar:
		length := append(sizes, described.Length)[0]
		if length == 0 || w == Snowflake && length >= snowflakeLongestText {
			return portable{family: text}, true
		}
		return portable{family: varchar, size: length}, true
	}
	// Snowflake shows a length on every binary column.
	ignoresSize := f == clock || f == zonedStamp || f == naiveStamp || f == binary && w == Snowflake
	return portable{family: f}, args == nil || ignoresSize
}

// clickHouseType reads the names whose meaning lies in their arguments.
func clickHouseType(name, args string) (portable, bool) {
	first, _, zoned := strings.Cut(args, ",")
	n := numbersIn(&first)
	switch {
	case len(n) == 0:
	case name == "datetime64" && zoned:
		return portable{family: zonedStamp}, n[0] == 6
	case name == "datetime64":
		return portable{family: naiveStamp}, n[0] == 6
	case name == "decimal32":
		return decimalType(9, n[0])
	case name == "decimal64":
		return decimalType(18, n[0])
	case name == "decimal128":
		return decimalType(maxDecimalDigits, n[0])
	}
	return portable{}, false
}

// peelClickHouse removes the wrappers that say how values are held and not what they are.
func peelClickHouse(name string) string {
	name, _ = unwrap(name, "lowcardinality(", ")")
	name, _ = unwrap(name, "nullable(", ")")
	return name
}

// unwrap returns what stands between a prefix, in any case, and a suffix; failing that, name.
func unwrap(name, prefix, suffix string) (string, bool) {
	if !strings.HasPrefix(lowerASCII(name), prefix) || !strings.HasSuffix(name, suffix) {
		return name, false
	}
	return name[len(prefix) : len(name)-len(suffix)], true
}
