package probe_test

import (
	"crypto/rand"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"driftline/catalog"
	"driftline/model"
	"driftline/probe/internal/testkit/stepstest"
	"driftline/probe/internal/testkit/testdb"
	"driftline/probe/internal/testkit/testenv"
	"driftline/probe/internal/testkit/testnet"
)

func located(t *testing.T, locator string) model.Source {
	t.Helper()
	source, err := catalog.ParseSource(locator)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func TestAConnectionsTestNamesTheStepOnTheWay(t *testing.T) {
	t.Parallel()
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer refusing.Close()
	at := func(form, address string) model.Source { return located(t, strings.Replace(form, "HOST", address, 1)) }
	overTLS := []string{
		"snowflake://u@HOST/D?account=a&token=hunter2#T", "databricks://token:hunter2@HOST?warehouse_id=w#t",
		"clickhouse://u:hunter2@HOST/d?secure=true#t", "trino://u:hunter2@HOST/c/s#t", "https://HOST/a.csv",
		"iceberg://HOST/api?token=hunter2#s.t",
	}
	for _, form := range append([]string{"postgres://u:hunter2@HOST/d#t", "mysql://u:hunter2@HOST/d#t"}, overTLS...) {
		stepstest.Check(t, 0, at(form, testnet.Closed(t)),
			"ok settings", "failed connect: refused", "skipped read a row")
		// No name has an empty label, so this is refused without asking a name server.
		stepstest.Check(t, 0, at(form, "no..name"), "failed resolve: no..name")
	}
	for _, form := range overTLS {
		stepstest.Check(t, 0, at(form, untrusted.Listener.Addr().String()),
			"ok connect: 127.0.0.1", "failed TLS: certificate")
	}
	stepstest.Check(t, time.Second, at(overTLS[1], testnet.Silent(t).Address), "ok connect", "failed TLS: no answer")
	stepstest.Check(t, 0, at("clickhouse://u:hunter2@HOST/d#t", refusing.Listener.Addr().String()),
		"skipped TLS: not encrypted", "failed sign in: 401")
	glue := "glue://eu-west-1?glue.endpoint=http://HOST&glue.access-key-id=i&glue.secret-access-key=hunter2#s.t"
	stepstest.Check(t, 0, at(glue, testnet.Closed(t)), "failed connect: refused")
	stepstest.Check(t, 0, located(t, refusing.URL+"/a.csv"), "ok connect", "failed sign in: 401")
}

func TestAConnectionsTestNamesTheMissingRight(t *testing.T) {
	t.Parallel()
	t.Run("postgres", func(t *testing.T) {
		db, role := testdb.Postgres(t), "r"+strings.ToLower(rand.Text())
		db.Exec(t, "CREATE TABLE orders AS SELECT 1 AS id", "CREATE ROLE "+role+" LOGIN PASSWORD 'hunter2'")
		t.Cleanup(func() { db.Exec(t, "DROP OWNED BY "+role, "DROP ROLE "+role) })
		reader := db.With("user", role, "password", "hunter2")
		stepstest.Check(t, 0, reader.With("password", "hunter2?").Table("orders"),
			"ok connect", "failed sign in: password")
		stepstest.Check(t, 0, reader.Table("orders"), "ok describe: 1 column", "failed read a row: grant the role USAGE")
		db.Exec(t, "GRANT SELECT ON orders TO "+role)
		stepstest.Check(t, 0, reader.Table(), "ok list: 1 table", "ok describe: public.orders", "ok read a row",
			"ok known rows: pushdown and digests")
		stepstest.Check(t, 0, reader.Query("SELECT * FROM orders -- all\n;"), "ok read a row", "skipped known rows")

		// This server's own function comes first in the path, and is wrong.
		db.Exec(t, "CREATE FUNCTION public.sha256(bytea) RETURNS bytea LANGUAGE sql "+
			"AS 'SELECT pg_catalog.sha256($1 || $1)'")
		stepstest.Check(t, 0, reader.With("schema", "public, pg_catalog").Table("orders"),
			"warning known rows: no digests")
	})
	t.Run("mysql", func(t *testing.T) {
		db := testdb.MySQL(t)
		stepstest.Check(t, 0, db.With("ssl-mode", "verify_identity").Table("orders"),
			"ok connect", "failed TLS: certificate")
		stepstest.Check(t, 0, db.With("ssl-mode", "disabled").Table("orders"),
			"skipped TLS: not encrypted", "ok sign in", "failed describe: orders")
		db.Exec(t, "CREATE TABLE orders AS SELECT 1 AS id")
		stepstest.Check(t, 0, db.Table("orders"), "ok TLS: TLS 1.", "ok read a row", "ok known rows: digests gave")
	})
	for engine, form := range map[string]string{
		"SNOWFLAKE":  "snowflake://u:secret@HOST/DB/S?account=a&protocol=http",
		"DATABRICKS": "databricks://token:secret@HOST?http_path=/sql&protocol=http",
		"CLICKHOUSE": "clickhouse://u:secret@HOST/default",
	} {
		t.Run(engine, func(t *testing.T) {
			source := located(t, strings.Replace(form, "HOST", testenv.Need(t, "DRIFTLINE_TEST_"+engine), 1)+"#t")
			source.Table, source.Query = nil, "SELECT 1 AS n"
			stepstest.Check(t, time.Minute, source, "ok sign in", "ok describe: 1 column", "ok read a row")
		})
	}
}
