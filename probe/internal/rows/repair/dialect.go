package repair

import (
	"fmt"
	"strings"
	"unicode"

	"driftline/model"
)

// A dialect spells statements for one engine.
type dialect interface {
	// command is how a person runs the script.
	command() string
	// frame gives the statements before and after all the others.
	frame(hasForeignKeys bool) (opening, closing []string)
	name(segments ...string) string
	// literal spells a value, which is not NULL and fits the column.
	literal(v value, c *column) string
	// same is true only where a column holds what was read as this literal, whatever its collation.
	same(c *column, literal string) string
	// onlyOne follows WHERE, and picks one of the rows that meet a condition. It gives "" if it cannot.
	onlyOne(t *table, condition string) string
	// together has foreign keys checked only after all of some statements. It gives nil if it cannot.
	together(statements []string) []string
}

var dialects = map[model.Engine]dialect{
	model.Postgres: postgres{}, model.MySQL: mysql{}, model.SQLite: sqlite{}, model.DuckDB: duckdb{},
}

// Supports reports whether a script can be written for an engine.
func Supports(engine model.Engine) bool { return dialects[engine] != nil }

func quoteNames(mark string, segments []string) string {
	quoted := make([]string, len(segments))
	for i, segment := range segments {
		quoted[i] = mark + strings.ReplaceAll(segment, mark, mark+mark) + mark
	}
	return strings.Join(quoted, ".")
}

func quote(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

// quoteControls quotes text for an engine that has no escapes. It keeps control characters out of the
// script, where a client or an editor might change them. character names the function that makes one.
func quoteControls(s, character string) string {
	at := strings.IndexFunc(s, unicode.IsControl)
	if at < 0 {
		return quote(s)
	}
	control := []rune(s[at:min(at+2, len(s))])[0]
	mark := fmt.Sprintf("<%d>", control)
	for n := 2; strings.Contains(s, mark); n++ {
		mark = fmt.Sprintf("<%d:%d>", control, n)
	}
	rest := quoteControls(strings.ReplaceAll(s, string(control), mark), character)
	return fmt.Sprintf("replace(%s, '%s', %s(%d))", rest, mark, character, control)
}

// isExact reports whether = on a type tells apart all the values that a comparison does.
func isExact(t model.Type) bool {
	switch t.Kind {
	case model.Boolean, model.Binary, model.Date, model.Time, model.Timestamp, model.UUID:
		return true
	case model.Array:
		return isExact(*t.Elem)
	}
	return t.Kind.IsNumeric()
}
