//go:build unix

package duckdb

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"driftline/model"
	"driftline/probe/internal/testkit/drivertest"
)

func TestMain(m *testing.M) { drivertest.Main(m) }

func TestAWriterLocksTheFileAndItsLogOutlivesIt(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "db")
	writer := drivertest.StartWriter(t, "duckdb", file+noDownloads)
	writer.Exec(t, "CREATE TABLE t AS SELECT 1 AS a")
	if _, err := os.Stat(file + ".wal"); err != nil {
		t.Fatal(err)
	}
	drivertest.Unchanged(t, dir)
	drivertest.CheckFault(t, drivertest.Answers(t, Open, model.Request{Source: tableIn(file, "t")})[0].Err,
		model.Unreachable, "LockError")

	writer.Crash()
	checkRows := func() {
		if got, err := drivertest.Read(t, Open, tableIn(file, "t")); err != nil || fmt.Sprint(got.Values) != "[[1]]" {
			t.Errorf("rows are %v, %v", got.Values, err)
		}
	}
	checkRows()
	drivertest.ReadOnly(t, dir)
	checkRows()
}

func TestBadFiles(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"rows.csv":     "id\n1\n",
		"empty":        "",
		"other.sqlite": "SQLite format 3\x00" + string(make([]byte, 8192)),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	drivertest.Unchanged(t, dir)
	for name, cause := range map[string]string{
		"absent":       "FileNotFoundError",
		"rows.csv":     "not a valid",
		"empty":        "not a valid",
		"other.sqlite": "not a valid",
	} {
		answers := drivertest.Answers(t, Open, model.Request{Source: tableIn(filepath.Join(dir, name), "t")})
		drivertest.CheckFault(t, answers[0].Err, model.Unreachable, cause)
	}
}
