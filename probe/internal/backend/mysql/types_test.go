package mysql

import (
	"slices"
	"testing"

	"driftline/probe/internal/testkit/drivertest"
	"driftline/probe/internal/testkit/testdb"
)

var typeCases = []drivertest.TypeCase{
	{"boolean", "int8", "2", "2"},
	{"tinyint unsigned", "uint8", "255", "255"},
	{"smallint(3) zerofill", "uint16", "7", "7"},
	{"mediumint", "int32('mediumint')", "-8388608", "-8388608"},
	{"int unsigned", "uint32", "4294967295", "4294967295"},
	{"bigint", "int64", "-9223372036854775808", "-9223372036854775808"},
	{"bigint unsigned", "uint64", "18446744073709551615", "18446744073709551615"},
	{"bigint unsigned", "uint64", "12", "12"},
	{"bit(1)", "uint64('bit(1)')", "1", "1"},
	{"bit(64)", "uint64('bit(64)')", "x'3132333435363738'", "3544952156018063160"},
	{"year", "int16('year')", "2031", "2031"},
	{"float", "float32", "1.2345678", "1.2345678"},
	{"double", "float64", "-1.2345678901234567e-300", "-1.2345678901234568e-300"},
	{"double(10,2)", "float64('double(10,2)')", "2.5", "2.5"},
	{"decimal(19,2)", "decimal(19, 2)", "70000000000000000.01", "70000000000000000.01"},
	{"decimal", "decimal(10, 0)", "100", "100"},
	{"decimal(5,5)", "decimal(5, 5)", "-0.0001", "-.00010"},
	{"decimal(65,30)", "decimal(65, 30)", "-2.50", "-2.5"},
	{"decimal(65,30) zerofill", "decimal(65, 30, 'unsigned')", "0", "0"},
	{"char(5)", "string(5, 'char')", "'K9 '", "K9"},
	{"char(0)", "string('char(0)')", "''", ""},
	{"varchar(50) charset latin1", "string(50)", "'größe €'", "größe €"},
	{"varchar(9)", "string(9)", "'K9 '", "K9 "},
	{"text collate utf8mb4_bin", "string", `'a\0b'`, "a\x00b"},
	{"enum('It''s', '(1)')", "string('enum(''It''''s'',''(1)'')')", "2", "(1)"},
	{"set('a', 'b')", "string('set(''a'',''b'')')", "'b,a'", "a,b"},
	{"binary(3)", "binary(3, 'fixed')", "x'ff'", `\xFF\x00\x00`},
	{"varbinary(3)", "binary(3)", "''", ""},
	{"longblob", "binary('longblob')", "x'00ff'", `\x00\xFF`},
	{"date", "date", "'0001-01-01'", "0001-01-01"},
	{"datetime", "timestamp(0)", "'9999-12-31 23:59:59'", "9999-12-31 23:59:59"},
	{"datetime", "timestamp(0)", "'0000-00-00'", "0000-00-00 00:00:00"},
	{"datetime(6)", "timestamp(6)", "'2031-05-06 08:15:00.250001'", "2031-05-06 08:15:00.250001"},
	{"timestamp(3) null", "timestamp('UTC', 3)", "from_unixtime(1.5)", "1970-01-01 00:00:01.5"},
	{"time(6)", "time(6)", "'00:00:01.000001'", "1000001000"},
	{"time", "time(0)", "'-01:00:00'", "-01:00:00"},
	{"time", "time(0)", "'100:00:00'", "100:00:00"},
	{"point", "binary('point')", "point(0, 2)",
		`\x00\x00\x00\x00\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00@`},
}

var mariaDBTypeCases = []drivertest.TypeCase{
	{"date", "date", "'2031-00-00'", "2031-00-00"},
	{"varchar(9) compressed", "string(9)", "'K9 '", "K9 "},
	{"json", "string('longtext')", `'{"b":1, "a":2}'`, `{"b":1, "a":2}`},
	{"uuid", "uuid", "'123E4567-e89b-12d3-a456-426655440000'", "123e4567-e89b-12d3-a456-426655440000"},
	{"inet6", "inet('inet6')", "'2001:db8:0::1'", "2001:db8::1"},
}

var mySQLTypeCases = []drivertest.TypeCase{
	{"date", "date", "'0000-00-00'", "0000-00-00"},
	{"json", "json", `'{"b":1, "a":"é"}'`, `{"a": "é", "b": 1}`},
}

func TestTypes(t *testing.T) {
	db := testdb.MySQL(t)
	typeCases := slices.Concat(typeCases,
		map[bool][]drivertest.TypeCase{true: mariaDBTypeCases, false: mySQLTypeCases}[db.IsMariaDB(t)])
	db.Exec(t, drivertest.TypesSQL("t", typeCases)...)
	db.Exec(t, "CREATE VIEW v AS SELECT * FROM t")
	drivertest.CheckTypes(t, Open, db.Table("t"), typeCases)

	table, _ := drivertest.Read(t, Open, db.Table("t"))
	if len(table.Notes) != 4 {
		t.Errorf("notes are %q, want one for each date or time that is none", table.Notes)
	}
	for _, query := range []string{
		"SELECT * FROM t", "SELECT * FROM v ORDER BY id DESC", "SELECT * FROM t UNION ALL SELECT * FROM t WHERE id < 0",
	} {
		if got, err := drivertest.Read(t, Open, db.Query(query)); err != nil ||
			!slices.EqualFunc(got.Values, table.Values, slices.Equal) {
			t.Errorf("%s gives %q, %v; want %q", query, got.Values, err, table.Values)
		}
	}
}
