package quality

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"driftline/model"
)

func TestARuleIsOneSelectThatOnlyReads(t *testing.T) {
	for _, c := range []struct {
		engine      model.Engine
		query, want string
	}{
		{model.Postgres, "SELECT count(*) FILTER (WHERE a ~ '^\\d;--$') FROM t; -- it's done", ""},
		{model.Postgres, `WITH n(a, b) AS (SELECT 1, 2), m(c) AS (VALUES (3)) SELECT a::numeric(10,2) FROM n, m`, ""},
		{model.Postgres, `SELECT max("update") FROM t AS x(a) WHERE x.delete AND tags @> ARRAY['a'] AND lo_quantity > 0`, ""},
		{model.Postgres, "(SELECT 1) UNION ALL (SELECT /* ' */ pg_catalog.length('drop'))", ""},
		{model.MySQL, "SELECT TRUNCATE(avg(`a b`), 2) FROM t", ""},
		{model.ClickHouse, "SELECT countIf(toDate(at) < today()) FROM t WHERE a IS DISTINCT FROM 'x'", ""},
		{model.Files, `SELECT count(*) FROM t WHERE path LIKE 'C:\'`, ""},

		{model.Trino, "INSERT INTO t VALUES (1)", "not a SELECT"},
		{model.Trino, "", "not a SELECT"},
		{model.Snowflake, "SELECT 1; DROP TABLE t", "second statement"},
		{model.Snowflake, "SELECT 1) AS q, (SELECT 2", "parentheses"},
		{model.Databricks, "WITH n AS (SELECT 1) INSERT INTO t SELECT * FROM n", "INSERT"},
		{model.MySQL, "SELECT 1 INTO OUTFILE 'x'", "INTO"},
		{model.Postgres, "SELECT 1 FROM t FOR SHARE", "FOR"},
		{model.Postgres, "SELECT nextval('s')", "calls nextval"},
		{model.Postgres, `SELECT "pg_read_file" /**/ ('x')`, "pg_read_file"},
		{model.Postgres, "SELECT f.pg_read_file FROM unnest(ARRAY['x']) AS f", "pg_read_file"},
		{model.Postgres, "SELECT count(*) FROM t, mine(a) AS (values text)", "calls mine"},
		{model.Postgres, `SELECT count(*) FROM t, mine(a) AS ("select" text)`, "calls mine"},
		{model.Postgres, "SELECT mine.length('x')", "calls length"},
		{model.Postgres, "SELECT $$'$$", "$ outside"},
		{model.MySQL, `SELECT 'a\'', load_file('x') -- '`, "backslash"},
		{model.MySQL, "SELECT 1 # '\n, load_file('x') -- '", "# or //"},
		{model.Snowflake, "SELECT s.nextval", "nextval"},
		{model.Snowflake, "SELECT count(*) FROM @stage", "@ outside"},
		{model.Snowflake, "SELECT count(*) FROM t, '@stage/x'", "file or a URL"},
		{model.ClickHouse, "SELECT count(*) FROM url('x')", "calls url"},
		{model.Databricks, "SELECT count(*) FROM parquet.`/x`", "file or a URL"},
		{model.BigQuery, "SELECT * FROM EXTERNAL_QUERY('c', 'x')", "EXTERNAL_QUERY"},
		{model.Trino, "SELECT * FROM TABLE(c.system.query(query => 'x'))", "calls TABLE"},
		{model.DuckDB, "SELECT * FROM json_execute_serialized_sql('x')", "serialized_sql"},
		{model.Files, "SELECT count({property}) FROM t", "stands for nothing"},
	} {
		_, err := readOnly(c.query, c.engine)
		if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s on %s: got %v, want %q", c.query, c.engine, err, c.want)
		}
	}
}

func TestACommentNeverReachesTheServer(t *testing.T) {
	got, err := readOnly("SELECT 1 /*! , sleep(9) */ -- x\n", model.MySQL)
	if strings.TrimSpace(got) != "SELECT 1" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestPatternsMeanWhatECMAScriptSays(t *testing.T) {
	for _, c := range []struct{ pattern, finds, misses string }{
		{`^\d+$`, "42", "٤٢"}, {`^a$`, "a", "a\n"}, {`^.$`, "😀", "\r"}, {`^\s$`, "\u00a0", "x"},
		{`^[\S.]$`, "é", "\u3000"}, {`^[.]\.$`, "..", "a."}, {`^\u00e9\uD83D\uDE00$`, "é😀", "e"},
		{`(?i)^[[:alpha:].]$`, "Q", "1"}, {`(?s)^.$`, "\n", ""},
	} {
		tree, err := parsePattern(c.pattern)
		if err != nil {
			t.Fatalf("%s: %v", c.pattern, err)
		}
		if pattern := regexp.MustCompile(tree.String()); !pattern.MatchString(c.finds) ||
			pattern.MatchString(c.misses) {
			t.Errorf("%s is read as %s", c.pattern, tree)
		}
	}
}
