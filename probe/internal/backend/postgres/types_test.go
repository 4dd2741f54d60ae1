package postgres

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"driftline/model"
	"driftline/probe/internal/testkit/drivertest"
	"driftline/probe/internal/testkit/testdb"
)

const userTypes = `CREATE TYPE mood AS ENUM ('sad', 'it''s fine'); CREATE TYPE "Loud" AS ENUM ('A'); CREATE TYPE pair AS (a int, b text);
	CREATE DOMAIN code AS varchar(5); CREATE DOMAIN moment AS timestamptz(3); CREATE DOMAIN counts AS int[];
	CREATE SCHEMA elsewhere; CREATE TYPE elsewhere.size AS ENUM ('s')`

var typeCases = []drivertest.TypeCase{
	{"boolean", "boolean", "true", "true"},
	{"smallint", "int16", "-32768", "-32768"},
	{"bigint", "int64", "-9223372036854775808", "-9223372036854775808"},
	{"oid", "uint32('oid')", "4294967295", "4294967295"},
	{"real", "float32", "0.1", "0.1"},
	{"float8", "float64", "'NaN'", "nan"},
	{"float8", "float64", "'-0'", "-0.0"},
	{"numeric(19,2)", "decimal(19, 2)", "70000000000000000.01", "70000000000000000.01"},
	{"numeric(5)", "decimal(5, 0)", "100", "100"},
	{"numeric(5,-2)", "decimal(5, -2)", "1200", "1200"},
	{"numeric(2,5)", "decimal(2, 5)", "0.00012", "0.00012"},
	{"numeric(6,2)", "decimal(6, 2)", "'NaN'", "NaN"},
	{"numeric(50,5)", "decimal(50, 5)", "1e40 + 0.5", "10000000000000000000000000000000000000000.5"},
	{"numeric", "decimal", "2.5", "2.5000000000"},
	{"numeric", "decimal", "1.000000000000001", "1.000000000000001"},
	{"numeric", "decimal", "'-Infinity'", "-Infinity"},
	{"money", "decimal('money')", "-1234.5", "-1234.50"},
	{"varchar(50)", "string(50)", "'K9 '", "K9 "},
	{"varchar", "string('varchar')", "''", ""},
	{"char(5)", "string(5, 'char')", "'K9'", "K9   "},
	{"bytea", "binary", `'\x00ff'`, `\x00\xFF`},
	{"bytea", "binary", `''`, ``},
	{"date", "date", "'0044-03-15 BC'", "0044-03-15 (BC)"},
	{"date", "date", "'infinity'", "infinity"},
	{"time(3)", "time(3)", "'24:00'", "86400000000000"},
	{"timetz", "unknown('time with time zone')", "'09:00+02'", "09:00:00+02"},
	{"timestamp", "timestamp(6)", "'2031-05-06 08:15:00.250001'", "2031-05-06 08:15:00.250001"},
	{"timestamp(0)", "timestamp(0)", "'-infinity'", "-infinity"},
	{"timestamptz", "timestamp('UTC', 6)", "'2031-05-06 09:00+02'", "2031-05-06 07:00:00"},
	{"interval", "interval('calendar')", "'14 months -1 day 1 second'", "1 year 2 months -1 day 00:00:01"},
	{"interval day to second(3)", "interval('day to second(3)')", "'0'", "00:00:00"},
	{"uuid", "uuid", "'00000000-0000-0000-0000-00000000000A'", "00000000-0000-0000-0000-00000000000a"},
	{"json", "json", `'{"b":1, "a":2}'`, `{"b":1, "a":2}`},
	{"jsonb", "jsonb", `'{"b":1, "a":2}'`, `{"a": 2, "b": 1}`},
	{"inet", "inet", "'192.0.2.1'", "192.0.2.1"},
	{"point", "unknown('point')", "'(0.1,2)'", "(0.1,2)"},
	{"int4range", "unknown('int4range')", "'[1,2]'", "[1,3)"},
	{"bit(3)", "unknown('bit(3)')", "'101'", "101"},
	{"int[]", "array<int32>", "'{1,NULL}'", "[1, NULL]"},
	{"int[]", "array<int32>", "'{}'", "[]"},
	{"int[]", "array<int32>", "'{{1,2},{3,4}}'", "[[1, 2], [3, 4]]"},
	{"int[]", "array<int32>", "'[0:1]={1,2}'", "[0:1]={1,2}"},
	{"varchar(9)[]", "array<string(9)>", `'{"NULL",NULL,"a,b",""}'`, "['NULL', NULL, 'a,b', '']"},
	{"numeric(4,1)[]", "array<decimal(4, 1)>", "'{1,2.5}'", "[1.0, 2.5]"},
	{"date[]", "array<date>", "'{2031-05-06,infinity}'", "[2031-05-06, infinity]"},
	{"box[]", "unknown('box[]')", "'{(1,1),(0,0)}'", "{(1,1),(0,0)}"},
	{"mood", `string('enum mood(sad, "it''s fine")')`, "'sad'", "sad"},
	{"pair", "unknown('pair(a integer, b text)')", "(1, 'x')", "(1,x)"},
	{"code", "string(5, 'domain code')", "'K9'", "K9"},
	{"moment", "unknown('domain moment of timestamp(3) with time zone')", "'2031-05-06 09:00+02'",
		"2031-05-06 07:00:00"},
	{"counts[]", "array<unknown('domain counts of integer[]')>", `'{"{1,2}"}'`, "['{1,2}']"},
}

