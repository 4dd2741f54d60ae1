package probe_test

import (
	"fmt"
	"strings"
	"testing"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe"
	"driftline/probe/internal/backend/mysql"
	"driftline/probe/internal/backend/postgres"
	"driftline/probe/internal/testkit/digesttest"
	"driftline/probe/internal/testkit/testdb"
	"driftline/probe/internal/testkit/testnet"
)

func TestMySQLDigestsEveryType(t *testing.T) {
	db := testdb.MySQL(t)
	digesttest.Run(t, digesttest.Server{
		Open: mysql.Open, Connection: db.Connection, Lacks: []model.Kind{model.Boolean},
		Numbers: func(rows int) string {
			return fmt.Sprintf("SELECT seq - 1 AS n FROM %s WHERE seq <= %d", testdb.Numbers, rows)
		},
		Create: func(t *testing.T, name, query string) model.Source {
			db.Exec(t, "CREATE TABLE "+name+" CHARSET utf8mb4 AS "+query)
			return db.Table(name)
		},
	})
}

// MyISAM takes no part in a transaction, and lets its table be written meanwhile.
func TestATableWithNoSnapshotIsReadAgainIfItChanges(t *testing.T) {
	pg, my := testdb.Postgres(t), testdb.MySQL(t)
	const table = "CREATE TABLE t (id int PRIMARY KEY, v int) %s; INSERT INTO t VALUES (1, %d), (2, 2), (3, 3), (4, 4)"
	pg.Exec(t, fmt.Sprintf(table, "", 1))
	my.Exec(t, fmt.Sprintf(table, "ENGINE = MyISAM", 0))
	result, note := digesttest.ResultOf(t, keyedByID(pg.Table("t"), my.Table("t")), digesttest.BeforeFetching(func() {
		my.Exec(t, "UPDATE t SET v = 1 WHERE id <= 2")
	}))
	if result.Summary.Changed != 1 || !strings.Contains(note, "changed between two reads") {
		t.Errorf("%d rows differ, and %s", result.Summary.Changed, note)
	}
}

func TestRedshiftDigests(t *testing.T) {
	server := digesttest.In(testdb.Redshift(t), postgres.OpenRedshift)
	server.Lacks = []model.Kind{model.Binary}
	digesttest.Run(t, server)
	digesttest.RunNarrowed(t, server)
	digesttest.RunLive(t, server)
}

// Each server here has a function of its own ahead of the standard one, as an extension that imitates another
// database may install. Trusted, it would take the two tables for equal.
func TestAServerThatGetsKnownRowsWrongIsNotTrusted(t *testing.T) {
	const foldsAccents = `lower(text) RETURNS text RETURN translate(pg_catalog.lower($1), 'é', 'e')`
	for _, c := range []struct {
		function, source, target string
		pushdown                 bool
		want                     string
	}{
		{
			`textsend(text) RETURNS bytea RETURN pg_catalog.textsend(pg_catalog.lower($1))`, "'ANT'", "'ant'", false,
			`without digests, because postgres gave a wrong digest of rows whose answer is known`,
		},
		{
			`power(int, float8) RETURNS float8 RETURN 'Infinity'::float8`,
			"0.3::float8", "0.30000000000000004::float8",
			false, `whose answer is known, with the type and rules of the column "v"`,
		},
		{
			foldsAccents, "'café'", "'cafe'", true, `without pushdown, because Postgres gave a wrong answer ` +
				`for rows whose answer is known, with the types and rules of the column "v"`,
		},
	} {
		db := testdb.Postgres(t)
		db.Exec(t, "ALTER DATABASE "+db.Name+" SET search_path = public, pg_catalog",
			"CREATE FUNCTION public."+c.function,
			"CREATE TABLE a AS SELECT 1 AS id, "+c.source+" AS v",
			"CREATE TABLE b AS SELECT 1 AS id, "+c.target+" AS v")
		config := compare.Config{Source: db.Table("a"), Target: db.Table("b"), Settings: compare.DiffSettings("id")}
		if c.pushdown {
			config.Source.Pushdown, config.Target.Pushdown = true, true
			config.Rules = []compare.Rule{{ColumnNames: []string{"v"}, CaseInsensitive: new(true)}}
		} else {
			config.Target = db.Through(testnet.Proxy(t, db.Address).Address).Table("b")
		}
		comparison, err := probe.New(probe.Options{}).Compare(t.Context(), config, probe.CompareOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if s := comparison.Summary(); s.Changed != 1 || !strings.Contains(fmt.Sprint(s.Notes), c.want) {
			t.Errorf("%s: %d rows differ, with the notes %q", c.function, s.Changed, s.Notes)
		}
		_ = comparison.Close()
	}
}
