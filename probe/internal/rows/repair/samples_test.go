package repair_test

// A sample is a column type, and values of it in the engine's own SQL.
type sample struct {
	native string
	values []string
}

func of(native string, values ...string) sample { return sample{native, values} }

// hostileTexts are spelled alike on every engine.
var hostileTexts = []string{
	`''`, `' '`, `'a'`, `'A'`, `'a '`, `'it''s'`, `'NULL'`, `'''); DROP TABLE t; --'`, `'é😀"%_'`, `'$1 :x ? /* <10>'`,
	"'line\n.quit\n;\r\nend'", "'\x1b[2J\t\u0085'", `'007'`,
}

func texts(native string, more ...string) sample { return of(native, append(more, hostileTexts...)...) }

var (
	doubles = []string{"0", "0.1", "-1.5e300", "0.30000000000000004", "2.2250738585072014e-308", "1.7976931348623157e308"}
	floats  = []string{"0", "0.1", "19.99", "-3.4e38", "1.17549435e-38"}
)

var postgresTypes = []sample{
	of("boolean", "true", "false"), of("smallint", "-32768", "0"), of("bigint", "9223372036854775807", "-1"),
	of("oid", "4294967295", "0"), of("real", append(floats, "'NaN'", "'-inf'")...),
	of("float8", append(doubles, "'NaN'", "'inf'", "5e-324")...), of("numeric(6,2)", "-9999.99", "0.5", "0"),
	of("numeric", "1e60", "0.000000000000000000001", "'NaN'", "1.50"), of("money", "1234.56", "-0.01"),
	texts("text", `'back\slash\'`), texts("varchar(40)"), of("char(5)", "'a'", "''", "' b'"), of("name", "'n'", "''"),
	of("bytea", `'\x'`, `'\x00ff5c27'`, "'abc'"), of("date", "'2024-02-29'", "'infinity'", "'0044-03-15 BC'", "'12345-01-01'"),
	of("time", "'24:00'", "'01:02:03.000004'"), of("timetz", "'01:02+03'", "'00:02+02'"),
	of("timestamp", "'2024-01-01 10:00:00.123456'", "'-infinity'", "'0001-01-01 01:00 BC'"),
	of("timestamptz(3)", "'2024-03-31 02:30:00.5+02'", "'infinity'", "'0100-01-01 01:00+00 BC'"),
	of("interval", "'1 month'", "'30 days'", "'-1 year 2 days -03:00:00.5'", "'-1 day +02:00'", "'0'"),
	of("uuid", "'6f9619ff-8b86-d011-b42d-00c04fc964ff'", "'00000000-0000-0000-0000-000000000000'"),
	of("json", `'{"b": 1, "a": "it''s\n"}'`, "'null'", `'{"a":1,"a":2}'`), of("jsonb", `'{"a": [1.50, "\\"]}'`, `'"x"'`),
	of("inet", "'10.0.0.1'", "'::1/64'"), of("cidr", "'10.0.0.0/8'", "'::/0'"), of("macaddr", "'08:00:2b:01:02:03'"),
	of("bit(3)", "'101'", "'000'"), of("varbit", "''", "'0011'"), of("mood", "'sad'", "'it''s ok'"),
	of("pair", "'(1,\"a,b\")'", "'(,)'"), of("positive", "1", "2"), of("point", "'(1.5,2)'", "'(0.1,0)'"),
	of("box[]", "'{(1,1),(0,0);(2,2),(0,0)}'", "'{}'"), of("tsvector", "'a:1 b'", "''"),
	of("tstzrange", "'[2024-01-01 10:00+02,)'", "'empty'"), of("int[]", "'{}'", "'{1,NULL}'", "'{2}'"),
	of("int[][]", "'{{1,2},{3,4}}'", "'{{5}}'"), of("bigint[]", "'[0:1]={1,2}'", "'{{1}}'", "'{3}'"),
	of("text[]", `'{"a,b","NULL",NULL,"","q\"\\"}'`, "'{it''s}'"), of("bytea[]", `'{"\\x00ff"}'`, "'{}'"),
	of("timestamptz[]", "'{2024-01-01 10:00+02,infinity}'", "'{}'"), of("jsonb[]", `'{"{\"a\": 1}","[1]"}'`, "'{}'"),
	of("mood[]", "'{sad}'", "'{}'"), of("numeric[]", "'{1.50,2}'", "'{3}'"),
}

