package probe_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/stdlib"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe"
	"driftline/probe/internal/testkit/anydb"
)

// An exportedType is a column's declaration, and SQL for unequal values of it. Neighbours are near misses.
type exportedType struct {
	declared string
	values   []string
}

// of takes SQL, and quoted takes what goes between quotes.
func of(declared string, values ...string) exportedType { return exportedType{declared, values} }

func quoted(declared string, texts ...string) exportedType {
	values := make([]string, len(texts))
	for i, text := range texts {
		values[i] = "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return exportedType{declared, values}
}

// Text that a CSV reader would take for something else.
var exportedTexts = []exportedType{
	quoted("text", "a", "A", "a ", "", `say "hi", ok`, "two\nlines", "NULL", "naïve 🙂"),
	quoted("text", "1.10", "1.1", "1.100", "1e3", "1000"),
	quoted("text", "007", "7", "-0", "0"),
	quoted("text", "true", "TRUE", "false"),
	quoted("text", `{"a":1}`, `{"a": 1}`),
	quoted("text", "2031-01-05", "2031-01-05 00:00:00"),
}

var exportedTypes = map[string][]exportedType{
	"postgres": {
		of("boolean", "true", "false"),
		of("smallint", "32767", "32766", "-32768"),
		of("integer", "0", "1", "-2147483648"),
		of("bigint", "9007199254740993", "9007199254740992", "-9223372036854775808"),
		of("oid", "4294967295", "4294967294"),
		quoted("real", "0.1", "0.10000001", "16777216", "3.4028235e38", "1e-45", "NaN", "-Infinity"),
		quoted("real", "1", "2", "1e15"),
		quoted("float8", "0.3", "0.30000000000000004", "1.7976931348623157e308", "5e-324", "NaN", "Infinity"),
		quoted("float8", "1", "2", "1e15", "123456789012345678"),
		quoted("numeric(12,2)", "1250.50", "1250.51", "-0.01"),
		quoted("numeric(38,18)", "0.1", "0.100000000000000001", "12345678901234567890.5"),
		quoted("numeric", "1.5", "1.50000000000000000000000000000000000000001", "NaN", "1e50"),
		quoted("money", "1250.50", "1250.51", "-3", "0"),
		quoted("varchar(9)", "a ", "a", " a"),
		quoted("char(5)", "ab", "aB", " ab", "12", ""),
		quoted("char(2)", "01", "1", "10"),
		quoted(`"char"`, "a", "b"), quoted("name", "a", "b"),
		quoted("bytea", `\x00ff`, `\x00fe`, `\x`, `\x41`, `\x5c783431`),
		quoted("date", "2031-01-05", "2031-05-01", "0044-03-15 BC", "0044-03-15", "infinity", "12345-01-01"),
		quoted("time", "10:00:00", "10:00:00.000001", "24:00:00", "00:00:00"),
		quoted("timetz", "10:00:00+01", "10:00:00+02"),
		quoted("timestamp", "2031-01-05 00:00:00", "2031-01-05 00:00:00.000001", "0001-01-01 10:00 BC", "-infinity"),
		quoted("timestamptz", "2031-01-05 10:00Z", "2031-01-05 10:00+01", "1800-01-01 00:00Z", "0001-01-01 10:00Z BC",
			"infinity"),
		quoted("interval", "1 mon", "30 days", "-1 year -2 mons +3 days -04:05:06.7", "100:00:00", "0"),
		quoted("uuid", "6f1c2a9e-0b7d-4e55-8a3c-91d2e4f60718", "6f1c2a9e-0b7d-4e55-8a3c-91d2e4f60719"),
		quoted("json", `{"a": 1}`, `{"a": "1"}`, `{"a":1,"a":2}`, `null`, `""`, `[1e400]`),
		quoted("json", `1.10`, `1.11`, `12345678901234567890123`),
		quoted("jsonb", `{"b": [1.0, null], "a": "é"}`, `{"b": [1.0], "a": "é"}`, `true`),
		quoted("jsonb", `true`, `false`),
		quoted("jsonpath", "$.a", "$.b"), quoted("xml", "<a/>", "<b/>"),
		quoted("inet", "10.0.0.1", "10.0.0.1/8", "::1"), quoted("cidr", "10.0.0.0/8", "10.0.0.0/9"),
		quoted("macaddr", "08:00:2b:01:02:03", "08:00:2b:01:02:04"),
		quoted("macaddr8", "08:00:2b:01:02:03:04:05", "08:00:2b:01:02:03:04:06"),
		quoted("bit(4)", "1010", "1011", "0001"), quoted("bit(2)", "10", "11"),
		quoted("varbit", "1", "01", strings.Repeat("10", 30)),
		quoted("point", "(1,2)", "(1,2.5)"), quoted("line", "{1,2,3}", "{1,2,4}"),
		quoted("lseg", "[(0,0),(1,1)]", "[(0,0),(1,2)]"), quoted("box", "(1,1),(0,0)", "(1,2),(0,0)"),
		quoted("path", "[(0,0),(1,1)]", "((0,0),(1,1))"), quoted("circle", "<(0,0),1>", "<(0,0),2>"),
		quoted("polygon", "((0,0),(1,1),(1,0))", "((0,0),(1,1),(2,0))"),
		quoted("tsvector", "a:1 b", "a:2 b"), quoted("tsquery", "a & b", "a | b"),
		quoted("pg_lsn", "16/B374D848", "16/B374D849"), quoted("xid", "1", "2"), quoted("regclass", "pg_class", "pg_type"),
		quoted("int4range", "[1,5)", "[1,6)", "empty"), quoted("numrange", "[1.5,2]", "[1.5,2)"),
		quoted("daterange", "[2031-01-01,2031-02-01)", "[2031-01-01,)"),
		quoted("tsrange", "[2031-01-01,2031-02-01)", "[2031-01-01,2031-02-01]"),
		quoted("int4multirange", "{[1,2),[4,5)}", "{[1,5)}"),
		quoted("mood", "sad", "ok"), quoted("price", "1.50", "1.51"), quoted("pair", "(1,a)", `(1,"a b")`, "(,)"),
		quoted("integer[]", "{1,2}", "{2,1}", "{}", "{NULL}"),
		quoted("integer[][]", "{{1,2},{3,4}}", "{{1,2,3,4}}", "{}"),
		quoted("integer[]", "[0:1]={1,2}", "{1,2}", "{{1,2}}"),
		quoted("text[]", `{a,b}`, `{"a,b"}`, `{"NULL"}`, `{NULL}`, `{""}`, `{"a\"b\\c"," x ",it's,[1]}`, `{"null"}`),
		quoted("char(3)[]", `{a}`, `{b}`), quoted("boolean[]", "{t,f}", "{t,t}"),
		quoted("real[]", "{0.1,NaN}", "{0.10000001,NaN}"), quoted("float8[]", "{0.1,1e300}", "{0.1,1e301}"),
		quoted("numeric[]", "{1.50}", "{1.51}"), quoted("money[]", "{1250.5}", "{1250.6}"),
		quoted("bytea[]", `{"\\x00ff"}`, `{"\\x00fe"}`), quoted("date[]", "{2031-01-05}", "{2031-05-01}"),
		quoted("time[]", "{10:00}", "{10:01}"), quoted("interval[]", `{"1 mon"}`, `{"30 days"}`),
		quoted("timestamptz[]", `{"2031-01-05 10:00Z"}`, `{"2031-01-05 10:00+01"}`),
		quoted("uuid[]", "{6f1c2a9e-0b7d-4e55-8a3c-91d2e4f60718}", "{6f1c2a9e-0b7d-4e55-8a3c-91d2e4f60719}"),
		quoted("jsonb[]", `{"{\"a\": 1}"}`, `{"{\"a\": 2}"}`, `{"null"}`, `{NULL}`, `{"\"x\"",1}`),
		quoted("mood[]", "{sad,ok}", "{ok,sad}"), quoted("pair[]", `{"(1,a)"}`, `{"(1,b)"}`),
		quoted("box[]", "{(1,1),(0,0);(2,2),(0,0)}", "{(1,1),(0,0)}"),
	},
	"mariadb": {
		of("boolean", "1", "0", "2"), of("tinyint unsigned", "255", "254"), of("smallint", "-32768", "-32767"),
		of("mediumint", "8388607", "8388606"), of("int(5) zerofill", "42", "420"),
		of("bigint", "9007199254740993", "9007199254740992"),
		of("bigint unsigned", "18446744073709551615", "18446744073709551614"),
		of("decimal(12,2)", "1250.50", "1250.51", "-0.01"), of("decimal(8,2) zerofill", "1.5", "1.51"),
		of("decimal(65,30)", "0.1", "0.100000000000000000000000000001", "1234567890123456789012345678901234.5"),
		of("float", "0.1", "0.100001", "72.35", "1e30"), of("float(7,2)", "0.1", "0.11"),
		of("double", "0.3", "0.30000000000000004", "1.7976931348623157e308"), of("double(10,3)", "0.1", "0.101"),
		// MariaDB does not escape the bytes of a BIT, so one that is a comma, a quote or a line's end spoils its export.
		of("bit(1)", "1", "0"), of("bit(8)", "49", "1", "255"), of("bit(64)", "18446744073709551615", "11"),
		of("year", "2031", "2032", "0"),
		quoted("date", "2031-01-05", "2031-05-01", "9999-12-31"),
		quoted("date", "0000-00-00", "2031-00-00", "2031-01-05"),
		quoted("datetime(6)", "2031-01-05 00:00:00", "2031-01-05 00:00:00.000001"),
		quoted("datetime", "2031-01-05 00:00:00", "0000-00-00 00:00:00"),
		quoted("timestamp(3) null", "2031-01-05 10:00:00.5", "2031-01-05 10:00:00.501"),
		quoted("time(6)", "10:00:00", "10:00:00.000001"), quoted("time", "-838:59:59", "838:59:59", "00:00:00"),
		quoted("char(5)", "ab", "aB", ""), quoted("varchar(9)", "a ", "a", `a\\N`, `\\N`, `a\0b`, `a\rb`),
		quoted("tinytext", "a", "b"), quoted("mediumtext", "a", "b"), quoted("longtext", "a", "b"),
		quoted("enum('1','1.0','b')", "1", "1.0"), quoted("set('a','b','c')", "a,c", "a", ""),
		quoted("json", `{"a": 1}`, `{"a": "1"}`, `[]`),
		quoted("uuid", "6f1c2a9e-0b7d-4e55-8a3c-91d2e4f60718", "6f1c2a9e-0b7d-4e55-8a3c-91d2e4f60719"),
		quoted("inet4", "10.0.0.1", "10.0.0.10"), quoted("inet6", "2001:db8::1", "2001:db8::2"),
		of("binary(3)", "x'00ff'", "x'00fe'"), of("varbinary(9)", "'1.0'", "'1.00'", "''", `'\\x41'`),
		of("tinyblob", "x'80'", "x'81'"), of("blob", "x'220a2c5c'", "x'220a2c'"),
		of("mediumblob", "x'ff'", "x'fe'"), of("longblob", "x'ff'", "x'ff00'"),
		of("geometry", "point(1, 2)", "point(1, 2.5)"),
		of("linestring", "linestring(point(0, 0), point(1, 1))", "linestring(point(0, 0), point(1, 2))"),
	},
	"duckdb": {
		of("boolean", "true", "false"), of("tinyint", "-128", "-127"), of("smallint", "1", "2"), of("integer", "1", "2"),
		of("bigint", "9007199254740993", "9007199254740992"), of("utinyint", "255", "254"), of("usmallint", "1", "2"),
		of("uinteger", "1", "2"), quoted("ubigint", "18446744073709551615", "18446744073709551614"),
		quoted("hugeint", "170141183460469231731687303715884105727", "170141183460469231731687303715884105726"),
		quoted("uhugeint", "340282366920938463463374607431768211455", "340282366920938463463374607431768211454"),
		quoted("bignum", "1"+strings.Repeat("0", 50), "1"+strings.Repeat("0", 49)+"1"),
		quoted("float", "0.1", "0.10000001", "3.4028235e38", "nan", "-inf"),
		quoted("double", "0.3", "0.30000000000000004", "5e-324", "nan", "inf"),
		quoted("decimal(4,4)", "0.5", "0.5001", "-0.5"), quoted("decimal(38,18)", "0.1", "0.100000000000000001"),
		quoted("varchar collate nocase", "a", "A"), quoted("enum('sad', 'ok')", "sad", "ok"),
		quoted("blob", `\x00\xFF`, `\x00\xFE`, "", `a\x5Cx41`, `\xAA`), quoted("blob", `\xAA`, `\xAB`),
		quoted("blob", "1.0", "1.00"), quoted("bit", "0101", "101"),
		quoted("date", "2031-01-05", "2031-05-01", "0044-03-15 (BC)", "infinity"),
		quoted("time", "10:00:00", "10:00:00.000001", "24:00:00"),
		quoted("time_ns", "10:00:00.000000001", "10:00:00.000000002"), quoted("timetz", "10:00:00+01", "10:00:00+02"),
		quoted("timestamp_s", "2031-01-05 10:00:00", "2031-01-05 10:00:01"),
		quoted("timestamp_ms", "2031-01-05 10:00:00.001", "2031-01-05 10:00:00.002"),
		quoted("timestamp", "2031-01-05 00:00:00", "2031-01-05 00:00:00.000001", "0044-03-15 (BC) 10:00:00", "-infinity"),
		quoted("timestamp_ns", "2031-01-05 10:00:00.000000001", "2031-01-05 10:00:00.000000002"),
		quoted("timestamptz", "2031-01-05 10:00:00Z", "2031-01-05 10:00:00+01", "infinity"),
		quoted("interval", "1 month", "30 days", "-1 year 3 days -04:05:06.7", "0 seconds"),
		quoted("uuid", "6f1c2a9e-0b7d-4e55-8a3c-91d2e4f60718", "6f1c2a9e-0b7d-4e55-8a3c-91d2e4f60719"),
		quoted("json", `{"a": 1}`, `{"a": "1"}`, "null"),
		of("integer[]", "[1, 2]", "[2, 1]", "[]", "[NULL]"), of("integer[2]", "[1, 2]", "[1, 3]"),
		of("integer[][]", "[[1], [2]]", "[[1, 2]]", "[NULL, []]"),
		of("varchar[]", "['a', 'b']", "['a, b']", "['NULL']", "[NULL]", "['null']", "['']", `['it''s', 'a\b', ' x', '[1]']`,
			`['"q"', '{a', 'a:b', 'a=b', 'a\']`),
		of("float[]", "[0.1]", "[0.10000001]"), of("decimal(4,2)[]", "[1.5]", "[1.51]"),
		of("blob[]", `['\x00\xFF'::blob]`, `['\x00\xFE'::blob]`, `['\xAA'::blob, 'a,b'::blob]`),
		of("timestamptz[]", "['2031-01-05 10:00:00Z']", "['2031-01-05 10:00:00+01']"),
		of("interval[]", "['1 month']", "['30 days']"), of("time[]", "['10:00:00']", "['10:00:01']"),
		of("json[]", `['{"a": 1}']`, `['{"a": 2}']`, `['"x"', '[1]']`, `['null']`, `[NULL]`),
		of(`struct(a integer, "b c" varchar)`, "(1, 'x')", "(1, 'x, y')", "(NULL, NULL)"),
		of("struct(a date[], b struct(c boolean))[]", "[(['2031-01-05'], row(true))]", "[(['2031-01-05'], row(false))]"),
		of("map(varchar, integer)", "map {'b': 1, 'a': 2}", "map {'b': 2, 'a': 1}", "map {}", "map {'a=b, c': NULL}"),
		of("map(integer, varchar[])", "map {1: ['a']}", "map {1: ['b']}"),
		of("union(n integer, s varchar)", "1", "2", "'a'"),
		of("variant", "1", "2", "'a'", "[1, 2]", "{'a': 'b'}"),
		quoted("geometry", "POINT (1 2)", "POINT (1 2.5)"),
	},
	"sqlite": {
		of("integer", "9007199254740993", "9007199254740992", "-9223372036854775808"),
		of("real", "0.1", "0.100000000000001", "1e300", "1"), of("real", "9e999", "-9e999", "1.5"),
		of("numeric", "1250.5", "1250.51", "3"), of("decimal(10,2)", "1.5", "1.51"), of("boolean", "1", "0"),
		quoted("varchar(9)", "a ", "a"), quoted("char(5)", "ab", "aB"),
		of("blob", "x'ff01'", "x'fe01'", "x'222c0a'"), of("blob", "x'312e30'", "x'312e3030'"),
		quoted("date", "2031-01-05", "2031-05-01"), quoted("time", "10:00", "10:00:00.001"),
		quoted("datetime", "2031-01-05 10:00:00", "2031-01-05T10:00:00.001"),
		quoted("timestamp", "2031-01-05 10:00:00+01:00", "2031-01-05 10:00:00Z"),
		quoted("datetime", "soon", "2031-01-05 10:00:00"), of("datetime", "1925370000", "1925370001"),
		quoted("json", `{"a": 1}`, `{"a": "1"}`),
		quoted("uuid", "6F1C2A9E-0B7D-4E55-8A3C-91D2E4F60718", "6f1c2a9e-0b7d-4e55-8a3c-91d2e4f60719"),
		of("", "1", "2"), of("", "1", "2", "'a'", "2.5"), of("integer", "1", "'n/a'", "1.5"),
	},
}

// An exporter writes a table as its engine does, and gives the options that read the file.
type exporter func(t *testing.T, db *anydb.Database, table, path string, types []exportedType) map[string]any

var exporters = map[string]exporter{
	"postgres": func(t *testing.T, db *anydb.Database, table, path string, _ []exportedType) map[string]any {
		conn, err := db.Server.DB.Conn(t.Context())
		mustSucceed(t, err)
		defer conn.Close()
		_, err = conn.ExecContext(t.Context(), "SET TimeZone = 'Asia/Kathmandu'")
		mustSucceed(t, err)
		var csv strings.Builder
		mustSucceed(t, conn.Raw(func(raw any) error {
			_, err := raw.(*stdlib.Conn).Conn().PgConn().CopyTo(t.Context(), &csv, "COPY "+table+" TO STDOUT CSV HEADER")
			return err
		}))
		mustSucceed(t, os.WriteFile(path, []byte(csv.String()), 0o600))
		return nil
	},
	"mariadb": func(t *testing.T, db *anydb.Database, table, path string, types []exportedType) map[string]any {
		db.Exec(t, fmt.Sprintf(`SELECT * FROM %s INTO OUTFILE '%s' FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '"'`, table, path))
		names := []any{"id"}
		for i := range types {
			names = append(names, fmt.Sprint("c", i))
		}
		return map[string]any{
			"has_header": false, "new_columns": names, "escape_char": `\`,
			"binary_columns": columnsOf(types, "bit", "binary", "blob", "geometry", "linestring"),
		}
	},
	"duckdb": func(t *testing.T, db *anydb.Database, table, path string, _ []exportedType) map[string]any {
		db.Exec(t, fmt.Sprintf("SET TimeZone = 'Asia/Kathmandu'; COPY %s TO '%s'", table, path))
		return nil
	},
	"sqlite": func(t *testing.T, db *anydb.Database, table, path string, types []exportedType) map[string]any {
		if _, err := exec.LookPath("sqlite3"); err != nil {
			t.Skip("sqlite3 is not installed")
		}
		file := db.Connection.Params["database"]
		csv, err := exec.Command("sqlite3", "-csv", "-header", file, "SELECT * FROM "+table).Output()
		mustSucceed(t, err)
		mustSucceed(t, os.WriteFile(path, csv, 0o600))
		return map[string]any{"binary_columns": columnsOf(types, "blob")}
	},
}

func mustSucceed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// columnsOf names the columns whose declarations hold one of some words.
func columnsOf(types []exportedType, words ...string) (names []any) {
	for i, column := range types {
		for _, word := range words {
			if strings.Contains(column.declared, word) {
				names = append(names, fmt.Sprint("c", i))
			}
		}
	}
	return names
}

const exportedRows = 9

// fill makes a table that has each type's values, and then NULLs. Where edited, a row has the value after its own.
func fill(t *testing.T, db *anydb.Database, table string, types []exportedType, isEdited func(row int) bool) {
	columns := []string{"id integer primary key"}
	for i, column := range types {
		columns = append(columns, fmt.Sprintf("c%d %s", i, column.declared))
	}
	script := fmt.Sprintf("CREATE TABLE %s (%s);", table, strings.Join(columns, ", "))
	for row := range exportedRows {
		values := []string{fmt.Sprint(row)}
		for _, column := range types {
			switch {
			case row >= len(column.values):
				values = append(values, "NULL")
			case isEdited(row):
				values = append(values, column.values[(row+1)%len(column.values)])
			default:
				values = append(values, column.values[row])
			}
		}
		script += fmt.Sprintf("INSERT INTO %s VALUES (%s);", table, strings.Join(values, ", "))
	}
	db.Exec(t, script)
}

func TestATableOfEveryTypeMatchesItsOwnExport(t *testing.T) {
	for product, export := range exporters {
		t.Run(product, func(t *testing.T) {
			db := anydb.New(t, product)
			if product == "postgres" {
				db.Exec(t, `CREATE TYPE mood AS ENUM ('sad', 'ok'); CREATE DOMAIN price AS numeric(9, 2);
					CREATE TYPE pair AS (n integer, s text)`)
			}
			types := append(exportedTypes[product], exportedTexts...)
			exported := func(table string, isEdited func(row int) bool) model.Source {
				fill(t, db, table, types, isEdited)
				path := filepath.Join(t.TempDir(), table+".csv")
				file := fileAt(path)
				file.Options = export(t, db, table, path, types)
				return file
			}
			same := exported("original", func(int) bool { return false })
			oneEdit := exported("one_edit", func(row int) bool { return row == 0 })
			allEdited := exported("all_edited", func(int) bool { return true })
			table := db.Table("original")
			checkExport(t, table, same, types, func(exportedType) int { return 0 })
			checkExport(t, oneEdit, table, types, func(exportedType) int { return 1 })
			checkExport(t, table, allEdited, types, func(column exportedType) int { return len(column.values) })
		})
	}
}

func checkExport(t *testing.T, source, target model.Source, types []exportedType, edits func(exportedType) int) {
	t.Helper()
	config := compare.Config{Source: source, Target: target, Settings: compare.DiffSettings("id")}
	comparison, err := probe.New(probe.Options{}).Compare(t.Context(), config, probe.CompareOptions{})
	mustSucceed(t, err)
	defer comparison.Close()
	summary := comparison.Summary()
	if summary.Added+summary.Removed > 0 || len(summary.Columns) != len(types) {
		t.Fatalf("%+v", summary)
	}
	for i, column := range summary.Columns {
		if want := edits(types[i]); column.Mismatches != int64(want) {
			t.Errorf("%s %v, read as %s and %s, has %d mismatches; want %d",
				types[i].declared, types[i].values, column.SourceType, column.TargetType, column.Mismatches, want)
		}
	}
}

func fileAt(path string) model.Source {
	return model.Source{Connection: model.Connection{Engine: model.Files}, Paths: []string{path}}
}
