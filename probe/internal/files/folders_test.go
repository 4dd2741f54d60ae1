package files_test

import (
	"path/filepath"
	"strings"
	"testing"

	"driftline/model"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/drivertest"
	"driftline/probe/internal/files"
)

func folderOf(t *testing.T, contents map[string]string) string {
	dir := t.TempDir()
	for name, content := range contents {
		write(t, filepath.Join(dir, name), content)
	}
	return dir
}

func TestPartitionedFolder(t *testing.T) {
	for format, content := range smallFiles(t) {
		t.Run(string(format), func(t *testing.T) {
			suffix := strings.Replace("."+string(format), "excel", "xlsx", 1)
			dir := folderOf(t, map[string]string{
				"day=2031-01-05/shop=a%2Fb/[0]" + suffix: content, "day=__HIVE_DEFAULT_PARTITION__/shop=7/1" + suffix: content,
				"_SUCCESS": "", ".1.crc": "x", "README.md": "x",
			})
			readCase{note: "README.md", want: "id int64, name string, score float64, day date, shop string" +
				" | 1, ant, 0.5, 2031-01-05, a/b | 1, ant, 0.5, ∅, 7 | 2, ∅, 1.5, 2031-01-05, a/b | 2, ∅, 1.5, ∅, 7"}.checkSource(t, sourceOf(format, dir, nil))
		})
	}
}

func TestCSVGlob(t *testing.T) {
	dir := folderOf(t, map[string]string{"a.csv": "id,n\n1,1\n", "b.csv": "", "c.csv": "n,id\n0.5,2\n", "d.txt": "id\n3\n"})
	readCase{want: "id int64, n float64, from string | 1, 1.0, " + dir + "/a.csv | 2, 0.5, " + dir + "/c.csv"}.
		checkSource(t, sourceOf(model.FormatCSV, dir+"/*.csv", options{"include_file_paths": "from"}))
	readCase{err: `a.csv has the column "n", but ` + dir + "/d.txt does not"}.checkSource(t, sourceOf(model.FormatCSV, dir+"/*", nil))
	checkRecorded(t, sourceOf(model.FormatCSV, dir+"/*", nil), "id int64, n float64('in some files')")
	drivertest.CheckFault(t, drivertest.Answers(t, files.Open, model.Request{Source: sourceOf("", dir+"/*.tsv", nil)})[0].Err, model.TableMissing, "no file matches")
}

func TestParquetFilesThatDisagree(t *testing.T) {
	renamed, swapped := small, small
	renamed.Columns[2], swapped.Columns = "mark", [3]string{"id", "score", "name"}
	dir := folderOf(t, map[string]string{
		"a.parquet": string(parquetOf(t, batchOf(small))), "b.parquet": string(parquetOf(t, batchOf(renamed))), "c.parquet": string(parquetOf(t, batchOf(swapped))),
	})
	glob := func(pattern string, opts options) model.Source {
		return sourceOf(model.FormatParquet, dir+"/"+pattern+".parquet", opts)
	}
	readCase{err: "missing_columns"}.checkSource(t, glob("[ab]", nil))
	readCase{err: `"score" is string in`}.checkSource(t, glob("[ac]", nil))
	readCase{want: "n uint32, id int64, name string, score float64 | 0, 1, ant, 0.5 | 1, 2, ∅, 1.5 | 2, 1, ant, ∅"}.
		checkSource(t, glob("[ab]", options{"missing_columns": "insert", "extra_columns": "ignore", "n_rows": int64(3), "row_index_name": "n"}))
	checkRecorded(t, glob("[ab]", nil), "id int64, name string, score float64('in some files'), mark float64('in some files')")
	checkRecorded(t, glob("[ac]", nil), "id int64, name unknown('float64 or string'), score unknown('float64 or string')")
}

func TestBinaryFilesWithNoSuffixAreKnownByTheirStart(t *testing.T) {
	for format, encode := range encoders {
		dir := folderOf(t, map[string]string{"000000_0": string(encode(t, small))})
		t.Run(string(format), func(t *testing.T) { readCase{want: smallRead}.checkSource(t, sourceOf(model.FormatCSV, dir, nil)) })
	}
}

func TestXorqReading(t *testing.T) {
	renamed := small
	renamed.Columns[2] = "mark"
	first, second := string(parquetOf(t, batchOf(small))), string(parquetOf(t, batchOf(renamed)))
	dir := folderOf(t, map[string]string{
		"flat/_a.parquet": first, "flat/b.parquet": "", "flat/old/c.parquet": second, "empty/x.txt": "",
		"deep/a.parquet": first, "deep/k=v/b.parquet": second, "a.csv": "a\n1\n", "b.csv": "b\nx\n",
	})
	read := func(format model.Format, path string) driver.Answer {
		return drivertest.Answers(t, files.Open, model.Request{Source: sourceOf(format, dir+path, nil), Reading: model.XorqReading})[0]
	}
	for want, answer := range map[string]driver.Answer{
		"id int64, name string, score float64":               read(model.FormatParquet, "/flat"),
		"id int64, name string, score float64, mark float64": read(model.FormatParquet, "/deep"),
		"-":       read(model.FormatParquet, "/empty"),
		"a int64": read(model.FormatCSV, "/*.csv"),
	} {
		if answer.Err != nil || answer.Schema.String() != want {
			t.Errorf("got %s, %v; want %s", answer.Schema, answer.Err, want)
		}
	}
	drivertest.CheckFault(t, read(model.FormatCSV, "/flat").Err, model.Unreachable, "folder")
	drivertest.CheckFault(t, read(model.FormatCSV, "/c.csv").Err, model.TableMissing, "c.csv")
}
