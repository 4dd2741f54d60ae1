package cli_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// writeDuckDB fails if another process holds the file. A lock does not hold within the process that took it.
func writeDuckDB(path, statements string) error {
	db, err := sql.Open("duckdb", path+"?autoinstall_known_extensions=false")
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.Exec(statements)
	return err
}

func TestAnIdleExplorerKeepsNoWriterOutOfADuckDBFile(t *testing.T) {
	dir, must := t.TempDir(), func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	path := func(name string) string { return filepath.Join(dir, name) }
	read := func(name string) string {
		text, err := os.ReadFile(path(name))
		must(err)
		return string(text)
	}
	must(os.CopyFS(dir, os.DirFS(filepath.Join("..", "..", "testdata", "dbt", "shop"))))
	must(writeDuckDB(path("shop.duckdb"), read("shop.sql")+`CREATE SCHEMA prod;
		CREATE TABLE prod.revenue AS SELECT region, total + 1 AS total FROM revenue`))
	must(writeDuckDB(path("copy.duckdb"), "CREATE TABLE revenue AS SELECT 'north' AS region, 12::BIGINT AS total"))
	must(os.Mkdir(path("prod"), 0o777))
	production := strings.ReplaceAll(read("target/manifest.json"), `"schema": "main"`, `"schema": "prod"`)
	must(os.WriteFile(path("prod/manifest.json"), []byte(production), 0o666))

	for _, explorer := range []struct{ args, keys, shows string }{
		{"--rows", "3", "OK revenue"},
		{"diff shop.duckdb#main.* copy.duckdb#main.* -k region", "", "~1 changed"},
		{"dbt diff --state prod --select revenue -k region", "", "~1 changed"},
	} {
		term := openTerminal(t, dir, nil, strings.Fields(explorer.args)...).see("quit")
		term.press(explorer.keys).see(explorer.shows)
		term.await("the files to be free after driftline "+explorer.args, func() bool {
			const touch = "CREATE TABLE touched (i INT); DROP TABLE touched"
			return writeDuckDB(path("shop.duckdb"), touch) == nil && writeDuckDB(path("copy.duckdb"), touch) == nil
		})
		term.see(explorer.shows).press("q")
	}
}
