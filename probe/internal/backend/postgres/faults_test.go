package postgres

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"driftline/model"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/testkit/drivertest"
	"driftline/probe/internal/testkit/testdb"
	"driftline/probe/internal/testkit/testnet"
)

// asReader makes a role with no rights, named as the database is.
func asReader(t *testing.T, db *testdb.Database) *testdb.Database {
	db.Exec(t, "CREATE ROLE "+db.Name+" LOGIN PASSWORD "+drivertest.Standard.Literal(drivertest.Secret))
	t.Cleanup(func() { db.Exec(t, "DROP OWNED BY "+db.Name, "DROP ROLE "+db.Name) })
	return db.With("user", db.Name, "password", drivertest.Secret)
}

func TestRefusedConnections(t *testing.T) {
	reader := asReader(t, testdb.Postgres(t))
	for cause, db := range map[string]*testdb.Database{
		"AuthenticationError": reader.With("password", drivertest.Secret+"?"),
		"does not exist":      reader.With("database", "absent"),
		"TLS":                 reader.With("sslmode", "verify-full"),
		"sslmode is invalid":  reader.With("sslmode", "sometimes"),
	} {
		_, err := Open(t.Context(), db.Connection)
		drivertest.CheckFault(t, err, model.Unreachable, cause)
		if strings.Contains(err.Error(), drivertest.Secret[:7]) {
			t.Errorf("the password is in %q", err)
		}
	}
}

func TestMissingRightsAreNotDrift(t *testing.T) {
	db := testdb.Postgres(t)
	reader := asReader(t, db)
	db.Exec(t, `CREATE TABLE pay (id int, amount int); CREATE TABLE partly (LIKE pay); CREATE SCHEMA shut; CREATE TABLE shut.inside (LIKE pay)`,
		"GRANT SELECT (id) ON partly TO "+db.Name)
	for _, source := range []model.Source{
		reader.Table("pay"), reader.Table("partly"), reader.Table("shut", "inside"),
		reader.With("schema", "shut").Table("inside"),
	} {
		for _, reading := range []model.Reading{model.OwnReading, model.XorqReading} {
			if got := drivertest.Schema(t, Open, source, reading).String(); got != "id int32, amount int32" {
				t.Errorf("%s is %s", source.Table, got)
			}
		}
		_, err := drivertest.Read(t, Open, source)
		drivertest.CheckFault(t, err, model.Unreachable, "PermissionError")
	}
}

func TestALockedTableStillHasASchema(t *testing.T) {
	db := testdb.Postgres(t)
	db.Exec(t, "CREATE TABLE t (a int)")
	migration, err := db.DB.Begin()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = migration.Rollback() }()
	if _, err := migration.Exec("ALTER TABLE t ADD b int"); err != nil {
		t.Fatal(err)
	}
	if got := drivertest.Schema(t, Open, db.Table("t"), model.OwnReading).String(); got != "a int32" {
		t.Errorf("schema is %s", got)
	}
}

func TestAFunctionCannotWrite(t *testing.T) {
	db := testdb.Postgres(t)
	db.Exec(t, "CREATE TABLE t (a int); CREATE SEQUENCE s; "+
		"CREATE FUNCTION add() RETURNS int LANGUAGE sql AS 'INSERT INTO t VALUES (1) RETURNING a'")
	for query, cause := range map[string]string{
		"SELECT add()": "read-only", "SELECT nextval('s')": "read-only", "SELECT * FROM t FOR UPDATE": "read-only",
		"SELECT 1 INTO made": "one SELECT", "COPY t TO STDOUT": "one SELECT",
	} {
		_, err := drivertest.Read(t, Open, db.Query(query))
		drivertest.CheckFault(t, err, model.Unreachable, cause)
	}
}

func TestAReadThatBreaksOffIsAnError(t *testing.T) {
	db := testdb.Postgres(t)
	const rows = "SELECT i, %s FROM generate_series(1, 50000) i"
	_, err := drivertest.Read(t, Open, db.Query(fmt.Sprintf(rows, "1 / (40000 - i)")))
	drivertest.CheckFault(t, err, model.Unreachable, "division by zero")

	_, err = drivertest.Read(t, Open,
		db.Query(fmt.Sprintf(rows, "CASE WHEN i = 40000 THEN pg_terminate_backend(pg_backend_pid()) END")))
	drivertest.CheckFault(t, err, model.Unreachable, "connection to postgres was lost")

	proxy := testnet.Proxy(t, db.Address)
	proxy.CutAfter(300_000)
	_, err = drivertest.Read(t, Open, db.Through(proxy.Address).Query(fmt.Sprintf(rows, "i")))
	drivertest.CheckFault(t, err, model.Unreachable, "connection to postgres was lost")
}

func TestCancellingStopsTheQueryOnTheServer(t *testing.T) {
	db := testdb.Postgres(t)
	engine, err := embedded.Open(t.Context(), embedded.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	const sleepers = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = " +
		"'PgSleep'"
	ctx, cancel := context.WithCancel(t.Context())
	c, done := drivertest.Connect(t, Open, db.Connection).(*conn), make(chan error)
	go func() {
		_, err := c.Attach(ctx, engine, driver.AttachRequest{
			Source:   db.Query("SELECT pg_sleep(600)::text"),
			Progress: func(int64) {},
		})
		done <- err
	}()
	db.Await(t, sleepers, 1)
	cancel()
	drivertest.CheckFault(t, <-done, model.Unreachable, "CancelledError")
	db.Await(t, sleepers, 0)
}

func TestATypeIsTheSameWhateverTheRightsOnItsSchema(t *testing.T) {
	db := testdb.Postgres(t)
	reader := asReader(t, db)
	db.Exec(t, userTypes,
		`CREATE TYPE nest AS (m mood, l "Loud"[]); CREATE TABLE t (a code, b mood, c nest, d "Loud"[], e counts[], f elsewhere.size)`)
	before := drivertest.Schema(t, Open, reader.Table("t"), model.OwnReading)
	db.Exec(t, "REVOKE USAGE ON SCHEMA public FROM public; GRANT USAGE ON SCHEMA elsewhere TO public")
	if after := drivertest.Schema(t, Open, reader.With("schema", "elsewhere,public").Table("t"),
		model.OwnReading); !after.Equal(before) {
		t.Errorf("%s became %s", before, after)
	}
}
