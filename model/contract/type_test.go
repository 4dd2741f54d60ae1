package contract

import (
	"strings"
	"testing"

	"driftline/model"
)

func TestDeclaredSpellings(t *testing.T) {
	for _, c := range []struct {
		on            Warehouse
		written, want string
	}{
		{DuckDB, " Numeric( 10 , 2 ) ", "decimal(10,2)"}, {DuckDB, "decimal(7)", "decimal(7,0)"},
		{DuckDB, "VARCHAR(max)", "text"},
		{DuckDB, "timestamp(3) with  time zone", "timestamp_tz"}, {DuckDB, "varbinary(16)", "binary"},
		{DuckDB, "ARRAY(string)", "array(text)"},
		{DuckDB, "native('Struct(a INT)')", `native("Struct(a INT)")`}, {Snowflake, "number", "decimal(38,0)"},
		{Snowflake, "array", "json"},
		{BigQuery, "string(9)", "varchar(9)"}, {ClickHouse, "Int32", "int"}, {Databricks, "variant", "json"},
		{Postgres, "array(int8)", "array(int)"},

		{DuckDB, "txet", `unknown column type "txet"; did you mean "text"?`},
		{DuckDB, "decimal",
			`column type "decimal" is malformed: needs a precision and scale, for example decimal(18,2)`},
		{DuckDB, "decimal(39,0)", "is malformed"}, {DuckDB, "decimal(2,3)", "is malformed"},
		{DuckDB, "varchar(0)", "is malformed"},
		{DuckDB, "time(10)", "is malformed"}, {DuckDB, "int(4", "is malformed"}, {DuckDB, "native(x)", "is malformed"},
		{Parquet, "int8",
			`"int8" is a Postgres type, but this table also loads into Parquet files; use the portable name "int"`},
		{Postgres, "variant", `"variant" is a Snowflake type`}, {Postgres, "real", `"real" has`},
		{Postgres, "char(2)", `"char(2)" is`},
		{Postgres, "array(json)", "has an element"}, {Postgres, "array(array(int))", "has an element"},
	} {
		parsed, err := parseType(c.written, c.on)
		if err == nil && parsed.String() != c.want ||
			err != nil && (!strings.Contains(c.want, " ") || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s on %s: got %s, %v; want %s", c.written, c.on, parsed, err, c.want)
		}
	}
}

// Each line is a catalog's type, its portable type, the declarations that agree
// with it besides that one, and some that do not.
var liveTypes = map[Warehouse]string{
	DuckDB: `INTEGER | int | bigint | smallint
		VARCHAR | text | varchar(50) | json; uuid
		TIMESTAMP_NS | timestamp_ntz | | timestamp_tz
		DECIMAL(12,2) | decimal(12,2) | | decimal(18,2); decimal(10,2)
		UBIGINT | native("UBIGINT") | native('ubigint') | int
		INTEGER[] | array(int) | | json
		JSON[] | native("JSON[]") | | json`,
	Postgres: `character(2) | varchar(2) | | text; varchar(3)
		character varying | text | | varchar(50)
		timestamp(3) with time zone | timestamp_tz | | timestamp_ntz
		time with time zone | native("time with time zone") | | time
		json | native("json") | | json
		numeric | native("numeric") | | decimal(38,9)
		numeric(40,2) | native("numeric(40,2)") | | decimal(38,2)
		point | native("point") | | text`,
	ClickHouse: `LowCardinality(Nullable(String)) | text | varchar(5); time; json; binary | uuid
		Nullable(DateTime64(6, 'Europe/Oslo')) | timestamp_tz | | timestamp_ntz
		DateTime64(3) | native("DateTime64(3)") | | timestamp_ntz
		Nullable(Int32) | native("Int32") | | int
		Decimal64(4) | decimal(18,4) | | float
		Array(Nullable(Int64)) | array(int) | | int`,
	Snowflake: `NUMBER(38,0) | int | smallint; decimal(38,0) | decimal(18,0)
		VARCHAR(16777216) | text | | varchar(36)
		VARCHAR(36) | varchar(36) | uuid | text
		TIMESTAMP_TZ(3) | timestamp_tz | | timestamp_ntz
		OBJECT | json | variant | text
		ARRAY | native("ARRAY") | array(int) | json`,
	BigQuery: `INTEGER | int | smallint | float
		NUMERIC | decimal(38,9) | | decimal(38,0)
		NUMERIC(3, 2) | decimal(3,2) | decimal(2,2) | decimal(4,2)
		BIGNUMERIC(38, 10) | decimal(38,10) | | decimal(38,9)
		STRING | text | uuid | varchar(9)
		DATETIME | timestamp_ntz | | timestamp_tz
		ARRAY<STRING> | array(text) | array(uuid) | text`,
	Databricks: `tinyint | smallint | | int
		char(4) | varchar(4) | text; time; uuid; varchar(9) | binary
		timestamp | timestamp_tz | | timestamp_ntz
		array<decimal(9,2)> | array(decimal(9,2)) | | array(float)`,
	Parquet: `uint64 | decimal(20,0) | | int
		string | text | json; uuid; varchar(3) | binary
		timestamp('Asia/Tokyo', 3) | timestamp_tz | | timestamp_ntz
		struct<a: int8> | json | text | int
		array<array<int8>> | json | | array(smallint)
		array<uint8> | array(smallint) | | array(int)`,
}

func TestLiveTypesAndWhatAgreesWithThem(t *testing.T) {
	for w, lines := range liveTypes {
		for line := range strings.Lines(lines) {
			cells := strings.Split(line, "|")
			column := model.Column{Native: strings.TrimSpace(cells[0])}
			if w == Parquet {
				column.Type, _ = model.ParseType(column.Native)
			}
			live := w.liveType(column)
			if want := strings.TrimSpace(cells[1]); live.String() != want {
				t.Errorf("%s %s is %s, want %s", w, column.Native, live, want)
			}
			for want, declarations := range map[bool]string{
				true:  cells[1] + ";" + strings.TrimSpace(cells[2]),
				false: cells[3],
			} {
				for written := range strings.FieldsFuncSeq(declarations, func(r rune) bool { return r == ';' }) {
					if declared, err := parseType(written, w); err != nil || w.agrees(declared, live) != want {
						t.Errorf("%s %s against %s: agreement is not %v (%v)", w, column.Native, written, want, err)
					}
				}
			}
		}
	}
}

func TestSnakeCase(t *testing.T) {
	for name, want := range map[string]string{
		"OrderID": "order_id", "Net %": "netx", "app__OrderLines": "app__order_lines", "2ndTry": "_2nd_try",
		" a+b@c|d-e ": "axbacld_e", "HTTPServer": "http_server", "größe": "gr_e", "id_": "idx",
	} {
		if got := snakeCase(name); got != want {
			t.Errorf("%q is %q, want %q", name, got, want)
		}
	}
}

// A proposal writes the canonical form, so that must read back as the same type everywhere.
func FuzzParseType(f *testing.F) {
	for _, seed := range []string{
		"array(decimal(9,2))", `native('a"b')`, "time(3) with time zone", ")(", "string(4)", "number",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		for _, w := range storageColumns {
			w.liveType(model.Column{Native: written})
			parsed, err := parseType(written, w)
			if err != nil {
				continue
			}
			if again, err := parseType(parsed.String(), Parquet); err != nil || again != parsed ||
				w.stored(parsed) == "" {
				t.Fatalf("%q is %s, which reads back as %s, %v", written, parsed, again, err)
			}
		}
	})
}
