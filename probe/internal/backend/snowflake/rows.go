package snowflake

import (
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/backend/warehouse"
)

func literal(text string) string {
	return "'" + strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), "'", "''") + "'"
}

func (*server) Quote(segments ...string) string { return sqldb.Quote(segments...) }

func (s *server) Subquery(query string, schema model.Schema) (string, []string) {
	return warehouse.Renaming(query, schema, s.Quote)
}

// Exact leaves alone the types that the client reads exactly.
func (*server) Exact(value string, t model.Type) string {
	switch words, _, _ := warehouse.SplitType(t.Name); {
	case t.Kind == model.JSON: // on one line, as other engines give it
		return "TO_JSON(CAST(" + value + " AS VARIANT))"
	case words == "vector":
		return "TO_JSON(CAST(" + value + " AS ARRAY))"
	case words == "geography" || words == "geometry": // whose text is rounded
		return "HEX_ENCODE(ST_ASEWKB(" + value + "))"
	case t.Kind == model.Decimal || t.Kind == model.UUID || t.Kind == model.Unknown:
		return "CAST(" + value + " AS VARCHAR)"
	}
	return value
}
