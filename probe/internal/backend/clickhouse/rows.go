package clickhouse

import (
	"fmt"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
)

func quoted(text, quote string) string {
	return quote + strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), quote, `\`+quote) + quote
}

func literal(text string) string { return quoted(text, "'") }

func (*server) Quote(segments ...string) string {
	return warehouse.Joined(segments, ".", func(name string) string { return quoted(name, "`") })
}

func (s *server) Subquery(query string, schema model.Schema) (string, []string) {
	return warehouse.Enclosed(query) + " AS " + s.Quote("q"), schema.Names()
}

func (*server) Exact(value string, t model.Type) string {
	text := warehouse.Lists{
		Transform: "arrayMap(%[2]s -> %[3]s, %[1]s)", Entries: "arrayZip(mapKeys(%[1]s), mapValues(%[1]s))",
		List: "[%s]", JSON: "toJSONString(%s)",
		Field: func(value string, _ model.Type, n int) string {
			return fmt.Sprintf("tupleElement(%s, %d)", value, n+1)
		},
		Scalar: textOf,
	}.Text(value, t)
	return "CAST(" + text + " AS Nullable(String))"
}

func textOf(value string, t model.Type) string {
	switch words, _, _ := warehouse.SplitType(t.Name); {
	case t.Kind == model.Timestamp: // on a zone's clock, one hour a year would come twice
		return "toString(" + value + ", 'UTC')"
	case t.Kind == model.Float32:
		return "toString(toFloat64(" + value + "))"
	case words == "fixedstring": // toString would drop its closing zero bytes
		return "unhex(hex(" + value + "))"
	case words == "variant" || words == "dynamic": // as plain text, 1 would equal '1'
		return fmt.Sprintf("if(%[1]s IS NULL, NULL, concat(toString(%[2]sType(%[1]s)), ':', toString(%[1]s)))",
			value, words)
	case words == "aggregatefunction":
		return "hex(toString(" + value + "))"
	}
	return "toString(" + value + ")"
}
