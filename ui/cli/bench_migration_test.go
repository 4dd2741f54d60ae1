//go:build linux

package cli_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkManyTables compares whole databases of small tables. 300 should cost at most 20 times one,
// and a table among 900 no more than one among 300.
func BenchmarkManyTables(b *testing.B) {
	ours := builtBinary(b)
	for engines, create := range map[string]func(b *testing.B, statements string) (source, target string){
		"sqlite": twoSQLiteFiles, "mariadb-postgres": twoServerDatabases,
	} {
		b.Run(engines, func(b *testing.B) {
			counts := []int{1, 300, 900}
			var diffs []contender
			for _, tables := range counts {
				source, target := create(b, smallTables(tables))
				diffs = append(diffs, contender{args: []string{ours, "diff", source + "#*", target + "#*", "--json", "-q"}})
			}
			costs := race(b, diffs...)
			for i, tables := range counts {
				if compared := strings.Count(costs[i].stdout, `"total_rows_target": 100,`); compared != tables {
					b.Fatalf("compared %d tables of %d", compared, tables)
				}
				b.ReportMetric(costs[i].wall.Seconds(), fmt.Sprintf("s-for-%d", tables))
			}
			one, some, many := costs[0].wall.Seconds(), costs[1].wall.Seconds(), costs[2].wall.Seconds()
			b.ReportMetric(some/one, "times-one-table")
			b.ReportMetric((many-some)/600/((some-one)/299), "growth-for-each")
		})
	}
}

// smallTables returns SQL that any engine takes, for tables of 100 rows.
func smallTables(count int) string {
	var rows []string
	for id := range 100 {
		rows = append(rows, fmt.Sprintf("(%d, 'name %d', %d.25)", id, id, id))
	}
	var statements strings.Builder
	for i := range count {
		fmt.Fprintf(&statements, "CREATE TABLE t%03d (id integer PRIMARY KEY, name varchar(20), fee decimal(8, 2));\n"+
			"INSERT INTO t%03[1]d VALUES %s;\n", i, strings.Join(rows, ", "))
	}
	return statements.String()
}

func twoSQLiteFiles(b *testing.B, statements string) (source, target string) {
	source, target = filepath.Join(b.TempDir(), "old.sqlite"), filepath.Join(b.TempDir(), "new.sqlite")
	for _, path := range []string{source, target} {
		if err := runInFile("sqlite3", path, "BEGIN;"+statements+"COMMIT"); err != nil {
			b.Fatal(err)
		}
	}
	return source, target
}

func twoServerDatabases(b *testing.B, statements string) (source, target string) {
	source = emptyDatabase(b, "DRIFTLINE_TEST_MYSQL", runMySQL)
	target = emptyDatabase(b, "DRIFTLINE_TEST_POSTGRES", runPostgres)
	if err := errors.Join(runMySQL(source, statements), runPostgres(target, statements)); err != nil {
		b.Fatal(err)
	}
	return source, target
}
