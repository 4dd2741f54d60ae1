package cli_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"net/url"
	"strings"

	_ "github.com/duckdb/duckdb-go/v2"
	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	_ "github.com/mattn/go-sqlite3"
	"github.com/rogpeppe/go-internal/testscript"
)

// scriptSQL is SQL given in place, or as the name of a .sql file.
func scriptSQL(ts *testscript.TestScript, arg string) string {
	if strings.HasSuffix(arg, ".sql") {
		arg = ts.ReadFile(arg)
	}
	return strings.ReplaceAll(arg, "$WORK", ts.Getenv("WORK"))
}

// databaseFileCommand is `sqlite FILE SQL` or `duckdb FILE SQL`; FILE may be :memory:.
func databaseFileCommand(driver string) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		dsn := ts.MkAbs(args[0])
		if args[0] == ":memory:" {
			dsn = ""
		}
		if driver == "duckdb" {
			dsn += "?autoinstall_known_extensions=false&autoload_known_extensions=false"
		}
		ts.Check(runInFile(driver, dsn, scriptSQL(ts, args[1])))
	}
}

func runInFile(driver, dsn, statements string) error {
	db, err := sql.Open(driver, dsn)
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.Exec(statements)
	return err
}

// serverURL returns the address of a test server.
func serverURL(t testscript.T, variable string) *url.URL {
	server, err := url.Parse(need(t, variable))
	if err != nil {
		t.Fatal(err)
	}
	return server
}

// usePostgresCommand is `usepostgres`. It gives the script an empty database,
// named by $PGURL and by libpq's own variables.
func usePostgresCommand(ts *testscript.TestScript, _ bool, _ []string) {
	server := serverURL(ts.Value(testKey{}).(testscript.T), "DRIFTLINE_TEST_POSTGRES")
	admin, name := server.String(), "script_"+strings.ToLower(rand.Text())
	ts.Check(runPostgres(admin, "CREATE DATABASE "+name))
	ts.Defer(func() { ts.Check(runPostgres(admin, "DROP DATABASE "+name+" WITH (FORCE)")) })
	server.Path = name
	ts.Setenv("PGURL", server.String())
	ts.Setenv("PGHOST", server.Hostname())
	ts.Setenv("PGPORT", server.Port())
	ts.Setenv("PGUSER", server.User.Username())
	ts.Setenv("PGDATABASE", name)
}

// postgresCommand is `postgres SQL`, after `usepostgres`.
func postgresCommand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(runPostgres(ts.Getenv("PGURL"), scriptSQL(ts, args[0])))
}

func runPostgres(address, statements string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, address)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statements)
	return err
}

// useMySQLCommand is `usemysql`. It gives the script an empty database, named by $MYURL.
func useMySQLCommand(ts *testscript.TestScript, _ bool, _ []string) {
	server := serverURL(ts.Value(testKey{}).(testscript.T), "DRIFTLINE_TEST_MYSQL")
	admin, name := server.String(), "script_"+strings.ToLower(rand.Text())
	ts.Check(runMySQL(admin, "CREATE DATABASE "+name))
	ts.Defer(func() { ts.Check(runMySQL(admin, "DROP DATABASE "+name)) })
	server.Path = name
	ts.Setenv("MYURL", server.String())
}

// mySQLCommand is `mysql SQL`, after `usemysql`.
func mySQLCommand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(runMySQL(ts.Getenv("MYURL"), scriptSQL(ts, args[0])))
}

func runMySQL(address, statements string) error {
	server, err := url.Parse(address)
	if err != nil {
		return err
	}
	config := mysql.NewConfig()
	config.User = server.User.Username()
	config.Addr = server.Host
	config.DBName = strings.TrimPrefix(server.Path, "/")
	config.MultiStatements = true
	config.Passwd, _ = server.User.Password()
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return err
	}
	db := sql.OpenDB(connector)
	defer db.Close()
	_, err = db.Exec(statements)
	return err
}