var mysqlTypes = []sample{
	of("tinyint(1)", "0", "1", "-128"), of("mediumint unsigned", "16777215", "0"), of("int(5) zerofill", "7", "0"),
	of("bigint unsigned", "18446744073709551615", "0"), of("bigint", "-9223372036854775808", "1"),
	of("float", floats...), of("double", doubles...), of("decimal(6,2)", "-9999.99", "0.5"),
	of("decimal(65,30)", "12345678901234567890123456789012345.5", "0.000000000000000000000000000001"),
	of("bit(1)", "0", "1"), of("bit(64)", "18446744073709551615", "5"), of("year", "0", "1901", "2155"),
	texts("text", `'back\\slash\\'`, `'nul\0\Z'`), texts("varchar(40)"), of("char(5)", "'a'", "'A'", "''"),
	of("varchar(9) character set latin1", "'é'", "'e'", "'E'"), of("enum('1','0','it''s')", "'0'", "'1'", "'it''s'"),
	of("set('a','b c','d')", "''", "'a,d'", "'b c'"), of("blob", "''", "x'00ff5c27'"), of("binary(3)", "'a'", "x'ffffff'"),
	of("date", "'2024-02-29'", "'0000-00-00'", "'9999-12-31'"), of("time(6)", "'-838:59:59'", "'01:02:03.000004'"),
	of("datetime(6)", "'2024-01-01 10:00:00.123456'", "'0000-00-00'", "'1000-01-01'"),
	of("timestamp(3) null", "'2024-03-31 02:30:00.5'", "'1970-01-02'"),
	of("datetime default current_timestamp on update current_timestamp", "'2001-01-01'", "'2002-01-01'"),
	of("json", `'{"b": 1, "a": "it''s\\n"}'`, "'null'", "'[1.5]'"), of("point", "point(1.5, 2)", "point(0, 0)"),
}

var sqliteTypes = []sample{
	of("integer", "-9223372036854775808", "0"), of("real", append(doubles, "9e999", "1e-320", "123456.789012345678")...),
	of("numeric(6,2)", "1", "2.5"), of("boolean", "0", "1"), texts("text", `'back\slash\'`, "'a' || char(0) || 'b'"),
	texts("text collate nocase"), of("char(5)", "'a'", "'a '"), of("blob", "x''", "x'00ff27'"),
	of("date", "'2024-02-29'", "'0001-01-01'"), of("time", "'01:02'", "'01:02:00.0004'", "'01:02:00.0003'"),
	of("datetime", "'2024-01-01T10:00'", "'2024-01-01 10:00:00.0004'", "'2024-01-01 10:00:00.000300001'"),
	of("timestamp", "'2024-01-01 12:00:00.5+02:00'", "'2024-01-01T10:00:01Z'"), of("datetime", "'soon'", "'2024-01-01 10:00'"),
	of("json", `'{"a": 1}'`, "'[]'"), of("uuid", "x'6f9619ff8b86d011b42d00c04fc964ff'", "zeroblob(16)"),
	of("", "1", "'1'", "1.5", "x'31'", "'x''31'''", "'plain'", "CAST(x'ff' AS TEXT)"), of("int", "1", "'one'", "1.5"),
}

