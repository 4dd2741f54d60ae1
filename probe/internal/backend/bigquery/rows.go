package bigquery

import (
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
)

func quoted(text, quote string) string {
	return quote + strings.NewReplacer(`\`, `\\`, quote, `\`+quote, "\n", `\n`, "\r", `\r`, "\x00", `\x00`).
		Replace(text) + quote
}

func (*server) Quote(segments ...string) string {
	return warehouse.Joined(segments, ".", func(name string) string { return quoted(name, "`") })
}

func (s *server) Subquery(query string, schema model.Schema) (string, []string) {
	return warehouse.Enclosed(query) + " AS " + s.Quote("q"), schema.Names()
}

func (*server) Exact(value string, t model.Type) string {
	if t.Kind == model.Timestamp && t.Scale > 6 { // which the API would round to microseconds
		return "FORMAT_TIMESTAMP('%E4Y-%m-%d %H:%M:%E12S', " + value + ", 'UTC')"
	}
	return value
}
