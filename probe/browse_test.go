package probe_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe"
	"driftline/probe/internal/testkit/anydb"
)

func TestAPeekSpellsValuesAndStopsTheServerEarly(t *testing.T) {
	// Each engine fails on this once n is large, so a view of it can be peeked at and not read whole.
	failing := map[string]string{
		"postgres": "10 / (3000 - n)",
		"sqlite":   "abs(-9223372036854772808 - n)",
		"mariadb":  "9223372036854772808 + n",
	}
	for product, expression := range failing {
		t.Run(product, func(t *testing.T) {
			db := anydb.New(t, product)
			values := []string{"(1, 'NULL', 1.25)", "(2, NULL, NULL)"}
			for n := 3; n <= 3000; n++ {
				values = append(values, fmt.Sprintf("(%d, '', 0)", n))
			}
			db.Exec(t, "CREATE TABLE notes (n INTEGER PRIMARY KEY, note VARCHAR(9), fee DECIMAL(5,2));"+
				"INSERT INTO notes VALUES "+strings.Join(values, ", ")+";"+
				"CREATE VIEW trap AS SELECT n, "+expression+" AS x FROM notes")
			prober := probe.New(probe.Options{})
			schema, rows, err := prober.Peek(t.Context(), db.Table("notes"), 2)
			mustSucceed(t, err)
			if got := fmt.Sprint(schema.Names(), rows); got != `[n note fee] [[1 "NULL" 1.25] [2 NULL NULL]]` {
				t.Errorf("got %s", got)
			}
			_, _, err = prober.Peek(t.Context(), db.Table("trap"), 100)
			mustSucceed(t, err)
			if _, _, err = prober.Peek(t.Context(), db.Table("trap"), 3000); err == nil {
				t.Error("the view can be read whole, so this proves nothing")
			}
			constraints, err := prober.Constraints(t.Context(), db.Connection, []model.TableName{{"trap"}, {"notes"}})
			mustSucceed(t, err)
			if len(constraints[0]) > 0 || constraints[1][0].String() != "primary key (n)" {
				t.Errorf("got %v", constraints)
			}
		})
	}
}

func TestAPeekReadsOnlyTheStartOfFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "codes.csv")
	text := "code,n\n" + strings.Repeat("007,1\n", 1<<20) + "too,many,fields\n"
	mustSucceed(t, os.WriteFile(path, []byte(text), 0o666))
	_, rows, err := probe.New(probe.Options{}).Peek(t.Context(), fileAt(path), 2)
	if got := fmt.Sprint(rows); err != nil || got != `[["007" 1] ["007" 1]]` {
		t.Errorf("got %s: %v", got, err)
	}
}

func TestAPeekAtALakeShowsItsRowsAndNoDeletedOne(t *testing.T) {
	const lakes = "internal/backend/files/testdata/lakes/"
	prober := probe.New(probe.Options{})
	for _, export := range []string{"vectors.2", "delta.3", "iceberg1.1516105677255890772"} {
		lake, _, _ := strings.Cut(export, ".")
		_, all, err := prober.Peek(t.Context(), fileAt(lakes+export+".parquet"), 100_000)
		mustSucceed(t, err)
		live := map[string]bool{}
		for _, row := range all {
			live[row[0].String()] = true
		}
		_, rows, err := prober.Peek(t.Context(), fileAt(lakes+lake), 20)
		if err != nil || len(rows) == 0 {
			t.Fatalf("%s gave %d rows: %v", lake, len(rows), err)
		}
		for _, row := range rows {
			if !live[row[0].String()] {
				t.Errorf("%s does not hold %v", lake, row)
			}
		}
	}
}

func TestPartitionsOfAFormatThatGoDecodesAreColumns(t *testing.T) {
	folder := t.TempDir()
	for day, id := range []string{"7", "8"} {
		partition := filepath.Join(folder, fmt.Sprint("day=", day))
		mustSucceed(t, os.Mkdir(partition, 0o777))
		mustSucceed(t, os.WriteFile(filepath.Join(partition, "a.ndjson"), []byte(`{"id": `+id+`}`), 0o666))
	}
	prober := probe.New(probe.Options{})
	_, rows, err := prober.Peek(t.Context(), fileAt(folder), 9)
	if got := fmt.Sprint(rows); err != nil || got != "[[7 0] [8 1]]" {
		t.Errorf("got %s: %v", got, err)
	}
	config := compare.Config{Source: fileAt(folder), Target: fileAt(folder), Settings: compare.DiffSettings()}
	comparison, err := prober.Compare(t.Context(), config, probe.CompareOptions{})
	mustSucceed(t, err)
	defer comparison.Close()
	if summary := comparison.Summary(); summary.SourceRows != 2 || summary.TotalMismatches() > 0 {
		t.Errorf("got %+v", summary)
	}
}