func TestTypes(t *testing.T) {
	db := testdb.Postgres(t)
	db.Exec(t, userTypes)
	db.Exec(t, drivertest.TypesSQL("t", typeCases)...)
	// No default of the server's may change what is read.
	for _, setting := range []string{
		"TimeZone = 'Asia/Tokyo'", "DateStyle = 'German'", "IntervalStyle = 'iso_8601'", "extra_float_digits = -3",
		"bytea_output = 'escape'",
	} {
		db.Exec(t, "ALTER DATABASE "+db.Name+" SET "+setting)
	}
	drivertest.CheckTypes(t, Open, db.Table("t"), typeCases)
}

// everyType makes a table for each type that the server has, and for each of typeCases.
func everyType(t *testing.T) (db *testdb.Database, tables []string) {
	db = testdb.Postgres(t)
	db.Exec(t, userTypes)
	rows, _ := drivertest.Connect(t, Open, db.Connection).(*conn).db.Query(t.Context(), `
		SELECT format_type(t.oid, -1) FROM pg_type t LEFT JOIN pg_type e ON e.oid = t.typelem
		WHERE t.typtype <> 'p' AND coalesce(e.typtype, t.typtype) NOT IN ('p', 'c')`)
	types, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil || len(types) < 150 {
		t.Fatalf("%d types, %v", len(types), err)
	}
	for _, c := range typeCases {
		types = append(types, c.Declared)
	}
	var statements strings.Builder
	for i, declared := range append(types, "interval(3)", "interval year to month", "interval day", "timestamptz(0)[]",
		"varbit(4)") {
		tables = append(tables, fmt.Sprint("t", i))
		fmt.Fprintf(&statements, "CREATE VIEW t%d AS SELECT NULL::%s AS a;", i, declared)
	}
	db.Exec(t, statements.String())
	return db, tables
}

func TestEveryTypeIsRecordableAndDistinct(t *testing.T) {
	db, _ := everyType(t)
	tables, err := drivertest.Connect(t, Open, db.Connection).(*conn).Tables(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	nativeOf := map[string]string{}
	for _, table := range tables {
		drivertest.CheckRecordable(t, table.Schema)
		own, native := table.Schema[0].Type.String(), table.Schema[0].Native
		if other, seen := nativeOf[own]; seen && other != native {
			t.Errorf("a change from %s to %s would not show: both are %s", other, native, own)
		}
		nativeOf[own] = native
	}
}

func TestReadsAsXorqDoes(t *testing.T) {
	db, views := everyType(t)
	var tables []string
	var statements strings.Builder
	for _, view := range views {
		tables = append(tables, "of_"+view)
		fmt.Fprintf(&statements, "CREATE UNLOGGED TABLE of_%[1]s AS SELECT a, a AS b FROM %[1]s LIMIT 0; "+
			"ALTER TABLE of_%[1]s ALTER b SET NOT NULL;", view)
	}
	db.Exec(t, statements.String())
	params := db.Connection.Params
	port, _ := strconv.Atoi(params["port"])
	arguments := map[string]any{
		"host":     params["host"],
		"port":     port,
		"user":     params["user"],
		"password": params["password"],
		"database": db.Name,
	}
	drivertest.CheckXorq(t, Open, db.Connection, arguments, tables)
}

func TestAQueryHasTheTypesOfItsResult(t *testing.T) {
	query := testdb.Postgres(t).Query("SELECT 1 AS n, 2.50::numeric(4,2) AS n, NULL AS nothing; -- the end")
	if got := drivertest.Schema(t, Open, query, model.OwnReading).
		String(); got != "n int32, n_duplicated_0 decimal(4, 2), nothing string" {
		t.Errorf("schema is %s", got)
	}
}
