package odcs

import (
	"testing"

	"driftline/model"
)

func TestSynonymsAgreeAndSizesCountOnlyIfDeclared(t *testing.T) {
	for _, c := range []struct {
		engine       model.Engine
		native, live string
		agree        []string
		differ       []string
	}{
		{model.Postgres, "integer", "!int32", []string{"int", "INT4", "serial", "pg_catalog.int4"},
			[]string{"bigint", "text"}},
		{model.Postgres, "character varying(50)", "string(50)",
			[]string{"varchar", "VARCHAR (50)", "varchar[50]", "nvarchar(50)", "string"},
			[]string{"varchar(5)", "char(50)", "text"}},
		{model.Postgres, "text", "string", []string{"varchar", "varchar[2147483647]"},
			[]string{"varchar(9)", "text[]", "enum", "citext"}},
		{model.Postgres, "character(3)", "string(3, 'char')", []string{"bpchar", "char(3)"}, []string{"varchar(3)"}},
		{model.Postgres, "numeric(10,0)", "decimal(10, 0)", []string{"decimal", "dec(10)"},
			[]string{"numeric(10,2)", "float"}},
		{model.Postgres, "double precision", "float64", []string{"float", "float(53)", "double"},
			[]string{"real", "float(3)"}},
		{model.Postgres, "timestamp with time zone", "timestamp('UTC', 6)",
			[]string{"timestamptz", "timestamp", "timestamp(6) with time zone"},
			[]string{"timestamp without time zone", "timestamptz(3)", "date"}},
		{model.Postgres, "integer[]", "array<int32>", []string{"int[]", "_int4", "int4[][]", "array", "integer array"},
			[]string{"text[]", "int"}},
		{model.Postgres, `"Name"`, "string(50, 'domain \"Name\"')", []string{"Name", "varchar(50)"}, []string{"int"}},
		{model.Postgres, "mood", "string('enum mood(a, b)')", []string{"mood", "enum"}, []string{"int"}},
		{model.Postgres, "code", "string(3, 'domain code of char')", []string{"code", "char(3)"},
			[]string{"varchar(3)", "xml"}},
		{model.Postgres, "money", "decimal(19, 2, 'money')", []string{"money"}, []string{"numeric", "bit(3)", "oid"}},
		{model.Postgres, "pair", "unknown('pair')", []string{"pair", "shop.pair"}, []string{"triple", "int[]"}},
		{model.MySQL, "tinytext", "string('tinytext')", []string{"string"}, []string{"text", "longtext", "enum('a')"}},
		{model.MySQL, "enum('a','b')", "string('enum')", []string{"enum", "ENUM('a', 'b')"},
			[]string{"enum('A','b')", "set('a','b')", "text"}},
		{model.MySQL, "year", "int16", []string{"YEAR(4)"}, []string{"smallint"}},
		{model.MySQL, "mediumint unsigned", "uint32", []string{"mediumint(8) unsigned"}, []string{"mediumint(9)"}},
		{model.MySQL, "timestamp", "timestamp('UTC', 0)", []string{"timestamp"}, []string{"datetime"}},
		{model.ClickHouse, "Enum8('a' = 1)", "string('enum')", []string{"Enum8('a'=1)"}, []string{"String", "IPv4"}},
		{model.Trino, "timestamp(3) with time zone", "timestamp('UTC', 3)", []string{"timestamp"},
			[]string{"timestamp(3)", "interval day to second"}},
		{model.BigQuery, "DATETIME", "timestamp(6)", []string{"datetime"}, []string{"TIMESTAMP"}},
		{model.Databricks, "timestamp_ntz", "timestamp(6)", []string{"timestamp_ntz"}, []string{"timestamp"}},
		{model.DuckDB, "TIMESTAMP WITH TIME ZONE", "timestamp('UTC', 6)", nil, []string{"TIMESTAMP_NS"}},
		{model.Files, "json", "json", []string{"json", "string"}, []string{"int"}},
		{model.MySQL, "int(10) unsigned", "uint32", []string{"int unsigned", "INTEGER UNSIGNED"}, []string{"int"}},
		{model.MySQL, "tinyint(1)", "int8", []string{"boolean", "tinyint"}, []string{"smallint"}},
		{model.MySQL, "longtext", "string('longtext')", []string{"json", "LONGTEXT"}, []string{"int"}},
		{model.MySQL, "datetime", "timestamp(0)", []string{"timestamp", "datetime(0)"}, []string{"datetime(6)"}},
		{model.SQLite, "INTEGER", "int64", []string{"int", "bigint"}, []string{"real", "text"}},
		{model.Snowflake, "NUMBER(38,0)", "decimal(38, 0)", []string{"int", "bigint", "numeric"},
			[]string{"number(9,2)"}},
		{model.Snowflake, "NUMBER(9,2)", "decimal(9, 2)", []string{"decimal(9,2)"}, []string{"integer"}},
		{model.Snowflake, "VARCHAR(16777216)", "string", []string{"text", "string", "varchar(16777216)"},
			[]string{"varchar(9)"}},
		{model.Snowflake, "ARRAY", "json('ARRAY')", []string{"array"}, []string{"object"}},
		{model.BigQuery, "INTEGER", "int64", []string{"INT64", "smallint"}, []string{"NUMERIC"}},
		{model.BigQuery, "TIMESTAMP", "timestamp('UTC', 6)", []string{"timestamp"}, []string{"DATETIME"}},
		{model.ClickHouse, "LowCardinality(Nullable(String))", "string", []string{"String", "varchar(9)"},
			[]string{"UUID"}},
		{model.ClickHouse, "DateTime64(3, 'UTC')", "timestamp('UTC', 3)", []string{"DateTime64(3)"},
			[]string{"DateTime64(6)"}},
		{model.Trino, "row(a integer, b array(varchar))", "struct<a: int32, b: array<string>>",
			[]string{"row", "struct<b: array<string>, a: int>"},
			[]string{"row(a bigint, b array(varchar))", "row(a int)"}},
		{model.Databricks, "map<string,bigint>", "map<string, int64>", []string{"MAP<STRING, LONG>"},
			[]string{"map<int,long>"}},
		{model.DuckDB, "VARCHAR", "string", []string{"text", "char(2)"}, []string{"uuid"}},
		{model.Files, "int64", "int64", []string{"long", "integer", "number"}, []string{"int", "double"}},
	} {
		live, err := model.ParseType(c.live)
		if err != nil {
			t.Fatal(err)
		}
		for want, spellings := range map[agreement][]string{agrees: c.agree, differs: c.differ} {
			for _, declared := range spellings {
				column := model.Column{Type: live, Native: c.native}
				if got := (typeRules{engine: c.engine}).judge(Property{PhysicalType: declared}, column); got != want {
					t.Errorf("%s against %s on %s: got %d, want %d", declared, c.native, c.engine, got, want)
				}
			}
		}
	}
}

func TestATypeThatMeansNothingHereFallsBackOnItsFamily(t *testing.T) {
	rules, text := typeRules{engine: model.Postgres}, model.Column{Type: model.Type{Kind: model.String}, Native: "text"}
	for logical, want := range map[string]agreement{"string": unknown, "integer": differs} {
		if got := rules.judge(Property{LogicalType: logical, PhysicalType: "uniqueidentifier"}, text); got != want {
			t.Errorf("%s: got %d, want %d", logical, got, want)
		}
	}
}

func TestALengthThatSparkHidesIsNotChecked(t *testing.T) {
	text := model.Column{Type: model.Type{Kind: model.String}, Native: "string"}
	if got := (typeRules{engine: model.Databricks}).judge(Property{PhysicalType: "varchar(9)"}, text); got != unknown {
		t.Errorf("got %d, want %d", got, unknown)
	}
}
