package sqlite

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"driftline/probe/internal/testkit/drivertest"
)

// restingFile makes a file of one table that was last written an hour ago.
func restingFile(t *testing.T, journal, table string) string {
	file := filepath.Join(t.TempDir(), "db")
	write(t, file, "PRAGMA journal_mode = "+journal, "CREATE TABLE "+table+" (a INT)")
	if err := os.Chtimes(file, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestAKeptHandleBlocksNoWriterAndMissesNoChange(t *testing.T) {
	changes := map[string]func(t *testing.T, file, journal string){
		"a writer that stays": func(t *testing.T, file, _ string) {
			drivertest.StartWriter(t, "sqlite3", file).Exec(t, "BEGIN EXCLUSIVE; ALTER TABLE old RENAME TO new; COMMIT")
		},
		"a writer that leaves": func(t *testing.T, file, _ string) { write(t, file, "ALTER TABLE old RENAME TO new") },
		"another file": func(t *testing.T, file, journal string) {
			if err := os.Rename(restingFile(t, journal, "new"), file); err != nil {
				t.Fatal(err)
			}
		},
	}
	for _, journal := range []string{"DELETE", "WAL"} {
		for story, change := range changes {
			t.Run(journal+"/"+story, func(t *testing.T) {
				c := &conn{path: restingFile(t, journal, "old")}
				defer c.Close()
				sees := func(want string) *handle {
					tables, err := c.Tables(t.Context())
					if err != nil || len(tables) != 1 || tables[0].Name[0] != want {
						t.Fatalf("got %v, %v; want the table %s", tables, err, want)
					}
					return c.idle.Load()
				}
				if first, second := sees("old"), sees("old"); first == nil || first != second {
					t.Error("a file at rest was opened twice")
				}
				change(t, c.path, journal)
				sees("new")
			})
		}
	}
}
