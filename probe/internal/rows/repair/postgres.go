package repair

import (
	"fmt"
	"strings"
	"unicode"

	"driftline/model"
)

type postgres struct{}

func (postgres) command() string { return "psql -v ON_ERROR_STOP=1 -f FILE DATABASE" }

func (postgres) frame(bool) (opening, closing []string) {
	return []string{
		"SET client_encoding = 'UTF8'", "BEGIN",
		"SET LOCAL TimeZone = 'UTC'", "SET LOCAL DateStyle = 'ISO'", "SET LOCAL IntervalStyle = 'postgres'",
	}, []string{"COMMIT"}
}

func (postgres) name(segments ...string) string { return quoteNames(`"`, segments) }

func (p postgres) literal(v value, c *column) string {
	switch {
	case c.declared.Type.Name == "money": // whose text depends on the locale
		return "CAST(" + v.text + " AS money)"
	case v.kind == model.Boolean, v.kind == model.Int128, v.kind == model.Decimal:
		return v.text
	}
	input := p.input(v)
	if !strings.Contains(input, `\`) && !strings.ContainsFunc(input, unicode.IsControl) {
		return quote(input)
	}
	// An E string means the same under either setting of standard_conforming_strings.
	var escaped strings.Builder
	for _, r := range input {
		switch {
		case r == '\\':
			escaped.WriteString(`\\`)
		case r == '\n':
			escaped.WriteString(`\n`)
		case unicode.IsControl(r):
			fmt.Fprintf(&escaped, `\u%04X`, r)
		default:
			escaped.WriteRune(r)
		}
	}
	return "E" + quote(escaped.String())
}

var escapeElement = strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace

// input is the text from which the server reads a value.
func (p postgres) input(v value) string {
	if v.kind == model.Binary {
		return fmt.Sprintf(`\x%x`, v.text)
	}
	if v.kind != model.Array {
		return v.text
	}
	elements := make([]string, len(v.items))
	for i, item := range v.items {
		switch item.kind {
		case model.Null:
			elements[i] = "NULL"
		case model.Array, model.Int128:
			elements[i] = p.input(item)
		default:
			elements[i] = `"` + escapeElement(p.input(item)) + `"`
		}
	}
	return "{" + strings.Join(elements, ",") + "}"
}

func (postgres) same(c *column, literal string) string {
	switch t := c.declared.Type; {
	case literal == sqlNull && t.Kind == model.Unknown: // IS NULL is also true of a composite of NULLs
		return "num_nulls(" + c.sql + ") = 1"
	case literal == sqlNull, isExact(t):
		return equals(c, literal)
	case t.Kind == model.String && (t.Name == "" || t.Name == "varchar"):
		return c.sql + ` COLLATE "C" = ` + literal
	}
	// Some types have no =. The CASE gives the literal the column's type, whatever its name and schema.
	return fmt.Sprintf(`%[1]s::text COLLATE "C" = (CASE WHEN false THEN %[1]s ELSE %[2]s END)::text`, c.sql, literal)
}

func (postgres) onlyOne(t *table, condition string) string {
	return fmt.Sprintf("(tableoid, ctid) = (SELECT tableoid, ctid FROM %s WHERE %s LIMIT 1)", t.sql, condition)
}

func (postgres) together(statements []string) []string {
	last := len(statements) - 1
	parts := make([]string, last)
	for i := range parts {
		parts[i] = fmt.Sprintf("step%d AS (%s)", i+1, statements[i])
	}
	return []string{"WITH " + strings.Join(parts, ",\n  ") + "\n  " + statements[last]}
}
