package duckdb

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"testing"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/testkit/drivertest"
)

const noDownloads = "?autoinstall_known_extensions=false&autoload_known_extensions=false"

// write runs statements in a file, and leaves it at rest.
func write(t testing.TB, file string, statements ...string) {
	t.Helper()
	db, err := sql.Open("duckdb", file+noDownloads)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for _, statement := range statements {
		if _, err := db.Exec(statement); err != nil {
			t.Fatalf("%.200s: %v", statement, err)
		}
	}
}

func tableIn(file string, name ...string) model.Source {
	return model.Source{
		Connection: model.Connection{Engine: model.DuckDB, Params: map[string]string{"database": file}},
		Table:      name,
	}
}

func TestSuite(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "bob's shop.duckdb")
	drivertest.Run(t, drivertest.Backend{
		Open: Open,
		Dir:  dir,
		Create: func(t *testing.T, table drivertest.Table) model.Source {
			write(t, file, table.SQL(drivertest.Standard, sqldb.Quote(table.Name))...)
			return tableIn(file, table.Name)
		},
		Quote: func(name model.TableName) string { return sqldb.Quote(name...) },
	})
}

func TestCatalog(t *testing.T) {
	file := filepath.Join(t.TempDir(), "shop.duckdb")
	write(t, file, `CREATE SCHEMA sales; CREATE TABLE sales.Box (w INT, h INT, area INT AS (w*h), PRIMARY KEY (h, w));
		CREATE TABLE base (a INT); CREATE VIEW wide AS FROM base; ALTER TABLE base ADD b TEXT;
		CREATE TABLE gone (a INT); CREATE VIEW broken AS FROM gone; DROP TABLE gone`)
	answers := drivertest.Answers(t, Open,
		model.Request{Source: tableIn(file, "shop", "sales", "box")}, model.Request{Source: tableIn(file, "wide")},
		model.Request{Source: tableIn(file, "box")}, model.Request{Source: tableIn(file, "broken")})
	if got := fmt.Sprint(answers[0].Schema, answers[0].PrimaryKey,
		answers[1].Schema); got != "w !int32, h !int32, area int32 [h w] a int32, b string" {
		t.Errorf("box and wide are %s", got)
	}
	drivertest.CheckFault(t, answers[2].Err, model.TableMissing, "box")
	drivertest.CheckFault(t, answers[3].Err, model.Changed, "gone")
}

func TestAQueryWritesNoOtherFile(t *testing.T) {
	dir := t.TempDir()
	source := tableIn(filepath.Join(dir, "db"))
	write(t, filepath.Join(dir, "db"), "CREATE TABLE t (a INT)")
	drivertest.Unchanged(t, dir)
	for _, query := range []string{
		"COPY t TO '%s/copy.csv'",
		"ATTACH '%s/new'", "EXPORT DATABASE '%s/copy'", "FROM enable_logging(storage_path := '%s/log')",
	} {
		source.Query = fmt.Sprintf(query, dir)
		_, err := drivertest.Read(t, Open, source)
		drivertest.CheckFault(t, err, model.Unreachable, "one SELECT")
	}
}
