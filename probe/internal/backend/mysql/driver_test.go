package mysql

import (
	"fmt"
	"testing"

	"driftline/model"
	"driftline/probe/internal/testkit/drivertest"
	"driftline/probe/internal/testkit/testdb"
	"driftline/probe/internal/testkit/testnet"
)

var dialect = drivertest.Dialect{
	Types:      [3]string{"BIGINT", "TEXT", "DOUBLE"},
	Identifier: func(name string) string { return quote(name) },
	Literal:    func(text string) string { return fmt.Sprintf("_utf8mb4 x'%x'", text) },
}

func TestSuite(t *testing.T) {
	db := testdb.MySQL(t)
	drivertest.Run(t, drivertest.Backend{
		Open: Open,
		Create: func(t *testing.T, table drivertest.Table) model.Source {
			db.Exec(t, table.SQL(dialect, quote(table.Name))...)
			return db.Table(table.Name)
		},
		Quote: func(name model.TableName) string { return quote(name...) },
		At: func(address string) model.Connection {
			return db.Through(address).With("password", drivertest.Secret).Connection
		},
	})
}

func TestCatalog(t *testing.T) {
	db := testdb.MySQL(t)
	db.Exec(t, `CREATE TABLE Stock (a int); CREATE TABLE stock (b int, c int, area int AS (b*c), hidden int INVISIBLE, PRIMARY KEY (c, b));
		CREATE VIEW totals AS SELECT count(*) AS n FROM stock; CREATE TABLE gone (a int); CREATE VIEW broken AS SELECT a FROM gone; DROP TABLE gone`)
	db = db.With("database", "")
	var reqs []model.Request
	for _, name := range []string{"Stock", "stock", "totals", "STOCK", "🦆", "broken"} {
		reqs = append(reqs, model.Request{Source: db.Table(db.Name, name)})
	}
	answers := drivertest.Answers(t, Open,
		append(reqs, model.Request{Source: db.Table("absent", "stock")}, model.Request{Source: db.Table("stock")})...)
	for i, want := range []string{
		"table a int32 []", "table b !int32, c !int32, area int32, hidden int32 [c b]", "view n !int64 []",
	} {
		if got := fmt.Sprintf("%s %s %s", answers[i].Kind, answers[i].Schema, answers[i].PrimaryKey); got != want {
			t.Errorf("%s is %s, %v; want %s", reqs[i].Source.Table, got, answers[i].Err, want)
		}
	}
	drivertest.CheckFault(t, answers[3].Err, model.TableMissing, "STOCK")
	drivertest.CheckFault(t, answers[4].Err, model.TableMissing, "🦆")
	drivertest.CheckFault(t, answers[5].Err, model.Changed, "invalid table")
	drivertest.CheckFault(t, answers[6].Err, model.TableMissing, "absent.stock")
	drivertest.CheckFault(t, answers[7].Err, model.Unreachable, "database.table")
}

func TestManyTablesTakeAsFewTripsAsOne(t *testing.T) {
	db := testdb.MySQL(t)
	proxy := testnet.Proxy(t, db.Address)
	var reqs []model.Request
	for i := range 50 {
		db.Exec(t, fmt.Sprintf("CREATE VIEW t%d AS SELECT 1 AS n", i))
		reqs = append(reqs, model.Request{Source: db.Through(proxy.Address).Table(fmt.Sprint("t", i))})
	}
	drivertest.Answers(t, Open, reqs[0])
	one := proxy.Trips.Swap(0)
	if answers := drivertest.Answers(t, Open, reqs...); answers[49].Err != nil || proxy.Trips.Load() > one+5 {
		t.Errorf("one table took %d round trips, and 50 took %d: %v", one, proxy.Trips.Load(), answers[49].Err)
	}
}

func TestAQueryIsDescribedWithoutRunning(t *testing.T) {
	db := testdb.MySQL(t)
	db.Exec(t, "CREATE TABLE t (a bigint unsigned); INSERT INTO t VALUES (1), (2)")
	for query, want := range map[string]string{ // each would fail if it ran
		"SELECT max(a - 3) AS n FROM t":                                "n uint64",
		"SELECT a - 3 AS n FROM t LIMIT 5; # the end":                  "n uint64",
		"WITH c AS (SELECT a FROM t) SELECT a - 3 AS n, a AS n FROM c": "n uint64, n_duplicated_0 uint64",
		"WITH c AS (SELECT a - 3 AS n FROM t) SELECT n FROM c":         "n uint64",
	} {
		if got := drivertest.Schema(t, Open, db.Query(query), model.OwnReading).String(); got != want {
			t.Errorf("%s is %s, want %s", query, got, want)
		}
	}
}

func TestAQueryKeepsRepeatedNames(t *testing.T) {
	query := testdb.MySQL(t).Query("SELECT 1e0 AS n, 2.50 AS n, NULL AS nothing; -- the end")
	got, err := drivertest.Read(t, Open, query)
	if err != nil ||
		fmt.Sprint(got.Schema(), got.Values) != "n float64, n_duplicated_0 decimal(3, 2), nothing null [[1.0 2.50 ∅]]" {
		t.Errorf("got %v %v, %v", got.Schema(), got.Values, err)
	}
}
