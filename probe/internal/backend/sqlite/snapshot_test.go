//go:build unix

package sqlite

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"driftline/model"
	"driftline/probe/internal/testkit/drivertest"
)

func TestMain(m *testing.M) { drivertest.Main(m) }

// checkSees probes, lists and reads the table t.
func checkSees(t *testing.T, file, schema, rows string) {
	t.Helper()
	source := tableIn(file, "t")
	for _, reading := range []model.Reading{model.OwnReading, model.XorqReading} {
		if got := drivertest.Schema(t, Open, source, reading).String(); got != schema {
			t.Errorf("schema is %s, want %s", got, schema)
		}
	}
	if tables, err := drivertest.Connect(t, Open, source.Connection).(*conn).Tables(t.Context()); err != nil ||
		len(tables) != 1 {
		t.Errorf("listed %v, %v", tables, err)
	}
	if got, err := drivertest.Read(t, Open, source); err != nil || fmt.Sprint(got.Values) != rows {
		t.Errorf("rows are %v, %v; want %s", got.Values, err, rows)
	}
}

func TestReadOnlyFolder(t *testing.T) {
	for _, journal := range []string{"DELETE", "WAL"} {
		t.Run(journal, func(t *testing.T) {
			dir := t.TempDir()
			file := filepath.Join(dir, "db")
			write(t, file, "PRAGMA journal_mode = "+journal, "CREATE TABLE t (a INT); INSERT INTO t VALUES (1)")
			drivertest.ReadOnly(t, dir)
			drivertest.Unchanged(t, dir)
			checkSees(t, file, "a int64", "[[1]]")
		})
	}
}

// liveWriter has commits that are only in its log, and a transaction in progress.
func liveWriter(t *testing.T) (dir, file string, writer *drivertest.Writer) {
	dir = t.TempDir()
	file = filepath.Join(dir, "db")
	write(t, file, "PRAGMA journal_mode = WAL", "CREATE TABLE t (a INT)")
	writer = drivertest.StartWriter(t, "sqlite3", file)
	writer.Exec(t, "ALTER TABLE t ADD b TEXT; INSERT INTO t VALUES (1, 'new')")
	writer.Exec(t, "BEGIN; ALTER TABLE t ADD c REAL; DELETE FROM t")
	return dir, file, writer
}

func TestNewestCommitsAreSeen(t *testing.T) {
	for _, story := range []string{"live writer", "crashed writer", "read-only folder"} {
		t.Run(story, func(t *testing.T) {
			dir, file, writer := liveWriter(t)
			switch story {
			case "crashed writer":
				writer.Crash()
			case "read-only folder":
				drivertest.ReadOnly(t, dir)
			}
			before := drivertest.Fingerprint(t, dir)
			checkSees(t, file, "a int64, b string", "[[1 new]]")
			after := drivertest.Fingerprint(t, dir)
			for name := range after {
				// Every reader of a log marks its place in the shared index.
				if name != "./db-shm" && after[name] != before[name] {
					t.Errorf("%s changed", name)
				}
			}
			if story == "live writer" {
				writer.Exec(t, "COMMIT")
				checkSees(t, file, "a int64, b string, c float64", "[]")
			}
		})
	}
}

func TestAWriterThatArrivesDuringARead(t *testing.T) {
	file := filepath.Join(t.TempDir(), "db")
	write(t, file, "PRAGMA journal_mode = WAL", "CREATE TABLE t (a INT)")
	var seen []int
	err := new(conn).read(t.Context(), file, func(s *snapshot) error {
		seen = append(seen, len(s.relations))
		if len(seen) == 1 {
			drivertest.StartWriter(t, "sqlite3", file).Exec(t, "CREATE TABLE u (a INT)")
		}
		return nil
	})
	if err != nil || fmt.Sprint(seen) != "[1 2]" {
		t.Errorf("saw %v tables, %v; want 1 and then 2", seen, err)
	}
}

func TestALockedFileIsUnreachable(t *testing.T) {
	file := filepath.Join(t.TempDir(), "db")
	drivertest.StartWriter(t, "sqlite3", file).Exec(t, "CREATE TABLE t (a INT); BEGIN EXCLUSIVE; DROP TABLE t")
	ctx, cancel := context.WithTimeout(t.Context(), 1500*time.Millisecond)
	defer cancel()
	answers := drivertest.Connect(t, Open, tableIn(file).Connection).Schemas(ctx,
		[]model.Request{{Source: tableIn(file, "t")}})
	drivertest.CheckFault(t, answers[0].Err, model.Unreachable, "LockError")
}

func TestBadFiles(t *testing.T) {
	dir := t.TempDir()
	whole := filepath.Join(dir, "whole")
	write(t, whole, "CREATE TABLE t (a); INSERT INTO t VALUES (zeroblob(100000))")
	content, _ := os.ReadFile(whole)
	for name, content := range map[string][]byte{
		"text": []byte("id,name\n1,this is not a database\n"),
		"cut":  content[:len(content)/2],
	} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	drivertest.Unchanged(t, dir)
	for name, cause := range map[string]string{
		"absent": "FileNotFoundError",
		"text":   "not a database",
		"cut":    "malformed",
		".":      "not a file",
	} {
		source := tableIn(filepath.Join(dir, name), "t")
		drivertest.CheckFault(t, drivertest.Answers(t, Open, model.Request{Source: source})[0].Err, model.Unreachable,
			cause)
		_, err := drivertest.Read(t, Open, source)
		drivertest.CheckFault(t, err, model.Unreachable, cause)
	}
}
