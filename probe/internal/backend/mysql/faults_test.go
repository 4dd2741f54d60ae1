package mysql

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

// asReader makes a user, named as the database is, who may read only the table "open".
func asReader(t *testing.T, db *testdb.Database) *testdb.Database {
	db.Exec(t, "CREATE USER "+db.Name+" IDENTIFIED BY "+drivertest.Standard.Literal(drivertest.Secret),
		"CREATE TABLE open (id int, amount int)", "GRANT SELECT ON open TO "+db.Name)
	t.Cleanup(func() { db.Exec(t, "DROP USER "+db.Name) })
	return db.With("user", db.Name, "password", drivertest.Secret)
}

func TestRefusedConnections(t *testing.T) {
	reader := asReader(t, testdb.MySQL(t))
	for cause, db := range map[string]*testdb.Database{
		"AuthenticationError": reader.With("password", drivertest.Secret+"?"),
		"PermissionError":     reader.With("database", "absent"),
		"ssl-mode is":         reader.With("ssl-mode", "sometimes"),
		`no setting "useSSL"`: reader.With("useSSL", "true"),
	} {
		_, err := Open(t.Context(), db.Connection)
		drivertest.CheckFault(t, err, model.Unreachable, cause)
		if strings.Contains(err.Error(), drivertest.Secret[:7]) {
			t.Errorf("the password is in %q", err)
		}
	}
}

// The test server's certificate is its own authority, and names only localhost.
func TestTLS(t *testing.T) {
	db := testdb.MySQL(t)
	var authority string
	if err := db.DB.QueryRow("SELECT @@ssl_cert").Scan(&authority); err != nil {
		t.Fatal(err)
	}
	status := map[bool]string{true: "information_schema", false: "performance_schema"}[db.IsMariaDB(t)] +
		".session_status"
	for settings, want := range map[string]string{
		"":                                  "TLS",
		"ssl-mode DISABLED":                 "plain",
		"sslmode require":                   "TLS",
		"ssl-mode VERIFY_CA":                "unknown authority",
		"ssl-ca CA":                         "TLS",
		"ssl-ca CA tls true":                "certificate for 127.0.0.1",
		"ssl_ca absent.pem":                 "no such file",
		"tls true host localhost":           "unknown authority",
		"ssl-ca CA tls true host localhost": "TLS",
	} {
		source := db.With(strings.Fields(strings.ReplaceAll(settings, " CA", " "+authority))...).Query(
			"SELECT IF(variable_value = '', 'plain', 'TLS') FROM " + status + " WHERE variable_name = 'ssl_version'")
		if got, err := drivertest.Read(t, Open, source); err != nil && !strings.Contains(err.Error(), want) ||
			err == nil && got.Values[0][0] != want {
			t.Errorf("with %s: %v, %v; want %s", settings, got.Values, err, want)
		}
	}
}

func TestMissingRightsAreNotDrift(t *testing.T) {
	db := testdb.MySQL(t)
	reader := asReader(t, db)
	db.Exec(t, "CREATE TABLE pay LIKE open; CREATE TABLE partly LIKE open", "GRANT SELECT (id) ON partly TO "+db.Name)
	if got := drivertest.Schema(t, Open, reader.Table("open"), model.OwnReading).
		String(); got != "id int32, amount int32" {
		t.Errorf("open is %s", got)
	}
	for _, source := range []model.Source{reader.Table("pay"), reader.Table("partly"), reader.Table("mysql", "user")} {
		drivertest.CheckFault(t, drivertest.Answers(t, Open, model.Request{Source: source})[0].Err, model.Unreachable,
			"PermissionError")
		_, err := drivertest.Read(t, Open, source)
		drivertest.CheckFault(t, err, model.Unreachable, "PermissionError")
	}
	tables, err := drivertest.Connect(t, Open, reader.With("database", "").Connection).(*conn).Tables(t.Context())
	if err != nil || len(tables) != 2 || tables[0].Fault != nil || tables[1].Fault == nil {
		t.Errorf("listed %v, %v; want open, and partly with a fault", tables, err)
	}
}

func TestAQueryCannotWrite(t *testing.T) {
	db, dir := testdb.MySQL(t), t.TempDir()
	db.Exec(t, "CREATE TABLE t (a int) ENGINE MyISAM",
		"CREATE FUNCTION grow() RETURNS int BEGIN INSERT INTO t VALUES (1); RETURN 1; END")
	drivertest.Unchanged(t, dir)
	for query, cause := range map[string]string{
		"SELECT grow()": "READ ONLY", "SET GLOBAL max_connections = max_connections": "one SELECT",
		"SHOW TABLES":                                              "one SELECT",
		"SELECT 1 INTO OUTFILE '" + dir + "/a'":                    "one SELECT",
		"SELECT 1 AS a, 2 AS a INTO OUTFILE '" + dir + "/b'":       "one SELECT",
		"SELECT 1) q INTO OUTFILE '" + dir + "/c' /*\n) q LIMIT 0": "one SELECT",
	} {
		_, err := drivertest.Read(t, Open, db.Query(query))
		drivertest.CheckFault(t, err, model.Unreachable, cause)
	}
	db.Await(t, "SELECT count(*) FROM t", 0)
}

func TestAReadThatBreaksOffIsAnError(t *testing.T) {
	db := testdb.MySQL(t)
	const rows = "SELECT seq, %s FROM " + testdb.Numbers
	_, err := drivertest.Read(t, Open, db.Query(fmt.Sprintf(rows, "40000 - CAST(seq AS UNSIGNED)")))
	drivertest.CheckFault(t, err, model.Unreachable, "out of range")

	proxy := testnet.Proxy(t, db.Address)
	for _, mode := range []string{"disabled", "required"} {
		proxy.CutAfter(300_000)
		_, err = drivertest.Read(t, Open, db.Through(proxy.Address).With("ssl-mode",
			mode).Query(fmt.Sprintf(rows, "1")))
		drivertest.CheckFault(t, err, model.Unreachable, "connection to mysql was lost")
	}
}

func TestAQueryIsStoppedFromEitherEnd(t *testing.T) {
	db := testdb.MySQL(t)
	engine, err := embedded.Open(t.Context(), embedded.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	db.Exec(t, "CREATE TABLE t (a int); INSERT INTO t VALUES (1), (2)")
	const busy = "SELECT count(*) FROM information_schema.processlist WHERE db = database() AND info LIKE " +
		"'SELECT sum(%'"
	for cause, stop := range map[string]func(*conn, func()){
		"CancelledError":               func(_ *conn, cancel func()) { cancel() },
		"connection to mysql was lost": func(c *conn, _ func()) { db.Exec(t, "KILL "+c.id) },
	} {
		ctx, cancel := context.WithCancel(t.Context())
		c, done := drivertest.Connect(t, Open, db.Connection).(*conn), make(chan error)
		go func() {
			_, err := c.Attach(ctx, engine, driver.AttachRequest{
				Source:   db.Query("SELECT sum(benchmark(30000000000, crc32(a))) FROM t"),
				Progress: func(int64) {},
			})
			done <- err
		}()
		db.Await(t, busy, 1)
		stop(c, cancel)
		drivertest.CheckFault(t, <-done, model.Unreachable, cause)
		db.Await(t, busy, 0)
		cancel()
	}
}
