// Package anydb gives a test an empty database on each engine whose structure driftline reads.
package anydb

import (
	"context"
	"database/sql"
	"path/filepath"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2" // for sql.Open
	_ "github.com/mattn/go-sqlite3"    // for sql.Open

	"driftline/model"
	"driftline/probe/internal/testkit/testdb"
	"driftline/probe/internal/testkit/testenv"
)

// Products names the engines, with the two servers that driftline calls mysql apart.
var Products = []string{"postgres", "mariadb", "mysql", "sqlite", "duckdb"}

// A Database lasts until its test ends.
type Database struct {
	Product    string
	Connection model.Connection
	// Server is nil for a file, which is open only while a script runs.
	Server *testdb.Database
	open   func() (*sql.DB, error)
}

// New makes a database of one of the [Products]. It cannot be used in a parallel test.
func New(t *testing.T, product string) *Database {
	t.Helper()
	d := &Database{Product: product}
	path := filepath.Join(t.TempDir(), "test."+product)
	switch product {
	case "postgres":
		d.Server = testdb.Postgres(t)
	case "mariadb":
		d.Server = testdb.MySQL(t)
	case "mysql":
		d.Server = onMySQL8(t)
	case "sqlite":
		d.open = func() (*sql.DB, error) { return sql.Open("sqlite3", path+"?_foreign_keys=1&_sync=0") }
	case "duckdb":
		d.open = func() (*sql.DB, error) { return sql.Open("duckdb", path+"?autoinstall_known_extensions=false") }
	}
	d.Connection = model.Connection{Engine: model.Engine(product), Params: map[string]string{"database": path}}
	if d.Server != nil {
		d.Connection = d.Server.Connection
	}
	return d
}

func onMySQL8(t *testing.T) *testdb.Database {
	const variable = "DRIFTLINE_TEST_MYSQL"
	mariaDB := testenv.Need(t, variable)
	t.Setenv(variable, testenv.Need(t, "DRIFTLINE_TEST_MYSQL8"))
	defer t.Setenv(variable, mariaDB)
	return testdb.MySQL(t)
}

// Run runs a script on a connection that enforces foreign keys.
func (d *Database) Run(script string) error {
	if d.Server != nil {
		_, err := d.Server.DB.ExecContext(context.Background(), script)
		return err
	}
	db, err := d.open()
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.ExecContext(context.Background(), script)
	return err
}

// Exec runs a script that must succeed.
func (d *Database) Exec(t testing.TB, script string) {
	t.Helper()
	if err := d.Run(script); err != nil {
		t.Fatalf("%s: %v\n%.3000s", d.Product, err, script)
	}
}

// Table names a table of the database.
func (d *Database) Table(name ...string) model.Source {
	return model.Source{Connection: d.Connection, Table: name}
}
