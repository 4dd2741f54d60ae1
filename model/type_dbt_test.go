package model_test

import (
	"testing"

	"driftline/model"
)

func TestDBTTypesAreComparedOnlyAsFinelyAsDBTRecordsThem(t *testing.T) {
	for _, c := range []struct {
		engine         model.Engine
		recorded, live string
		equal          bool
	}{
		{model.Snowflake, "NUMBER", "NUMBER(38,0)", true},
		{model.Snowflake, "TEXT", "VARCHAR(16777216) COLLATE 'en-ci'", true},
		{model.Snowflake, "TIMESTAMP_NTZ", "TIMESTAMP_NTZ(9)", true},
		{model.Snowflake, "TIMESTAMP_LTZ", "TIMESTAMP_TZ(9)", false},
		{model.Snowflake, "NUMBER", "FLOAT", false},
		{model.Postgres, "character varying(20)", "varchar(20)", true},
		{model.Postgres, "character varying(20)", "character varying(10)", false},
		{model.Postgres, "timestamp(3) with time zone", "timestamp with time zone", false},
		{model.Postgres, "raw.mood[]", "mood[]", true},
		{model.Redshift, "character varying", "character varying(256)", true},
		{model.DuckDB, "ENUM('a')", "ENUM('A')", false},
		{model.DuckDB, "DECIMAL(9,2)", "DECIMAL(9, 3)", false},
		{model.BigQuery, "STRUCT<`a` INT64 NOT NULL, b STRING>", "STRUCT<a INT64, b STRING>", true},
		{model.BigQuery, "ARRAY<INT64>", "ARRAY<STRING>", false},
		{model.BigQuery, "TIMESTAMP", "DATETIME", false},
		{model.ClickHouse, "Nullable(Int8)", "Int8", false},
		{model.ClickHouse, "Int8", "Int64", false},
	} {
		recorded, live := model.DBTType(c.engine, c.recorded), model.DBTType(c.engine, c.live)
		if recorded.Equal(live) != c.equal {
			t.Errorf("on %s, %s is %s and %s is %s", c.engine, c.recorded, recorded, c.live, live)
		}
		if again, err := model.ParseType(recorded.String()); err != nil || !again.Equal(recorded) {
			t.Errorf("%s reads back as %s (%v)", recorded, again, err)
		}
	}
}
