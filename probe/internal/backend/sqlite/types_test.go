package sqlite

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"driftline/model"
	"driftline/probe/internal/testkit/drivertest"
)

var typeCases = []drivertest.TypeCase{
	{"INTEGER", "int64", "-9223372036854775808", "-9223372036854775808"},
	{"TINYINT", "int8", "300", "300"},
	{"INT(11)", "int64('int(11)')", "7", "7"},
	{"UNSIGNED BIG INT", "unknown('unsigned big int')", "7", "7"},
	{"REAL", "float64", "0.1", "0.1"},
	{"DOUBLE", "float64", "9e999", "inf"},
	{"NUMERIC(10, 2)", "decimal(10, 2)", "2.50", "2.5"},
	{"NUMERIC", "decimal", "9007199254740993", "9007199254740993"},
	{"VARCHAR(50)", "string(50)", "'K9 '", "K9 "},
	{"CHAR(3)", "string(3, 'char')", "'a' || char(0) || 'b'", "a\x00b"},
	{"TEXT", "string", "CAST(x'ff' AS TEXT)", "text x'ff'"},
	{"BLOB", "binary", "x'00ff'", `\x00\xFF`},
	{"BLOB", "binary", "x''", ""},
	{"BOOLEAN", "boolean", "1", "true"},
	{"BOOLEAN", "boolean", "2", "2"},
	{"DATE", "date", "'2031-05-06'", "2031-05-06"},
	{"DATE", "date", "'2031-02-30'", "2031-02-30"},
	{"TIME", "time", "'00:00:01.5'", "1500000000"},
	{"DATETIME", "timestamp", "'2031-05-06T08:15:00.250001'", "2031-05-06 08:15:00.250001"},
	{"DATETIME", "timestamp", "'2031-05-06 08:15:00.123456789'", "2031-05-06 08:15:00.123456789"},
	{"DATETIME", "timestamp", "'0001-01-01 00:00:00'", "0001-01-01 00:00:00"},
	{"DATETIME", "timestamp", "'soon'", "soon"},
	{"TIMESTAMP", "timestamp", "1700000000", "1700000000"},
	{"TIMESTAMPTZ", "timestamp('UTC')", "'2031-05-06 09:00+02:00'", "2031-05-06 07:00:00"},
	{"JSON", "json", `'{"a": 1}'`, `{"a": 1}`},
	{"", "unknown('untyped')", "1.5", "1.5"},
}

func TestTypes(t *testing.T) {
	file := filepath.Join(t.TempDir(), "db")
	write(t, file, drivertest.TypesSQL("t", typeCases)...)
	drivertest.CheckTypes(t, Open, tableIn(file, "t"), typeCases)
}

// declaredTypes are spellings from SQLite's manual and from other databases, which SQLite takes as they come.
var declaredTypes = strings.Split("INT|INTEGER|INT1|INT2|INT4|INT8|INT16|INT32|INT64|BIGINT|LONG|SMALLINT|SHORT|TINYINT|BYTE|MEDIUMINT|"+
	"INT(11)|BIGINT(20)|TINYINT(1)|INT UNSIGNED|INTEGER UNSIGNED|BIGINT UNSIGNED|SMALLINT UNSIGNED|TINYINT "+
	"UNSIGNED|UNSIGNED BIG INT|UINT|HUGEINT|"+
	"REAL|FLOAT|FLOAT4|FLOAT8|FLOAT(24)|DOUBLE|DOUBLE "+
	"PRECISION|DOUBLE(10,2)|NUMERIC|DECIMAL|DEC|NUMBER|NUMERIC(5)|decimal( 10 , 2 )|NUMERIC(2,5)|NUMERIC(0)|"+
	"TEXT|CLOB|STRING|CHAR|CHAR(3)|NCHAR(55)|VARCHAR|VARCHAR(255)|NVARCHAR(100)|VARCHAR2(10)|CHARACTER(20)|CHARACTER VARYING(9)|VARYING CHARACTER(255)|"+
	"NATIVE CHARACTER(70)|TINYTEXT|LONGTEXT|TEXT(10)|ENUM|BLOB|BINARY|BINARY(16)|VARBINARY(8)|BYTEA|LONGBLOB|BOOL|BOOLEAN|BIT|"+
	"DATE|TIME|TIME(3)|TIMETZ|DATETIME|DATETIME(3)|DATETIME2|TIMESTAMP|TIMESTAMP(3)|TIMESTAMP(12)|TIMESTAMPTZ|TIMESTAMP WITH TIME ZONE|TIMESTAMP WITHOUT TIME ZONE|"+
	"INTERVAL|YEAR|JSON|JSONB|UUID|INET|XML|MONEY|SERIAL|ANY|GEOMETRY|POINT|VARIANT|FOO|Foo Bar(1, 2)|", "|")

func everyDeclaredType(t *testing.T) (file string, tables []string) {
	file = filepath.Join(t.TempDir(), "db")
	var statements strings.Builder
	for i, declared := range declaredTypes {
		tables = append(tables, fmt.Sprint("t", i))
		fmt.Fprintf(&statements, "CREATE TABLE t%d (a %[2]s, b %[2]s NOT NULL); INSERT INTO t%[1]d VALUES (1, 'x');",
			i, declared)
	}
	write(t, file, "BEGIN;"+statements.String()+"COMMIT")
	return file, tables
}

func TestEveryDeclaredTypeIsRecordable(t *testing.T) {
	file, tables := everyDeclaredType(t)
	for _, table := range tables {
		drivertest.CheckRecordable(t, drivertest.Schema(t, Open, tableIn(file, table), model.OwnReading))
	}
}

func TestReadsAsXorqDoes(t *testing.T) {
	file, tables := everyDeclaredType(t)
	write(t, file, "CREATE TABLE box (id INTEGER PRIMARY KEY, w INT NOT NULL, area INT AS (w*w)); "+
		"INSERT INTO box VALUES (1, 2)",
		"CREATE VIEW sums AS SELECT w, w + 0.5 AS f, NULL AS n, x'00' AS b FROM box")
	drivertest.CheckXorq(t, Open, tableIn(file).Connection, map[string]any{"database": file},
		append(tables, "box", "sums"))
}

func TestALateValueChangesAColumnsType(t *testing.T) {
	file := filepath.Join(t.TempDir(), "db")
	write(t, file, `CREATE TABLE t (id INT, at DATETIME, loose, mixed);
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
		INSERT INTO t SELECT i, '2031-05-06T08:15', 3, 1 FROM n;
		INSERT INTO t VALUES (3001, 'soon', 3.4, '1'), (3002, NULL, NULL, x'31')`)
	got, err := drivertest.Read(t, Open, tableIn(file, "t"))
	if err != nil {
		t.Fatal(err)
	}
	want := [][]string{
		{"3000", "2031-05-06T08:15", "3.0", "1"},
		{"3001", "soon", "3.4", "'1'"},
		{"3002", drivertest.Null, drivertest.Null, "x'31'"},
	}
	if len(got.Values) != 3002 || !slices.EqualFunc(got.Values[2999:], want, slices.Equal) {
		t.Errorf("%d rows, ending %q", len(got.Values), got.Values[len(got.Values)-3:])
	}
	if len(got.Notes) != 1 || !strings.Contains(got.Notes[0], `"at"`) {
		t.Errorf("notes are %q", got.Notes)
	}
}
