package repair

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"driftline/model"
	"driftline/probe/internal/rows/textual"
)

type sqlite struct{}

func (sqlite) command() string { return "sqlite3 -bail DATABASE < FILE" }

func (sqlite) frame(bool) (opening, closing []string) { return []string{"BEGIN"}, []string{"COMMIT"} }

func (sqlite) name(segments ...string) string { return quoteNames(`"`, segments) }

func (sqlite) literal(v value, _ *column) string {
	switch {
	case v.kind == model.Boolean:
		return map[string]string{"false": "0", "true": "1"}[v.text]
	case v.kind == model.Binary:
		return fmt.Sprintf("x'%x'", v.text)
	case v.kind == model.Float64:
		return sqliteFloat(v.text)
	case v.kind != model.String:
		return v.text
	case !utf8.ValidString(v.text):
		return fmt.Sprintf("CAST(x'%x' AS TEXT)", v.text)
	}
	return quoteControls(v.text, "char")
}

// sqliteFloat spells a float so that SQLite reads the same one. Its parser can miss by the last bit where
// there are many digits or a large exponent, so such a float is a whole number times powers of two.
func sqliteFloat(spelled string) string {
	f := textual.ReadFloat(spelled, 64)
	if math.IsInf(f, 0) {
		return strings.Replace(spelled, "inf", "9e999", 1)
	}
	if len(spelled) <= 16 && !strings.Contains(spelled, "e") {
		return spelled
	}
	fraction, exponent := math.Frexp(f)
	operator := " * "
	if exponent -= 53; exponent < 0 {
		operator, exponent = " / ", -exponent
	}
	product := "CAST(" + strconv.FormatInt(int64(fraction*(1<<53)), 10) + " AS REAL)"
	for ; exponent > 0; exponent -= 62 {
		product += fmt.Sprintf("%s(1 << %d)", operator, min(exponent, 62))
	}
	return "(" + product + " /* " + spelled + " */)"
}

func (sqlite) same(c *column, literal string) string {
	switch kind := c.target.Kind; {
	case literal == sqlNull:
	case kind == model.Timestamp:
		return sameTime(c.sql, literal, len("2006-01-02 15:04:05."))
	case kind == model.Time:
		return sameTime(c.sql, literal, len("15:04:05."))
	case c.isTargetMixed:
		return fmt.Sprintf("%[1]s = %[2]s COLLATE BINARY AND typeof(%[1]s) = typeof(%[2]s)", c.sql, literal)
	case kind == model.String:
		return c.sql + " = " + literal + " COLLATE BINARY"
	}
	return equals(c, literal)
}

// sameTime compares text that may spell one time in several ways. SQLite's functions
// stop at the millisecond, so the fraction, which starts at point, is compared apart.
func sameTime(name, literal string, point int) string {
	fraction := func(text string) string {
		return fmt.Sprintf("CASE substr(%[1]s, %[2]d, 1) WHEN '.' THEN CAST(substr(%[1]s, %[2]d) AS REAL) ELSE 0 END",
			text, point)
	}
	return fmt.Sprintf("julianday(%s) = julianday(%s) AND %s = %s", name, literal, fraction(name), fraction(literal))
}

func (s sqlite) onlyOne(t *table, condition string) string {
	id := ""
	for _, alias := range []string{"oid", "_rowid_", "rowid"} {
		if !t.hasName(alias) {
			id = alias
		}
	}
	mayBeNull := func(name string) bool { return !t.Schema[t.Schema.Index(name)].Type.NotNull }
	if key := t.PrimaryKey(); key != nil && !slices.ContainsFunc(key, mayBeNull) { // as in a table WITHOUT ROWID
		names := make([]string, len(key))
		for i, name := range key {
			names[i] = s.name(name)
		}
		id = strings.Join(names, ", ")
	}
	if id == "" {
		return ""
	}
	return fmt.Sprintf("(%[1]s) = (SELECT %[1]s FROM %[2]s WHERE %[3]s LIMIT 1)", id, t.sql, condition)
}

func (sqlite) together(statements []string) []string {
	return slices.Concat([]string{"PRAGMA defer_foreign_keys = ON"}, statements)
}

// sqliteType is the type that a value takes in a column of SQLite, which has only one width of each.
func sqliteType(declared model.Type, v value) model.Type {
	switch kind := declared.Kind; {
	case kind == model.Decimal && textual.IsInteger(v.text), kind.IsInteger():
		return model.Type{Kind: model.Int64}
	case kind.IsNumeric():
		return model.Type{Kind: model.Float64}
	case kind == model.Time, kind == model.Timestamp:
		return model.Type{Kind: kind, Zone: declared.Zone, Scale: 9, HasScale: true}
	case kind == model.Boolean, kind == model.Binary, kind == model.Date:
		return model.Type{Kind: kind}
	}
	return model.Type{Kind: model.String}
}
