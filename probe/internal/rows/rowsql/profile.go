package rowsql

import (
	"fmt"

	"driftline/model"
	"driftline/model/compare"
)

// FiguresPerColumn is how many figures [Query.Profile] gives of a column.
const FiguresPerColumn = 5

// Profile selects one row: for each column of a side as it was read, its NULLs, total, least and greatest
// value and distinct values. A figure that does not suit the column's type is NULL.
func (q *Query) Profile(name compare.Side) string {
	var figures []string
	for i, column := range Columns(q.plan) {
		value := Value{fmt.Sprintf("r%d", i), column.On(name).Read}
		const none = "nullif(0, 0)" // a bare NULL has no type that every driver can read
		total, least, greatest, distinct := none, none, none, none
		kind := value.Type.Kind
		if kind.IsNumeric() {
			total = "sum(" + q.summable(value) + ")"
		}
		if kind.IsNumeric() || isInstant(value.Type) {
			least, greatest = "min("+value.SQL+")", "max("+value.SQL+")"
		}
		if kind == model.String || kind == model.Boolean {
			distinct = "count(DISTINCT " + value.SQL + ")"
		}
		for _, figure := range [FiguresPerColumn]string{countIf(value.SQL + " IS NULL"), total, least, greatest, distinct} {
			figures = append(figures, fmt.Sprintf("%s AS f%d", figure, len(figures)))
		}
	}
	return fmt.Sprintf("SELECT %s\nFROM %s x", list(figures), q.Side(name))
}

// summable widens a number on a server, where a sum has the type of its terms.
func (q *Query) summable(value Value) string {
	server, isServer := q.dialect.(*Server)
	switch {
	case isServer && value.Type.Kind.IsInteger():
		return fmt.Sprintf("CAST(%s AS %s)", value.SQL, server.DecimalType(38, 0))
	case isServer && value.Type.Kind.IsFloat():
		return server.asFloat(value)
	}
	return value.SQL
}

// AsTexts spells every column of a query of the embedded engine as text.
func AsTexts(query string) string { return "SELECT CAST(COLUMNS(*) AS VARCHAR) FROM (" + query + ")" }
