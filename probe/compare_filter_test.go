package probe_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe"
	"driftline/probe/internal/testkit/anydb"
	"driftline/probe/internal/testkit/testdb"
	"driftline/probe/internal/testkit/testnet"
)

func csvSource(t *testing.T, text string) model.Source {
	path := filepath.Join(t.TempDir(), "rows.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return model.Source{Connection: model.Connection{Engine: model.Files}, Paths: []string{path}, Format: model.FormatCSV}
}

func filtered(config compare.Config, where string) compare.Config {
	config.Source.Where, config.Target.Where = where, where
	return config
}

func failure(t *testing.T, config compare.Config) error {
	c, err := probe.New(probe.Options{}).Compare(t.Context(), config, probe.CompareOptions{})
	if err == nil {
		_ = c.Close()
		return errors.New("no error")
	}
	return err
}

func TestAFilterRunsOnEveryEngine(t *testing.T) {
	file := csvSource(t, "id,c0\n1,a\n2,X\n3,X\n4,it's\n")
	for _, product := range anydb.Products {
		t.Run(product, func(t *testing.T) {
			db := anydb.New(t, product)
			db.Exec(t, "CREATE TABLE s (id int, c0 text); INSERT INTO s VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'it''s')")
			query := model.Source{Connection: db.Connection, Query: "SELECT * FROM s -- all of it"}
			for _, source := range []model.Source{db.Table("s"), query} {
				config := compare.Config{Source: source, Target: file, Settings: compare.DiffSettings("id")}
				got := compared(t, filtered(config, "id < 3 OR c0 IN ('it''s', ';)')")).Summary()
				if counts(got) != "+0 -0 ~1" || got.SourceRows != 3 || len(got.Filters) != 2 {
					t.Errorf("%s: got %s of %d rows, and the filters %v", source, counts(got), got.SourceRows, got.Filters)
				}
				for where, want := range map[string]string{
					"id < 0":                     "no row on either side",
					"true); DELETE FROM s; --":   "one boolean expression",
					"true) UNION SELECT 5, ('a'": "one boolean expression",
					"nowhere = 1":                "nowhere",
				} {
					if err := failure(t, filtered(config, where)); !strings.Contains(err.Error(), want) {
						t.Errorf("%s where %s: got %v, want %s", source, where, err, want)
					}
				}
			}
		})
	}
}

func TestAFilterCannotWriteOrReadOtherFiles(t *testing.T) {
	file := csvSource(t, "id\n1\n")
	config := compare.Config{Source: file, Target: file, Settings: compare.DiffSettings("id")}
	if err := failure(t, filtered(config, "id IN (FROM '"+file.Paths[0]+"')")); !strings.Contains(err.Error(), "subquery") {
		t.Errorf("a subquery over a file gave %v", err)
	}
	db := testdb.Postgres(t)
	db.Exec(t, "CREATE TABLE s AS SELECT 1 AS id; CREATE SEQUENCE counter")
	for name, route := range everyRoute(t, db) {
		err := failure(t, filtered(route("s", "s", config.Settings), "nextval('counter') > 0"))
		if !strings.Contains(err.Error(), "read-only") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// ordersInBoth makes one table on each server. It reaches them through proxies, and gives the bytes that came.
func ordersInBoth(t *testing.T) (config compare.Config, pg, my *testdb.Database, received func() int64) {
	pg, my = testdb.Postgres(t), testdb.MySQL(t)
	const table = "CREATE TABLE orders (id int PRIMARY KEY, v int, note text); " +
		"INSERT INTO orders SELECT seq, 0, lpad(concat(seq), 320, 'x') FROM " + testdb.Numbers
	pg.Exec(t, table)
	my.Exec(t, table)
	proxies := []*testnet.Server{testnet.Proxy(t, pg.Address), testnet.Proxy(t, my.Address)}
	config = compare.Config{
		Source:   pg.Through(proxies[0].Address).Table("orders"),
		Target:   my.Through(proxies[1].Address).Table("orders"),
		Settings: compare.DiffSettings("id"),
	}
	return config, pg, my, func() int64 { return proxies[0].Received.Swap(0) + proxies[1].Received.Swap(0) }
}

func TestFiltersQueriesAndKeylessTablesKeepDigests(t *testing.T) {
	config, _, my, received := ordersInBoth(t)
	my.Exec(t, "UPDATE orders SET v = 1 WHERE id IN (5, 49999)")
	queried, whole := config, config
	queried.Source.Table, queried.Source.Query = nil, "SELECT id, v, note FROM orders WHERE id < 40000;"
	queried.Target.Table, queried.Target.Query = nil, queried.Source.Query
	whole.Settings = keyless()
	for want, configs := range map[string][]compare.Config{
		"+0 -0 ~1": {filtered(config, "id < 40000"), queried, filtered(queried, "id > 1")},
		"+2 -2 ~0": {whole},
	} {
		for _, config := range configs {
			got := compared(t, config).Summary()
			if bytes := received(); counts(got) != want || bytes > 3<<20 {
				t.Errorf("got %s from %d bytes of 32 MB, want %s: %q", counts(got), bytes, want, got.Notes)
			}
		}
	}
}

func TestOnlyKeysReadsLittleElse(t *testing.T) {
	config, _, my, received := ordersInBoth(t)
	my.Exec(t, "UPDATE orders SET v = 1 WHERE id IN (5, 6); DELETE FROM orders WHERE id = 7")
	config.OnlyKeys = [][]compare.Value{{{Text: "5"}}, {{Text: "7"}}, {{Text: "8"}}}
	got := compared(t, config).Summary()
	if bytes := received(); counts(got) != "+0 -1 ~1" || got.OnlyKeys != 3 || len(got.Filters) > 0 || bytes > 100<<10 {
		t.Errorf("got %s of %d keys, from %d bytes", counts(got), got.OnlyKeys, bytes)
	}
}

func TestSettlingTellsLagFromLoss(t *testing.T) {
	db := testdb.Postgres(t)
	for name, route := range everyRoute(t, db) {
		for want, settings := range map[string]compare.Settings{
			"+0 -0 ~1 of 20, 2 settled": compare.DiffSettings("id"),
			"+1 -1 ~0 of 20, 3 settled": keyless(),
		} {
			db.Exec(t, `DROP TABLE IF EXISTS s, t; CREATE TABLE s AS SELECT n AS id, 0 AS v FROM generate_series(1, 20) n;
				CREATE TABLE t AS SELECT * FROM s WHERE id > 1; UPDATE t SET v = 1 WHERE id IN (2, 3)`)
			c := compared(t, route("s", "t", settings))
			db.Exec(t, "INSERT INTO t VALUES (1, 0); UPDATE t SET v = 0 WHERE id = 2")
			if name != "pushdown" { // which has fetched no key yet
				db.Exec(t, "UPDATE s SET v = 9 WHERE id = 10") // new lag, which the first read did not see
			}
			if err := c.Settle(t.Context(), 10*time.Millisecond); err != nil {
				t.Fatal(err)
			}
			s := c.Summary()
			if got := fmt.Sprintf("%s of %d, %d settled", counts(s), s.TargetRows, s.Settled); got != want {
				t.Errorf("%s: got %s, want %s", name, got, want)
			}
		}
	}
}

func TestSharingConnectsOnceAndForgetsNothing(t *testing.T) {
	db := testdb.Postgres(t)
	db.Exec(t, `CREATE TABLE s AS SELECT n AS id, pg_backend_pid() AS v FROM generate_series(1, 9) n;
		CREATE TABLE t AS SELECT * FROM s WHERE id > 1; CREATE VIEW backend AS SELECT 1 AS id, pg_backend_pid() AS v`)
	prober, release := probe.New(probe.Options{}).Share()
	defer release()
	backends := map[string]bool{}
	for range 4 {
		for target, want := range map[string]string{"s": "+0 -0 ~0", "t": "+0 -1 ~0", "backend": "+0 -8 ~1"} {
			config := compare.Config{Source: db.Table("s"), Target: db.Table(target), Settings: compare.DiffSettings("id")}
			c, err := prober.Compare(t.Context(), config, probe.CompareOptions{})
			if err != nil {
				t.Fatal(err)
			}
			if got := counts(c.Summary()); got != want {
				t.Errorf("%s: got %s, want %s", target, got, want)
			}
			if target == "backend" {
				backends[c.Summary().Examples[0].Cells[0].Target.Text] = true
			}
			if err := errors.Join(c.Close(), c.Close()); err != nil {
				t.Fatal(err)
			}
		}
	}
	if len(backends) > 2 {
		t.Errorf("two sides took %d connections", len(backends))
	}
}
