package drivertest

import (
	"fmt"
	"strings"
	"testing"

	"driftline/model"
	"driftline/probe/internal/driver"
)

// A TypeCase is one of a database's types, and how it is read.
type TypeCase = struct {
	Declared string
	Own      string // the type under our own reading
	Literal  string // SQL for a value
	Stored   string // that value in the engine, as DuckDB's text
}

// TypesSQL lists the statements that make a table with a column for each case,
// a row of their values and then a row of NULLs.
func TypesSQL(name string, cases []TypeCase) []string {
	columns, values := []string{"id INT"}, []string{"1"}
	for i, c := range cases {
		columns = append(columns, fmt.Sprintf("c%d %s", i, c.Declared))
		values = append(values, c.Literal)
	}
	return []string{
		fmt.Sprintf("CREATE TABLE %s (%s)", name, strings.Join(columns, ", ")),
		fmt.Sprintf("INSERT INTO %s VALUES (%s)", name, strings.Join(values, ", ")),
		fmt.Sprintf("INSERT INTO %s (id) VALUES (2)", name),
	}
}

// CheckTypes reads the table that [TypesSQL] made.
func CheckTypes(t *testing.T, open driver.Opener, source model.Source, cases []TypeCase) {
	t.Helper()
	schema := Schema(t, open, source, model.OwnReading)
	CheckRecordable(t, schema)
	got, err := Read(t, open, source)
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range cases {
		if own := schema[i+1].Type.String(); own != c.Own {
			t.Errorf("%s is %s, want %s", c.Declared, own, c.Own)
		}
		if value, null := got.Values[0][i+1], got.Values[1][i+1]; value != c.Stored || null != Null {
			t.Errorf("%s holds %q and %q, want %q and NULL", c.Declared, value, null, c.Stored)
		}
	}
}
