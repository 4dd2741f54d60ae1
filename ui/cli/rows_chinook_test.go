package cli_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"driftline/ui/cli"
)

// chinookAsPostgres is a script that makes the tables of a SQLite file again, with their rows and keys.
func chinookAsPostgres(t *testing.T, path string) string {
	db, err := sql.Open("sqlite3", "file:"+path+"?mode=ro&immutable=1")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	text := func(query string, args ...any) (result string) {
		if err := db.QueryRowContext(context.Background(), query, args...).Scan(&result); err != nil {
			t.Fatal(err)
		}
		return result
	}
	var script strings.Builder
	for table := range strings.FieldsSeq(text(`SELECT group_concat(name, ' ') FROM sqlite_master WHERE type = 'table'`)) {
		columns := text(`SELECT group_concat('"' || name || '" ' || replace(replace(type, 'NVARCHAR', 'varchar'), 'DATETIME', 'timestamp')) FROM pragma_table_info(?)`, table)
		key := text(`SELECT group_concat('"' || name || '"') FROM pragma_table_info(?) WHERE pk`, table)
		values := text(`SELECT group_concat('quote(' || name || ')', ' || '','' || ') FROM pragma_table_info(?)`, table)
		rows := text(fmt.Sprintf(`SELECT group_concat('(' || %s || ')') FROM %s`, values, table))
		fmt.Fprintf(&script, "CREATE TABLE %q (%s, PRIMARY KEY (%s)); INSERT INTO %[1]q VALUES %[4]s;", table, columns,
			key, rows)
	}
	return script.String()
}

func TestMigrationOfChinookToPostgres(t *testing.T) {
	old := filepath.Join(need(t, "DRIFTLINE_TEST_SHARED"), "public", "chinook", "Chinook_Sqlite.sqlite")
	admin := need(t, "DRIFTLINE_TEST_POSTGRES")
	name := "chinook_" + strings.ToLower(rand.Text())
	execute := func(address, statements string) {
		if err := runPostgres(address, statements); err != nil {
			t.Fatal(err)
		}
	}
	execute(admin, "CREATE DATABASE "+name)
	defer execute(admin, "DROP DATABASE "+name+" WITH (FORCE)")
	server, _ := url.Parse(admin)
	server.Path = name
	expect := func(code int, parts ...string) {
		var output strings.Builder
		got := cli.Run(t.Context(), []string{"diff", old + "#*", server.String() + "#public.*"}, nil, &output, &output)
		for _, part := range parts {
			if got != code || !strings.Contains(output.String(), part) {
				t.Fatalf("want exit %d and %q, got %d:\n%s", code, part, got, &output)
			}
		}
	}

	execute(server.String(), chinookAsPostgres(t, old))
	expect(0, "11 tables: 11 match")
	execute(server.String(), `UPDATE "Invoice" SET "Total" = "Total" + 0.01 WHERE "InvoiceId" = 412;
		DELETE FROM "PlaylistTrack" WHERE "PlaylistId" = 18; ALTER TABLE "Genre" RENAME TO genre`)
	expect(1, "9 match, 2 differ, 0 on one side only", "InvoiceId=412  Total: 1.99 -> 2.00",
		"removed  PlaylistId=18, TrackId=597")
}
