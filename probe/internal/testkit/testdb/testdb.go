// Package testdb gives a test an empty database on a real server.
package testdb

import (
	"cmp"
	"crypto/rand"
	"database/sql"
	"maps"
	"net"
	"net/url"
	"strings"
	"testing"
	"time"

	_ "github.com/go-sql-driver/mysql" // for sql.Open
	_ "github.com/jackc/pgx/v5/stdlib" // for sql.Open

	"driftline/model"
	"driftline/probe/internal/testkit/testenv"
)

// A Database lasts until its test ends.
type Database struct {
	Name       string
	Address    string // host:port
	Connection model.Connection
	DB         *sql.DB // with every right; takes several statements at once
}

// Postgres makes a database on the server of DRIFTLINE_TEST_POSTGRES.
func Postgres(t testing.TB) *Database {
	return create(t, model.Postgres, "DRIFTLINE_TEST_POSTGRES", " WITH (FORCE)", func(server url.URL) (*sql.DB, error) {
		return sql.Open("pgx", server.String())
	})
}

// MySQL makes a database on the server of DRIFTLINE_TEST_MYSQL, which may be MariaDB.
func MySQL(t testing.TB) *Database {
	return create(t, model.MySQL, "DRIFTLINE_TEST_MYSQL", "", func(server url.URL) (*sql.DB, error) {
		password, _ := server.User.Password()
		return sql.Open("mysql",
			server.User.Username()+":"+password+"@tcp("+server.Host+")"+cmp.Or(server.Path,
				"/")+"?multiStatements=true&sql_mode=STRICT_ALL_TABLES&time_zone=%27%2B00:00%27")
	})
}

func create(
	t testing.TB, engine model.Engine, variable, dropOptions string, open func(url.URL) (*sql.DB, error),
) *Database {
	t.Helper()
	server, err := url.Parse(testenv.Need(t, variable))
	if err != nil {
		t.Fatal(err)
	}
	connect := func() *sql.DB {
		db, err := open(*server)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { db.Close() })
		return db
	}
	admin, name := &Database{DB: connect()}, "test_"+strings.ToLower(rand.Text())
	admin.Exec(t, "CREATE DATABASE "+name)
	t.Cleanup(func() { admin.Exec(t, "DROP DATABASE "+name+dropOptions) })
	server.Path = "/" + name
	password, _ := server.User.Password()
	return &Database{
		Name:    name,
		Address: server.Host,
		DB:      connect(),
		Connection: model.Connection{Engine: engine, Params: map[string]string{
			"host": server.Hostname(), "port": server.Port(), "user": server.User.Username(), "password": password,
			"database": name,
		}},
	}
}

// IsMariaDB tells the two servers of [MySQL] apart.
func (d *Database) IsMariaDB(t testing.TB) bool {
	var version string
	if err := d.DB.QueryRow("SELECT version()").Scan(&version); err != nil {
		t.Fatal(err)
	}
	return strings.Contains(version, "MariaDB")
}

// Numbers may follow FROM on any server. Its column seq counts from 1 to 50,000.
const Numbers = `(WITH RECURSIVE r (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM r WHERE n < 249)
	SELECT a.n * 250 + b.n + 1 AS seq FROM r a, r b WHERE a.n < 200 ORDER BY seq LIMIT 50000) numbers`

// Exec runs statements that must succeed.
func (d *Database) Exec(t testing.TB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		if _, err := d.DB.Exec(statement); err != nil {
			t.Fatalf("%.300s: %v", statement, err)
		}
	}
}

// Await runs a query that counts something until it gives want.
func (d *Database) Await(t testing.TB, query string, want int) {
	t.Helper()
	for got, start := -1, time.Now(); got != want; time.Sleep(10 * time.Millisecond) {
		if err := d.DB.QueryRow(query).Scan(&got); err != nil || time.Since(start) > time.Minute {
			t.Fatalf("%s gives %d, %v; want %d", query, got, err, want)
		}
	}
}

// Table names a table of the database.
func (d *Database) Table(name ...string) model.Source {
	return model.Source{Connection: d.Connection, Table: name}
}

// Query names the rows of a query.
func (d *Database) Query(query string) model.Source {
	return model.Source{Connection: d.Connection, Query: query}
}

// With returns the database as reached with other settings, given as name and value in turn.
func (d *Database) With(settings ...string) *Database {
	other := *d
	other.Connection.Params = maps.Clone(d.Connection.Params)
	for i := 0; i < len(settings); i += 2 {
		other.Connection.Params[settings[i]] = settings[i+1]
	}
	return &other
}

// Through returns the database as reached at another host:port.
func (d *Database) Through(address string) *Database {
	host, port, _ := net.SplitHostPort(address)
	return d.With("host", host, "port", port)
}
