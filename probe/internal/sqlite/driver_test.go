package sqlite

import (
	"database/sql"
	"path/filepath"
	"testing"

	"driftline/model"
	"driftline/probe/internal/drivertest"
	"driftline/probe/internal/sqldb"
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
	return model.Source{Connection: model.Connection{Engine: model.SQLite, Params: map[string]string{"database": file}}, Table: name}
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
