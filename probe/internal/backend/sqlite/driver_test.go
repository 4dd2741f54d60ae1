package sqlite

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"testing"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/testkit/drivertest"
)

// write runs statements in a file, and leaves it at rest.
func write(t testing.TB, file string, statements ...string) {
	t.Helper()
	db, err := sql.Open("sqlite3", file)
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
		Connection: model.Connection{Engine: model.SQLite, Params: map[string]string{"database": file}},
		Table:      name,
	}
}

func TestSuite(t *testing.T) {
	for _, journal := range []string{"DELETE", "WAL"} {
		t.Run(journal, func(t *testing.T) {
			dir := t.TempDir()
			file := filepath.Join(dir, "100% #1.sqlite")
			write(t, file, "PRAGMA journal_mode = "+journal)
			drivertest.Run(t, drivertest.Backend{
				Open: Open,
				Dir:  dir,
				Create: func(t *testing.T, table drivertest.Table) model.Source {
					write(t, file, table.SQL(drivertest.Standard, sqldb.Quote(table.Name))...)
					return tableIn(file, table.Name)
				},
				Quote: func(name model.TableName) string { return sqldb.Quote(name...) },
			})
		})
	}
}

func TestCatalog(t *testing.T) {
	file := filepath.Join(t.TempDir(), "db")
	write(t, file, `CREATE TABLE Box (w INT, h INT, area INT AS (w*h), PRIMARY KEY (h, w));
		CREATE TABLE gone (a INT); CREATE VIEW broken AS SELECT a FROM gone; DROP TABLE gone`)
	answers := drivertest.Answers(t, Open,
		model.Request{Source: tableIn(file, "main", "box")},
		model.Request{Source: tableIn(file, "box"), Reading: model.XorqReading},
		model.Request{Source: tableIn(file, "broken")})
	if got := fmt.Sprint(answers[0].Schema, answers[0].PrimaryKey); got != "w int64, h int64, area int64 [h w]" {
		t.Errorf("box is %s", got)
	}
	drivertest.CheckFault(t, answers[1].Err, model.TableMissing, "box")
	drivertest.CheckFault(t, answers[2].Err, model.Changed, "gone")
}

func TestAQueryWritesNoOtherFile(t *testing.T) {
	dir := t.TempDir()
	source := tableIn(filepath.Join(dir, "db"))
	write(t, filepath.Join(dir, "db"), "CREATE TABLE t (a INT)")
	drivertest.Unchanged(t, dir)
	for _, query := range []string{
		"VACUUM INTO '%s/copy'", "ATTACH '%s/new' AS new", "PRAGMA journal_mode = WAL -- %s",
		"SELECT 1) SELECT 1; VACUUM INTO '%s/copy'; --",
	} {
		source.Query = fmt.Sprintf(query, dir)
		_, err := drivertest.Read(t, Open, source)
		drivertest.CheckFault(t, err, model.Unreachable, "one SELECT")
	}
	source.Query = "/* ; */ SELECT ';' AS a, 2 AS a; -- done"
	if got, err := drivertest.Read(t, Open, source); err != nil ||
		fmt.Sprint(got.Schema(), got.Values) != "a string, a_duplicated_0 int64 [[; 2]]" {
		t.Errorf("got %v %v, %v", got.Schema(), got.Values, err)
	}
}
