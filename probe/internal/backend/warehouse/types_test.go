package warehouse_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/testkit/drivertest"
)

// A typeCase has a type as declared, as we read it and as xorq 0.4.9's own mapper
// does if that differs, then SQL for a value and that value in the engine.
type typeCase struct{ declared, own, xorq, literal, stored string }

const wideDigits = "1234567890123456789012345678.0123456789"

var typeCases = map[model.Engine][]typeCase{
	model.Trino: {
		{"boolean", "boolean", "", "true", "true"},
		{"tinyint", "int8", "", "TINYINT '-128'", "-128"},
		{"real", "float32", "", "REAL '1.2345678'", "1.2345678"},
		{"double", "float64", "", "nan()", "nan"},
		{"decimal(38,10)", "decimal(38, 10)", "", "DECIMAL '" + wideDigits + "'", wideDigits},
		{"varchar(5)", "string(5)", "string", "'a '", "a "},
		{"char(3)", "string(3, 'char')", "string", "CHAR 'abc'", "abc"},
		{"varbinary", "binary", "", "X'00ff'", `\x00\xFF`},
		{"date", "date", "", "DATE '0001-01-01'", "0001-01-01"},
		{"time(9)", "time(9)", "time", "TIME '00:00:01.000000002'", "1000000002"},
		{"time(3) with time zone", "unknown('time(3) with time zone')", "time", "TIME '01:02:03.000+02:00'",
			"01:02:03.000+02:00"},
		{"timestamp(9)",
			"timestamp(9)", "", "TIMESTAMP '1969-12-31 23:59:59.123456789'", "1969-12-31 23:59:59.123456789"},
		{"timestamp(9)", "timestamp(9)", "", "TIMESTAMP '9999-12-31 23:59:59.000001000'", "9999-12-31 23:59:59.000001"},
		{"timestamp(3) with time zone", "timestamp('UTC', 3)", "", "TIMESTAMP '2024-10-27 01:30:00 UTC' AT TIME " +
			"ZONE 'Europe/Berlin'", "2024-10-27 01:30:00"},
		{"interval day to second", "interval('ms')", "", "INTERVAL '2' SECOND", "2000"},
		{"interval year to month", "interval('M')", "", "INTERVAL '14' MONTH", "1-2"},
		{"uuid", "uuid", "", "UUID '12151fd2-7586-11e9-8f9e-2a86e4085a59'", "12151fd2-7586-11e9-8f9e-2a86e4085a59"},
		{"ipaddress", "inet", "", "IPADDRESS '10.0.0.1'", "10.0.0.1"},
		{"json", "json", "", `JSON '{"a":1}'`, `{"a":1}`},
		{"array(double)", "array<float64>", "", "ARRAY[3.0000000000000004e-1, NULL, -infinity(), 5e-324]",
			"[0.30000000000000004, NULL, -inf, 5e-324]"},
		{"map(integer, array(varchar))", "map<int32, array<string>>", "", `map(ARRAY[1], ARRAY[ARRAY['a"\']])`,
			`[{'f0': 1, 'f1': ['a"\\']}]`},
		{"row(a date, b timestamp(3) with time zone)", "struct<a: date, b: timestamp('UTC', 3)>", "",
			"ROW(DATE '2020-01-02', NULL)", "{'f0': 2020-01-02, 'f1': NULL}"},
		{"row(integer, interval day to second)", "struct<f0: int32, f1: interval('ms')>",
			"struct<f0: int32, f1: interval('s')>", "ROW(1, INTERVAL '1' SECOND)", "{'f0': 1, 'f1': 1000}"},
		{`row("a b" integer)`, "struct<a b: int32>", "unknown", "ROW(1)", "{'f0': 1}"},
	},
	model.Snowflake: {
		{"BOOLEAN", "boolean", "", "true", "true"},
		{"INT", "decimal(38, 0)", "int64", "7", "7"},
		{"NUMBER(38,10)", "decimal(38, 10)", "", "'" + wideDigits + "'", wideDigits},
		{"FLOAT", "float64", "", "1.5", "1.5"},
		{"VARCHAR", "string", "", "'a '", "a "},
		{"VARCHAR(5)", "string(5)", "string", "'a'", "a"},
		{"BINARY", "binary", "", "X'00ff'", `\x00\xFF`},
		{"DATE", "date", "", "'0001-01-01'", "0001-01-01"},
		{"TIME", "time(9)", "time", "'00:00:01.000002'", "1000002000"},
		{"TIMESTAMP_NTZ", "timestamp(9)", "", "'2020-01-02 03:04:05.123456'", "2020-01-02 03:04:05.123456"},
		{"TIMESTAMP_TZ", "timestamp('UTC', 9)", "", "'2020-01-02 03:04:05+02:00'", "2020-01-02 01:04:05"},
		{"VARIANT", "json", "", `'{"a":1}'`, `{"a":1}`},
	},
	model.Databricks: {
		{"tinyint", "int8", "", "-128", "-128"},
		{"float", "float32", "", "1.2345678F", "1.2345678"},
		{"double", "float64", "", "double('nan')", "nan"},
		{"decimal(38,10)", "decimal(38, 10)", "", wideDigits, wideDigits},
		{"decimal(20,18)", "decimal(20, 18)", "", "0.000000000000000001", "0.000000000000000001"},
		{"string", "string", "", "'a '", "a "},
		{"string collate UTF8_LCASE", "string('collate UTF8_LCASE')", "string", "'A'", "A"},
		{"binary", "binary", "", "X'00ff'", `\x00\xFF`},
		{"date", "date", "", "DATE '9999-12-31'", "9999-12-31"},
		{"timestamp", "timestamp('UTC')", "", "TIMESTAMP '1969-12-31 23:59:59.123456+02:00'",
			"1969-12-31 21:59:59.123456"},
		{"timestamp_ntz", "timestamp", "", "TIMESTAMP_NTZ '2020-01-02 03:04:05.000001'", "2020-01-02 03:04:05.000001"},
		{"interval day to second", "unknown('interval day to second')", "unknown",
			"INTERVAL '1 00:00:02' DAY TO SECOND", "INTERVAL '1 00:00:02' DAY TO SECOND"},
		{"variant", "json", "", `parse_json('{"a":1}')`, `{"a":1}`},
		{"array<double>", "array<float64>", "", "array(0.30000000000000004D, NULL, double('-inf'))",
			"[0.30000000000000004, NULL, -inf]"},
		{"map<int,array<string>>", "map<int32, array<string>>", "", `map(1, array('a"'))`, `[{'f0': 1, 'f1': ['a"']}]`},
		{"struct<`a b`:date,b:timestamp>", "struct<a b: date, b: timestamp('UTC')>", "",
			"struct(DATE '2020-01-02', timestamp_micros(1))", "{'f0': 2020-01-02, 'f1': '1970-01-01 00:00:00.000001'}"},
	},
	model.BigQuery: {
		{"BOOL", "boolean", "", "true", "true"},
		{"FLOAT64", "float64", "", "CAST('-inf' AS FLOAT64)", "-inf"},
		{"NUMERIC(38,9)", "decimal(38, 9)", "", "'12345678901234567890123456789.123456789'",
			"12345678901234567890123456789.123456789"},
		{"BYTES", "binary", "", "FROM_HEX('00ff')", `\x00\xFF`},
		{"DATE", "date", "", "'0001-01-01'", "0001-01-01"},
		{"TIME", "time", "", "'00:00:01.000002'", "1000002000"},
		{"DATETIME", "timestamp", "", "'2020-01-02 03:04:05.000001'", "2020-01-02 03:04:05.000001"},
		{"TIMESTAMP", "timestamp('UTC')", "", "'1969-12-31 23:59:59.123456+02:00'", "1969-12-31 21:59:59.123456"},
		{"JSON", "json", "", `'{"a":1}'`, `{"a":1}`},
		{"ARRAY<STRUCT<a INT64, b BYTES>>", "array<!struct<a: int64, b: binary>>", "",
			"[STRUCT(1 AS a, FROM_HEX('ff') AS b)]", `[{'f0': 1, 'f1': '\\xFF'}]`},
	},
	model.ClickHouse: {
		{"Bool", "!boolean", "", "true", "true"},
		{"UInt64", "!uint64", "", "18446744073709551615", "18446744073709551615"},
		{"Int128", "!int128", "", "'-170141183460469231731687303715884105727'",
			"-170141183460469231731687303715884105727"},
		{"UInt256", "!decimal(78, 0, 'UInt256')", "!decimal(78, 0)", "'1" + strings.Repeat("0", 70) + "'",
			"1" + strings.Repeat("0", 70)},
		{"Float32", "!float32", "", "1.2345678", "1.2345678"},
		{"Float64", "!float64", "", "nan", "nan"},
		{"Decimal(38, 10)", "!decimal(38, 10)", "", "'" + wideDigits + "'", wideDigits},
		{"Decimal(50, 2)", "!decimal(50, 2)", "", "'1.50'", "1.5"},
		{"LowCardinality(Nullable(String))", "string", "", "'a '", "a "},
		{"FixedString(2)", "!string(2, 'FixedString')", "!string", "'a'", "a\x00"},
		{"Enum8('a)' = 1)", "!string('Enum8(''a)'' = 1)')", "!string", "'a)'", "a)"},
		{"Date32", "!date", "", "'1900-01-01'", "1900-01-01"},
		{"DateTime('Europe/Berlin')", "!timestamp('Europe/Berlin', 0)", "", "1729992600", "2024-10-27 01:30:00"},
		{"Nullable(DateTime64(9, 'UTC'))",
			"timestamp('UTC', 9)", "", "'2020-01-02 03:04:05.123456789'", "2020-01-02 03:04:05.123456789"},
		{"IPv4", "!inet('IPv4')", "!inet", "'10.0.0.1'", "10.0.0.1"},
		{"Variant(Int64, String)", "unknown('Variant(Int64, String)')", "unknown", "CAST(1 AS Int64)", "Int64:1"},
		{"Array(Nullable(Float64))",
			"!array<float64>", "", "[0.30000000000000004, NULL, -inf]", "[0.30000000000000004, NULL, -inf]"},
		{"Map(Int8, Array(String))",
			"!map<!int8, !array<!string>>", "", `map(1, ['a"/'])`, `[{'f0': 1, 'f1': ['a"/']}]`},
		{"Tuple(`a b` Date32, c Nullable(Int8))",
			"!struct<a b: !date, c: int8>", "", "('2020-01-02', NULL)", "{'f0': 2020-01-02, 'f1': NULL}"},
	},
}

