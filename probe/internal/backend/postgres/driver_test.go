package postgres

import (
	"fmt"
	"testing"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/testkit/drivertest"
	"driftline/probe/internal/testkit/testdb"
	"driftline/probe/internal/testkit/testnet"
)

func TestSuite(t *testing.T) {
	db := testdb.Postgres(t)
	drivertest.Run(t, drivertest.Backend{
		Open: Open,
		Create: func(t *testing.T, table drivertest.Table) model.Source {
			db.Exec(t, table.SQL(drivertest.Standard, sqldb.Quote(table.Name))...)
			return db.Table(table.Name)
		},
		Quote: func(name model.TableName) string { return sqldb.Quote(name...) },
		At: func(address string) model.Connection {
			return db.Through(address).With("password", drivertest.Secret).Connection
		},
	})
}

func TestCatalog(t *testing.T) {
	db := testdb.Postgres(t)
	db.Exec(t, `CREATE TABLE "Stock" (a int); CREATE TABLE stock (gone int, b int, c int, PRIMARY KEY (c, b)); ALTER TABLE stock DROP gone;
		CREATE MATERIALIZED VIEW totals AS SELECT 1 AS n; CREATE TABLE nothing ();
		CREATE SCHEMA sales; CREATE TABLE sales.stock (d text) PARTITION BY LIST (d); CREATE TABLE sales.rest PARTITION OF sales.stock DEFAULT`)
	for _, c := range []struct {
		source model.Source
		want   string
	}{
		{db.Table("Stock"), "table a int32 []"},
		{db.Table(db.Name, "public", "stock"), "table b !int32, c !int32 [c b]"},
		{db.Table("totals"), "materialized view n int32 []"},
		{db.Table("nothing"), "table - []"},
		{db.Table("sales", "rest"), "partition d string []"},
		{db.With("schema", "sales,public").Table("stock"), "table d string []"},
	} {
		answer := drivertest.Answers(t, Open, model.Request{Source: c.source})[0]
		if got := fmt.Sprintf("%s %s %s", answer.Kind, answer.Schema, answer.PrimaryKey); answer.Err != nil ||
			got != c.want {
			t.Errorf("%s is %s, %v; want %s", c.source.Table, got, answer.Err, c.want)
		}
	}
	answers := drivertest.Answers(t, Open, model.Request{Source: db.Table("STOCK")},
		model.Request{Source: db.Table("other", "public", "stock")})
	drivertest.CheckFault(t, answers[0].Err, model.TableMissing, "STOCK")
	drivertest.CheckFault(t, answers[1].Err, model.Unreachable, "connect to other")
}

func TestTwoThousandTablesTakeAsFewTripsAsOne(t *testing.T) {
	db := testdb.Postgres(t)
	db.Exec(t, `DO $$ BEGIN FOR i IN 1..2000 LOOP EXECUTE format('CREATE TABLE t%s (id int, name varchar(%s)) PARTITION BY LIST (id)', i, i); END LOOP; END $$`)
	proxy := testnet.Proxy(t, db.Address)
	db = db.Through(proxy.Address)
	var reqs []model.Request
	for i := range 2000 {
		reqs = append(reqs, model.Request{Source: db.Table(fmt.Sprint("t", i+1))})
	}
	c := drivertest.Connect(t, Open, db.Connection)
	trips := func(reqs []model.Request) int64 {
		before := proxy.Trips.Load()
		for i, answer := range c.Schemas(t.Context(), reqs) {
			if answer.Err != nil || answer.Schema[1].Type.Length != i+1 {
				t.Fatalf("t%d is %s, %v", i+1, answer.Schema, answer.Err)
			}
		}
		return proxy.Trips.Load() - before
	}
	if one, all := trips(reqs[:1]), trips(reqs); all > one+1 || all > 10 { // a long message may come in two parts
		t.Errorf("one table took %d round trips, and 2,000 took %d", one, all)
	}
}
