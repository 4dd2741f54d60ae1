package databricks

import (
	"fmt"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
)

// literal hides each $, since the server replaces ${name} before it parses.
func literal(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`, `$`, `\u0024`).Replace(text) + "'"
}

func (*server) Quote(segments ...string) string {
	path := warehouse.Joined(segments, ".", func(name string) string {
		return "`" + strings.ReplaceAll(name, "`", "``") + "`"
	})
	if strings.Contains(path, "${") {
		return "IDENTIFIER(" + literal(path) + ")"
	}
	return path
}

func (s *server) Subquery(query string, schema model.Schema) (string, []string) {
	return warehouse.Renaming(query, schema, s.Quote)
}

func (*server) Exact(value string, t model.Type) string {
	if t.Kind.IsInteger() || t.Kind == model.Float64 || t.Kind == model.Boolean {
		return value
	}
	return warehouse.Lists{
		Transform: "transform(%s, %s -> %s)", Entries: "map_entries(%s)", List: "array(%s)", JSON: "to_json(%s)",
		Field:  func(value string, t model.Type, n int) string { return value + "[" + literal(t.Fields[n].Name) + "]" },
		Scalar: textOf,
	}.Text(value, t)
}

func textOf(value string, t model.Type) string {
	switch words, _, _ := warehouse.SplitType(t.Name); {
	case t.Kind == model.Float32:
		value = "CAST(" + value + " AS DOUBLE)"
	case t.Kind == model.Timestamp && t.Zone != "":
		value = "unix_micros(" + value + ")"
	case t.Kind == model.Binary:
		return "hex(" + value + ")"
	case t.Kind == model.JSON:
		return "to_json(" + value + ")"
	case strings.HasPrefix(t.Name, "struct<"):
		return "to_json(" + value + ", map('timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSSXXX', " +
			"'timestampNTZFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS'))"
	case words == "geometry" || words == "geography":
		return extendedWKB(value)
	case strings.Contains(words, "collate"): // texts of two collations cannot share a list
		return "(CAST(" + value + " AS STRING) COLLATE UTF8_BINARY)"
	}
	return "CAST(" + value + " AS STRING)"
}

// extendedWKB is SQL for a shape as PostGIS and Snowflake spell it: little-endian WKB in hex, with
// any SRID after its type, whose last byte then says so. Plain WKB would make two places on Earth equal.
func extendedWKB(value string) string {
	srid := fmt.Sprintf("regexp_replace(lpad(hex(st_srid(%s)), 8, '0'), '(..)(..)(..)(..)', '$4$3$2$1')", value)
	return fmt.Sprintf("CASE WHEN st_srid(%[1]s) = 0 THEN %[2]s "+
		"ELSE concat(left(%[2]s, 8), '20', %[3]s, substr(%[2]s, 11)) END", value, "hex(st_asbinary("+value+"))", srid)
}