func TestTypesAreReadWithoutLoss(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		cases := typeCases[f.engine]
		var columns []string
		for i, c := range cases {
			columns = append(columns, fmt.Sprintf("c%d %s", i, c.declared))
		}
		name := f.name("types")
		f.run(t, fmt.Sprintf("CREATE TABLE %s (id %s, %s) %s", name, f.types[0], strings.Join(columns, ", "), f.suffix),
			fmt.Sprintf("INSERT INTO %s VALUES (1, %s)",
				name, warehouse.Joined(cases, ", ", func(c typeCase) string { return c.literal })),
			fmt.Sprintf("INSERT INTO %s (id) VALUES (2)", name))
		own := drivertest.Schema(t, f.open, f.source("types"), model.OwnReading)
		xorq := drivertest.Schema(t, f.open, f.source("types"), model.XorqReading)
		drivertest.CheckRecordable(t, own)
		for i, c := range cases {
			if got, recorded := own[i+1].Type.String(), xorq[i+1].Type.String(); got != c.own ||
				recorded != cmp.Or(c.xorq, c.own) {
				t.Errorf("%s is %s and to xorq %s, want %s and %s",
					c.declared, got, recorded, c.own, cmp.Or(c.xorq, c.own))
			}
		}
		for _, source := range []model.Source{
			f.source("types"), {Connection: f.source("").Connection, Query: "SELECT * FROM " + name},
		} {
			got, err := drivertest.Read(t, f.open, source)
			if err != nil {
				t.Fatal(err)
			}
			for i, c := range cases {
				if value, null := got.Values[0][i+1], got.Values[1][i+1]; value != c.stored ||
					null != drivertest.Null && !own[i+1].Type.NotNull {
					t.Errorf("%s: %s holds %q and %q, want %q and NULL",
						source.Name(), c.declared, value, null, c.stored)
				}
			}
		}
	})
}

func TestValuesThatWouldLoseSomethingAreRefused(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		for value, cause := range map[model.Engine]map[string]string{
			model.Trino: {
				"TIMESTAMP '2020-01-01 00:00:00.000000000001'":     "finer than a nanosecond",
				"TIMESTAMP '9999-12-31 23:59:59.999999999'":        "both nanoseconds and a year",
				"ARRAY[TIMESTAMP '9999-12-31 00:00:00.000000000']": "both nanoseconds and a year",
			},
			model.ClickHouse: {"unhex('ff')": "not UTF-8", "[unhex('ff')]": "not UTF-8"},
		}[f.engine] {
			_, err := drivertest.Read(t, f.open, model.Source{
				Connection: f.source("").Connection,
				Query:      "SELECT " + value + " AS v",
			})
			drivertest.CheckFault(t, err, model.Unreachable, cause)
		}
	}, model.Trino, model.ClickHouse)
}
