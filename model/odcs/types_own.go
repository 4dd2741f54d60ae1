package odcs

import (
	"regexp"
	"strings"
	"sync"

	"driftline/model"
)

func anyOf(names ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^(?:" + strings.Join(names, "|") + ")$") })
}

// ownTypes has the types that go by one name on an engine, and that no kind tells apart from every other.
var ownTypes = map[model.Engine]func() *regexp.Regexp{
	model.Postgres: anyOf("point|line|lseg|box|path|polygon|circle|xml|tsvector|tsquery|jsonpath",
		"(int4|int8|num|ts|tstz|date)(multi)?range|citext|hstore|ltree|geometry|geography|(half|sparse)?vec(tor)?",
		"money|bit|bit varying|cidr|macaddr8?|name|oid|pg_lsn|interval .+",
		"reg(class|collation|config|dictionary|namespace|oper|operator|proc|procedure|role|type)"),
	model.Redshift: anyOf("super|geometry|geography|hllsketch"),
	model.MySQL: anyOf("(tiny|medium|long)(text|blob)|blob|(var)?binary",
		"mediumint|(mediumint|decimal|float|double) unsigned",
		"bit|year|enum|set|inet[46]|vector|geometry(collection)?|(multi)?(point|linestring|polygon)"),
	model.DuckDB: anyOf("enum|union|bit|uhugeint|bignum"),
	model.Trino:  anyOf("interval .+|ipaddress|(p4)?hyperloglog|[qt]digest|setdigest|geometry|sphericalgeography"),
	model.ClickHouse: anyOf("uint128|u?int256|bfloat16|fixedstring|enum8|enum16|ipv[46]|dynamic|aggregatefunction",
		"point|ring|(multi)?(linestring|polygon)"),
	model.Snowflake:  anyOf("geometry|geography|vector"),
	model.Databricks: anyOf("interval .+|geometry|geography"),
	model.BigQuery:   anyOf("geography|range"),
}

func (r typeRules) isOwn(p physical) bool {
	own := ownTypes[r.engine]
	return own != nil && own().MatchString(p.words)
}

// standsFor reports whether a declared name is a general one for an engine's own type of the same kind.
func (r typeRules) standsFor(want, native physical) bool {
	switch want.words {
	case "string":
		return r.engine != model.ClickHouse // where it is a type of its own
	case "bytes", "bytea":
		return true
	case "inet":
		return r.engine != model.Postgres
	case "json":
		return native.words == "longtext" // as in MariaDB
	}
	return want.words == "interval"
}

// isSameName lets either name leave out the type's schema, as Postgres does for one on the search path.
func isSameName(a, b string) bool {
	return a == b || strings.HasSuffix(a, "."+b) || strings.HasSuffix(b, "."+a)
}
