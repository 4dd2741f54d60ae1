package files_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"driftline/model"
	"driftline/probe/internal/testkit/testenv"
)

func publicFiles(t *testing.T, glob string) []string {
	paths, _ := filepath.Glob(filepath.Join(testenv.Need(t, "DRIFTLINE_TEST_SHARED"), "public", glob))
	if len(paths) == 0 {
		t.Fatalf("no public file matches %s", glob)
	}
	return paths
}

func TestPublicCSV(t *testing.T) {
	engine := newEngine(t)
	for _, path := range publicFiles(t, "csv-spectrum/csvs/*.csv") {
		expected := filepath.Join(path, "../../json", strings.TrimSuffix(filepath.Base(path), "csv")+"json")
		checkSameRows(t, engine, sourceOf(model.FormatCSV, path, options{"infer_schema": false}),
			sourceOf(model.FormatJSON, expected, nil))
	}
}

// Every file is read twice: in place by DuckDB, and, once it is compressed as a whole, by Arrow.
func TestPublicParquet(t *testing.T) {
	engine, dir := newEngine(t), t.TempDir()
	for _, path := range publicFiles(t, "parquet-testing/*.parquet") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			content, err := os.ReadFile(path)
			must(t, err)
			var packed bytes.Buffer
			packer := gzip.NewWriter(&packed)
			_, err = packer.Write(content)
			must(t, errors.Join(err, packer.Close()))
			source := sourceOf(model.FormatParquet, path, nil)
			second := write(t, filepath.Join(dir, "packed"), packed.Bytes())
			// which Arrow refuses
			if strings.Contains(path, "hadoop_lz4") || strings.Contains(path, "v2_empty_datapage") {
				second = path
			}
			checkSameRows(t, engine, source, sourceOf(model.FormatParquet, second, nil))
			if expected := strings.TrimSuffix(path,
				".parquet") + "_expect.csv"; slices.Contains(publicFiles(t, "parquet-testing/*.csv"), expected) {
				checkSameRows(t, engine, source, sourceOf(model.FormatCSV, expected, nil))
			}
		})
	}
	readCase{
		want: "a timestamp(6) | 2024-01-01 01:00:00 | 2024-01-01 20:34:56.123456 | 2024-12-30 23:00:00 | 9999-12-31 " +
			"03:00:00 | 290000-12-30 23:00:00 | ∅",
	}.
		checkSource(t, sourceOf(model.FormatParquet, publicFiles(t, "parquet-testing/int96_from_spark.parquet")[0],
			nil))
}

// Most Avro files were converted from the Parquet file of the same name, or from one of those by another codec.
func TestPublicAvro(t *testing.T) {
	engine, parquets := newEngine(t), publicFiles(t, "parquet-testing/*.parquet")
	for _, path := range publicFiles(t, "arrow-testing/avro/*.avro") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source := sourceOf(model.FormatAvro, path, nil)
			name := strings.TrimSuffix(filepath.Base(path), ".avro")
			if strings.HasPrefix(name, "alltypes_plain.") {
				name = "alltypes_plain"
			}
			if twin := filepath.Join(filepath.Dir(parquets[0]), name+".parquet"); slices.Contains(parquets, twin) &&
				name != "nullable.impala" { // whose maps are in another order
				checkSameRows(t, engine, source, sourceOf(model.FormatParquet, twin, nil))
			} else if relation, err := attachTo(t, engine, source, ""); err != nil ||
				len(rowsOf(t, engine, relation)) == 0 {
				t.Errorf("no rows: %v", err)
			}
		})
	}
}

func TestPublicDelta(t *testing.T) {
	simple := publicFiles(t, "delta-rs/simple_table")[0]
	for version, want := range map[int64]string{
		0: "0 | 1 | 2 | 3 | 4",
		2: "5 | 6 | 7 | 8 | 9",
		3: "5 | 7 | 9 | 106 | 108",
		4: "5 | 7 | 9",
	} {
		readCase{want: "id int64 | " + want}.checkSource(t,
			sourceOf(model.FormatDelta, simple, options{"version": version}))
	}
	engine := newEngine(t)
	for version, want := range map[int64][2]int{0: {1, 0}, 1: {14, 1}, 9: {14, 9}, 10: {15, 10}, 12: {15, 12}} {
		relation, err := attachTo(t, engine,
			sourceOf(model.FormatDelta, publicFiles(t, "delta-rs/delta-1.2.1-*")[0], options{"version": version}), "")
		must(t, err)
		if got := [2]int{len(relation.Columns), len(rowsOf(t, engine, relation))}; got != want {
			t.Errorf("version %d has %d columns and rows, want %d", version, got, want)
		}
	}
}

func TestPublicArrow(t *testing.T) {
	engine := newEngine(t)
	for _, path := range publicFiles(t, "arrow-testing/ipc/*/*.arrow_file") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			stem := strings.TrimSuffix(path, "arrow_file")
			checkSameRows(t, engine, sourceOf(model.FormatArrow, path, nil),
				sourceOf(model.FormatArrow, stem+"stream", nil))
			relation, err := attachTo(t, engine, sourceOf(model.FormatArrow, path, nil), "")
			must(t, err)
			expected := readArrowJSON(t, stem+"json.gz")
			for i, column := range relation.Columns {
				var want []string
				for _, batch := range expected.Batches {
					want = append(want, expected.values(batch.Columns[i], expected.Schema.Fields[i], column.Type)...)
				}
				got := query(t, engine,
					"SELECT "+spellSQL(column.SQL, column.Type, 0)+" FROM "+relation.From+" ORDER BY rowid")
				if !slices.Equal(got, want) {
					t.Errorf("%s is\n%.700s\nwant\n%.700s",
						column.Name, strings.Join(got, " "), strings.Join(want, " "))
				}
			}
		})
	}
}

func readArrowJSON(t *testing.T, path string) (expected arrowJSON) {
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	must(t, err)
	decoder := json.NewDecoder(unpacked)
	decoder.UseNumber()
	must(t, decoder.Decode(&expected))
	return expected
}
