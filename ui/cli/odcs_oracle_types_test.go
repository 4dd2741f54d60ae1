package cli_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

const (
	ownPostgresTypes = `CREATE TYPE mood AS ENUM ('a', 'b'); CREATE TYPE pair AS (a int, b text);
		CREATE DOMAIN positive AS int CHECK (VALUE > 0); CREATE DOMAIN label AS varchar(9);
		CREATE DOMAIN code AS char(3); CREATE DOMAIN cents AS numeric(9,2); CREATE DOMAIN moment AS timestamptz;
		CREATE DOMAIN page AS xml`
	postgresTypes = `bool; int2; int8; real; float8; numeric; numeric(10,2); money; text; varchar(9); char(3); name;
		bytea; date; time; timetz; timestamp(3); timestamptz; interval; uuid; json; jsonb; xml; inet; macaddr; bit(3);
		point; int4range; tsvector; oid; mood; positive; label; code; cents; moment; page; pair[]`
	duckDBValues = `true; 1::tinyint; 1::ubigint; 1.5::float; 1.5::decimal(10,2); 'x'; 'x'::blob; DATE '2020-01-02';
		TIME '01:02:03'; TIMESTAMP '2020-01-02 03:04:05'; {'f': 1.5::float, 'd': 1.5::decimal(9,2), 'b': 1::bigint};
		TIMESTAMP_NS '2020-01-02 03:04:05'; uuid(); '{"a":1}'::json; 'a'::ENUM('a'); MAP {'a': 1};
		1::utinyint; 1::usmallint; 1::uinteger; TIMESTAMPTZ '2020-01-02 03:04:05+00';
		{'a': 1, 'j': '{}'::json, 'm': MAP {'a': 1}}`
)

// columnsOf spells a column for each item of a list, and another for an array of it.
func columnsOf(list, plain, array string) string {
	var columns []string
	for i, item := range strings.Split(list, ";") {
		columns = append(columns, fmt.Sprintf(plain, i, item), fmt.Sprintf(array, i, item))
	}
	return strings.Join(columns, ", ")
}

func TestDatacontractCLIPassesAWrittenContractOfEveryType(t *testing.T) {
	need(t, "DRIFTLINE_TEST_DATACONTRACT")
	inDuckDB := "CREATE TABLE every AS SELECT " + columnsOf(duckDBValues, "%[2]s AS c%[1]d", "[%[2]s] AS a%[1]d")
	inPostgres := "CREATE TABLE every (" + columnsOf(postgresTypes, "c%d %s", "a%d %s[]") + ")"
	for kind, statements := range map[string][]string{
		"parquet": {inDuckDB}, "postgres": {ownPostgresTypes, inPostgres, "INSERT INTO every DEFAULT VALUES"},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			table := &oracleDraw{objects: []fields{{"name": "every"}}, sql: statements}
			_, sources, env := oracleServer(t, kind, dir, table)
			passWrittenContract(t, dir, env, sources)
		})
	}
	t.Run("duckdb", func(t *testing.T) {
		t.Parallel()
		dir := t.TempDir()
		// datacontract-cli has an older DuckDB.
		attach := fmt.Sprintf("ATTACH '%s' (STORAGE_VERSION 'v1.2.0'); USE types; ", filepath.Join(dir, "types.duckdb"))
		if err := runInFile("duckdb", noExtensions, attach+inDuckDB); err != nil {
			t.Fatal(err)
		}
		passWrittenContract(t, dir, oracleEnv(), []string{"types.duckdb#every"})
	})
}
