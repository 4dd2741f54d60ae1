package drivertest

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Table has three nullable columns: a 64-bit integer, text and a 64-bit float.
type Table struct {
	Name    string
	Columns [3]string
	// Rows hold an int64, a string and a float64, or nil.
	Rows [][3]any
}

// A Dialect is as much of a database's SQL as it takes to store a [Table].
type Dialect struct {
	Types [3]string
	// Identifier quotes a column's name, and Literal a string.
	Identifier, Literal func(string) string
	// Suffix follows CREATE TABLE's list of columns.
	Suffix string
}

// Standard is the SQL of Postgres, SQLite and DuckDB.
var Standard = Dialect{
	Types:      [3]string{"BIGINT", "TEXT", "DOUBLE PRECISION"},
	Identifier: func(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` },
	Literal:    func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" },
}

// SQL lists the statements that create and fill the table, under a name that is already quoted.
func (t Table) SQL(d Dialect, name string) []string {
	var columns []string
	for i, column := range t.Columns {
		columns = append(columns, d.Identifier(column)+" "+d.Types[i])
	}
	statements := []string{fmt.Sprintf("CREATE TABLE %s (%s) %s", name, strings.Join(columns, ", "), d.Suffix)}
	for rows := range slices.Chunk(t.Rows, 5000) {
		var tuples []string
		for _, row := range rows {
			tuples = append(tuples, fmt.Sprintf("(%s, %s, %s)", d.value(row[0]), d.value(row[1]), d.value(row[2])))
		}
		statements = append(statements, fmt.Sprintf("INSERT INTO %s VALUES %s", name, strings.Join(tuples, ", ")))
	}
	return statements
}

func (d Dialect) value(value any) string {
	switch v := value.(type) {
	case nil:
		return "NULL"
	case string:
		return d.Literal(v)
	case float64:
		return strconv.FormatFloat(v, 'e', -1, 64)
	}
	return fmt.Sprint(value)
}

var plainColumns = [3]string{"id", "note", "amount"}

// plainTable holds values that careless readers round, trim or confuse.
func plainTable() Table {
	return Table{"plain", plainColumns, [][3]any{
		{int64(-math.MaxInt64), "", 0.1},
		{int64(0), nil, nil},
		{int64(1), "NULL", 0.30000000000000004},
		{int64(2), " padded ", -1.5e-300},
		{int64(3), `it's "quoted", \ and %s ? $1`, 1.7976931348623157e308},
		{int64(4), "two\nlines\tand a tab", 2.5},
		{int64(1<<53 + 1), "Ünï 東京 🦆", 9007199254740992.0},
		{int64(math.MaxInt64), "0042", 1e-5},
	}}
}

func emptyTable() Table { return Table{Name: "empty", Columns: plainColumns} }

func longTable(rows int) Table {
	table := Table{Name: "many", Columns: plainColumns}
	for i := range rows {
		table.Rows = append(table.Rows, [3]any{int64(i), "row " + strconv.Itoa(i), float64(i) + 0.5})
	}
	return table
}

// hostileTables each use one awkward name, for the table and for a column.
func hostileTables(holds func(string) bool) (tables []Table) {
	for i, name := range []string{
		"Mixed Case", "stock.v2", "order", `say "hi"`, "it's", "back`tick", `back\slash`, "100%_?", "größe",
		`x"; DROP TABLE plain; --`, "x'); DROP TABLE plain; --",
	} {
		if holds == nil || holds(name) {
			tables = append(tables, Table{name, [3]string{"id", name, "amount"}, [][3]any{{int64(i), name, 0.5}}})
		}
	}
	return tables
}
