package trino

import (
	"fmt"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/backend/warehouse"
)

func (*server) Quote(segments ...string) string { return sqldb.Quote(segments...) }

func (s *server) Subquery(query string, schema model.Schema) (string, []string) {
	return warehouse.Renaming(query, schema, s.Quote)
}

func (*server) Exact(value string, t model.Type) string {
	if t.Kind.IsInteger() || t.Kind == model.Float64 || t.Kind == model.Boolean {
		return value
	}
	return warehouse.Lists{
		Transform: "transform(%s, %s -> %s)", Entries: "map_entries(%s)", List: "ARRAY[%s]",
		JSON:   "json_format(CAST(%s AS JSON))",
		Field:  func(value string, _ model.Type, n int) string { return fmt.Sprintf("%s[%d]", value, n+1) },
		Scalar: textOf,
	}.Text(value, t)
}

func textOf(value string, t model.Type) string {
	switch words, _, _ := warehouse.SplitType(t.Name); {
	case t.Kind == model.Float32: // whose own text has too few digits
		value = "CAST(" + value + " AS DOUBLE)"
	case t.Kind == model.Timestamp && t.Zone != "":
		value += " AT TIME ZONE 'UTC'"
	case t.Unit == "ms":
		value = "to_milliseconds(" + value + ")"
	case t.Kind == model.Binary:
		return "to_hex(" + value + ")"
	case t.Kind == model.JSON:
		return "json_format(" + value + ")"
	case words == "geometry":
		return "ST_AsText(" + value + ")"
	case words == "sphericalgeography":
		return "ST_AsText(to_geometry(" + value + "))"
	case words == "hyperloglog", words == "p4hyperloglog", words == "qdigest", words == "tdigest", words == "setdigest":
		return "to_hex(CAST(" + value + " AS VARBINARY))"
	}
	return "CAST(" + value + " AS VARCHAR)"
}