var duckdbTypes = []sample{
	of("boolean", "true", "false"), of("tinyint", "-128", "0"), of("ubigint", "18446744073709551615", "0"),
	of("hugeint", "-170141183460469231731687303715884105727", "1"), of("bignum", "'1"+"0000000000000000000000000000000000000000'", "1"),
	of("uhugeint", "'340282366920938463463374607431768211455'", "0"), of("float", append(floats, "'nan'")...),
	of("double", append(doubles, "'nan'", "'-inf'")...), of("decimal(38,37)", "'1.2345678901234567890123456789012345678'", "0"),
	of("decimal(2,2)", "0.5", "-0.01"), texts("varchar", `'back\slash\'`, "'a' || chr(0)"), texts("varchar collate nocase"),
	of("blob", "''", `'\x00\xFF\x27\x5C'`), of("date", "'2024-02-29'", "'infinity'", "'0044-03-15 (BC)'"),
	of("time", "'24:00:00'", "'01:02:03.000004'"), of("time_ns", "'01:02:03.000000004'", "'00:00:00'"),
	of("timetz", "'01:02:00+03'", "'00:02:00+02'"), of("timestamp_s", "'2024-01-01 10:00:01'", "'1969-01-01'"),
	of("timestamp_ns", "'2024-01-01 10:00:00.123456789'", "'1700-01-01'"),
	of("timestamptz", "'2024-03-31 02:30:00.5+02'", "'-infinity'"), of("bit", "'101'", "'0101'"),
	of("interval", "'1 month'", "'30 days'", "'-1 year 2 days -03:00:00.5'"), of("enum('sad', 'it''s ok')", "'sad'", "'it''s ok'"),
	of("uuid", "'6f9619ff-8b86-d011-b42d-00c04fc964ff'", "'00000000-0000-0000-0000-000000000000'"),
	of("json", `'{"b": 1, "a": "it''s\n"}'`, "'null'"), of("int[]", "[]", "[1, NULL]"), of("float[2]", "[0.1, 2]", "[NULL, 1]"),
	of("varchar[][]", "[['a,b', NULL, 'NULL'], [], NULL]", "[['it''s']]"), of("map(varchar, int)", "map {'b': 1, 'a': NULL}", "map {}"),
	of(`struct("it's" blob, m map(int, date[]), t time)`,
		`{'it''s': '\x00'::blob, m: map {2: [date '2024-01-01'], 1: NULL}, t: time '01:00:00'}`,
		`{'it''s': NULL, m: NULL, t: NULL}`),
	of("union(n int, s varchar)", "union_value(n := 1)", "union_value(s := '1')"),
}

// portableTypes have a counterpart on each engine: Postgres, MySQL, SQLite and DuckDB, in that order.
var portableTypes = []struct {
	natives [4]string
	values  []string
}{
	{[4]string{"boolean", "tinyint(1)", "boolean", "boolean"}, []string{"true", "false"}},
	{[4]string{"bigint", "bigint", "integer", "bigint"}, []string{"9223372036854775807", "-1"}},
	{[4]string{"float8", "double", "real", "double"}, doubles},
	{[4]string{"numeric(6,2)", "decimal(6,2)", "decimal(6,2)", "decimal(6,2)"}, []string{"-9999.99", "0.1", "3"}},
	{[4]string{"text", "text", "text", "varchar"}, hostileTexts},
	{[4]string{"char(4)", "char(4)", "char(4)", "varchar"}, []string{"'a'", "'abcd'"}},
	{[4]string{"date", "date", "date", "date"}, []string{"'2024-02-29'", "'1000-01-01'"}},
	{[4]string{"time", "time(6)", "time", "time"}, []string{"'01:02:03.000004'", "'23:00:00'"}},
	{[4]string{"timestamptz", "datetime(6)", "datetime", "timestamp"},
		[]string{"'2024-01-01 10:00:00.123456'", "'1969-01-01 00:00:00'"}},
	{[4]string{"uuid", "char(36)", "text", "uuid"}, []string{"'6f9619ff-8b86-d011-b42d-00c04fc964ff'"}},
	{[4]string{"jsonb", "json", "json", "json"}, []string{`'{"b": 1, "a": "it''s"}'`, "'[1.5, null]'"}},
	{[4]string{"bytea", "blob", "text", "blob"}, []string{"''", "'abc'"}},
}
