package duckdb

import (
	"fmt"
	"path/filepath"
	"testing"

	"driftline/model"
	"driftline/probe/internal/testkit/drivertest"
)

var typeCases = []drivertest.TypeCase{
	{"HUGEINT", "int128", "-170141183460469231731687303715884105728", "-170141183460469231731687303715884105728"},
	{"UHUGEINT", "decimal(39, 0, 'uhugeint')", "'340282366920938463463374607431768211455'",
		"340282366920938463463374607431768211455"},
	{"UBIGINT", "uint64", "18446744073709551615", "18446744073709551615"},
	{"DECIMAL(38,2)", "decimal(38, 2)", "70000000000000000.01", "70000000000000000.01"},
	{"FLOAT", "float32", "'nan'", "nan"},
	{"VARCHAR COLLATE NOCASE", "string", "'Ant'", "Ant"},
	{"ENUM('it''s', 'a, b')", "string('ENUM(''it''''s'', ''a, b'')')", "'a, b'", "a, b"},
	{"UUID", "uuid", "'00000000-0000-0000-0000-00000000000A'", "00000000-0000-0000-0000-00000000000a"},
	{"TIME", "time(6)", "'00:00:01.000001'", "1000001000"},
	{"TIME", "time(6)", "'24:00:00'", "86400000000000"},
	{"TIME_NS", "time(9)", "'00:00:01.000000001'", "1000000001"},
	{"TIMESTAMP_S", "timestamp(0)", "'2031-05-06 08:15:00'", "2031-05-06 08:15:00"},
	{"TIMESTAMP_NS", "timestamp(9)", "'2031-05-06 08:15:00.123456789'", "2031-05-06 08:15:00.123456789"},
	{"TIMESTAMPTZ", "timestamp('UTC', 6)", "'2031-05-06 09:00:00+02'", "2031-05-06 07:00:00"},
	{"TIMESTAMPTZ", "timestamp('UTC', 6)", "'-infinity'", "-infinity"},
	{"INTERVAL", "interval('calendar')", "'14 months 3 days 1 second'", "1 year 2 months 3 days 00:00:01"},
	{"INT[2]", "array(2)<int32>", "[1, NULL]", "[1, NULL]"},
	{"MAP(TEXT, TIME[])",
		"map<string, array<time(6)>>", "MAP {'k': ['00:00:01'::TIME]}", "[{'f0': k, 'f1': [1000000000]}]"},
	{`STRUCT("a, ""b""" INT, "c: d" STRUCT(e TEXT))`,
		`struct<a, "b": int32, c: d: struct<e: string>>`, "(1, NULL)", "{'f0': 1, 'f1': NULL}"},
	{"UNION(n INT, s TEXT)", "unknown('UNION(n INTEGER, s VARCHAR)')", "'1'", `{"s":"1"}`},
}

func TestTypes(t *testing.T) {
	file := filepath.Join(t.TempDir(), "db")
	write(t, file, append(drivertest.TypesSQL("t", typeCases), "CREATE VIEW v AS FROM t")...)
	drivertest.CheckTypes(t, Open, tableIn(file, "t"), typeCases)
	drivertest.CheckTypes(t, Open, tableIn(file, "v"), typeCases)
}

// DuckDB's own table of every type holds the least value of each, the greatest, and NULL.
func TestEveryTypeKeepsItsValuesApart(t *testing.T) {
	source := tableIn(":memory:")
	source.Query = "FROM test_all_types()"
	drivertest.CheckRecordable(t, drivertest.Schema(t, Open, source, model.OwnReading))
	got, err := drivertest.Read(t, Open, source)
	if err != nil {
		t.Fatal(err)
	}
	for i, column := range got.Columns {
		least, greatest, null := got.Values[0][i], got.Values[1][i], got.Values[2][i]
		if least == greatest && column.Name != "empty_struct" || least == drivertest.Null || null != drivertest.Null {
			t.Errorf("%s holds %q, %q and %q", column.Name, least, greatest, null)
		}
	}
}

func TestACollationDoesNotReachTheEngine(t *testing.T) {
	file := filepath.Join(t.TempDir(), "db")
	write(t, file, "CREATE TABLE t (k TEXT COLLATE NOCASE); INSERT INTO t VALUES ('ant'), ('Bee')")
	if got, err := drivertest.Read(t, Open, tableIn(file, "t")); err != nil ||
		fmt.Sprint(got.Values) != "[[Bee] [ant]]" {
		t.Errorf("sorted as %v, %v", got.Values, err)
	}
}
