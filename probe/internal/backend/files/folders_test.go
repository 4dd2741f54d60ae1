package files_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"driftline/model"
	"driftline/probe/internal/backend/files"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/testkit/drivertest"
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
				"day=2031-01-05/shop=a%2Fb/[0]" + suffix:           content,
				"day=__HIVE_DEFAULT_PARTITION__/shop=7/1" + suffix: content,
				"_SUCCESS": "", ".1.crc": "x", "README.md": "x",
			})
			readCase{note: "README.md", want: "id int64, name string, score float64, day date, shop string" +
				" | 1, ant, 0.5, 2031-01-05, a/b | 1, ant, 0.5, ∅, 7 | 2, ∅, 1.5, 2031-01-05, a/b | 2, ∅, 1.5, ∅, 7"}.checkSource(t, sourceOf(format, dir, nil))
		})
	}
}

func TestCSVGlob(t *testing.T) {
	dir := folderOf(t, map[string]string{
		"a.csv": "id,n\n1,1\n",
		"b.csv": "",
		"c.csv": "n,id\n0.5,2\n",
		"d.txt": "id\n3\n",
	})
	readCase{want: "id int64, n float64, from string | 1, 1.0, " + dir + "/a.csv | 2, 0.5, " + dir + "/c.csv"}.
		checkSource(t, sourceOf(model.FormatCSV, dir+"/*.csv", options{"include_file_paths": "from"}))
	readCase{err: `a.csv has the column "n", but ` + dir + "/d.txt does not"}.checkSource(t,
		sourceOf(model.FormatCSV, dir+"/*", nil))
	checkRecorded(t, sourceOf(model.FormatCSV, dir+"/*", nil), "id int64('moved in some files, "+
		"beside an empty file'), n float64('in some files, moved in some files, beside an empty file')")
	drivertest.CheckFault(t,
		drivertest.Answers(t, files.Open, model.Request{Source: sourceOf("", dir+"/*.tsv", nil)})[0].Err,
		model.TableMissing, "no file matches")
}

func TestParquetFilesThatDisagree(t *testing.T) {
	renamed, swapped := small, small
	renamed.Columns[2], swapped.Columns = "mark", [3]string{"id", "score", "name"}
	dir := folderOf(t, map[string]string{
		"a.parquet": string(parquetOf(t, batchOf(small))), "b.parquet": string(parquetOf(t, batchOf(renamed))),
		"c.parquet": string(parquetOf(t, batchOf(swapped))),
	})
	glob := func(pattern string, opts options) model.Source {
		return sourceOf(model.FormatParquet, dir+"/"+pattern+".parquet", opts)
	}
	readCase{err: "missing_columns"}.checkSource(t, glob("[ab]", nil))
	readCase{err: `"score" is string in`}.checkSource(t, glob("[ac]", nil))
	readCase{want: "n uint32, id int64, name string, score float64 | 0, 1, ant, 0.5 | 1, 2, ∅, 1.5 | 2, 1, ant, ∅"}.
		checkSource(t, glob("[ab]", options{
			"missing_columns": "insert",
			"extra_columns":   "ignore",
			"n_rows":          int64(3),
			"row_index_name":  "n",
		}))
	checkRecorded(t, glob("[ab]", nil),
		"id int64, name string, score float64('in some files'), mark float64('in some files')")
	checkRecorded(t, glob("[ac]", nil), "id int64, name unknown('float64 or string, moved in some files'), "+
		"score unknown('float64 or string, moved in some files')")
}

// What would change one file's schema changes that of a folder, though the other files are as they were.
func TestOneFileChangesTheRecordedSchema(t *testing.T) {
	with := func(edit func([]arrow.Field, []arrow.Array)) arrow.RecordBatch {
		batch := batchOf(small)
		fields, columns := batch.Schema().Fields(), slices.Clone(batch.Columns())
		edit(fields, columns)
		return array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, batch.NumRows())
	}
	reordered := with(func(f []arrow.Field, c []arrow.Array) { slices.Reverse(f); slices.Reverse(c) })
	required := with(func(f []arrow.Field, _ []arrow.Array) { f[0].Nullable = false })
	allNull := with(func(f []arrow.Field, c []arrow.Array) { f[1].Type, c[1] = arrow.Null, array.NewNull(2) })
	const moved, plain = "id int64('moved in some files'), name string, score float64('moved in some files')", "id int64, name string, score float64"
	const empty = "id int64('beside an empty file'), name string('beside an empty file'), " +
		"score float64('beside an empty file')"
	for name, c := range map[string]struct {
		format     model.Format
		text, want string
	}{
		"CSV order":      {model.FormatCSV, "score,name,id\n0.5,a,3\n", moved},
		"CSV emptied":    {model.FormatCSV, "", empty},
		"CSV rows gone":  {model.FormatCSV, "id,name,score\n", plain},
		"NDJSON emptied": {model.FormatNDJSON, "", empty},
		"Excel order":    {model.FormatExcel, workbookOf(t, [][]any{{"score", "name", "id"}, {0.5, "a", 3}}), moved},
		"Parquet order":  {model.FormatParquet, string(parquetOf(t, reordered)), moved},
		"Arrow order":    {model.FormatArrow, string(arrowOf(t, reordered)), moved},
		"required": {model.FormatParquet, string(parquetOf(t, required)), "id unknown('!int64 or int64'), " +
			"name string, score float64"},
		"type lost": {model.FormatArrow, string(arrowOf(t, allNull)),
			"id int64, name unknown('null or string'), score float64"},
	} {
		t.Run(name, func(t *testing.T) {
			source := sourceOf(c.format, folderOf(t, map[string]string{"a": smallFiles(t)[c.format], "b": c.text})+"/*",
				nil)
			checkRecorded(t, source, c.want)
			_, _, err := attach(t, source, "")
			must(t, err) // rows still pair by name
		})
	}
	checkRecorded(t,
		sourceOf(model.FormatCSV, folderOf(t, map[string]string{"k=1/a.csv": "id\n1\n", "b.csv": "id\n2\n"}), nil),
		"id int64, k int64('in some files')")
}

func TestPartitionsKeepEveryDigit(t *testing.T) {
	source := sourceOf(model.FormatCSV, folderOf(t, map[string]string{
		"zip=007/fee=0.1234567890123456789/a.csv": "id\n1\n", "zip=7/fee=1/a.csv": "id\n2\n",
	}), nil)
	checkRecorded(t, source, "id int64, zip string, fee decimal(38, 19)")
	engine, relation, err := attach(t, source, "")
	must(t, err)
	got := query(t, engine, "SELECT concat_ws(' ', "+relation.Columns[1].DigitsSQL+", "+relation.Columns[2].SQL+
		") FROM "+relation.From+" ORDER BY 1")
	if !slices.Equal(got, []string{"007 0.1234567890123456789", "7 1.0000000000000000000"}) {
		t.Errorf("got %q", got)
	}
}

func TestAFileMayNotContradictItsPartition(t *testing.T) {
	contents := map[string]string{"k=01/a.csv": "id,k\n1,1\n", "k=2/b.csv": "id,k\n2,2\n"}
	readCase{want: "id int64, k int64 | 1, 1 | 2, 2"}.checkSource(t,
		sourceOf(model.FormatCSV, folderOf(t, contents), nil))
	contents["k=3/c.csv"] = "id,k\n3,2\n"
	dir := folderOf(t, contents)
	readCase{err: `c.csv has another "k"`}.checkSource(t, sourceOf(model.FormatCSV, dir, nil))
	readCase{want: "id int64, k int64 | 1, 1 | 2, 2 | 3, 2"}.checkSource(t,
		sourceOf(model.FormatCSV, dir+"/*/*.csv", nil))
}

func TestBinaryFilesWithNoSuffixAreKnownByTheirStart(t *testing.T) {
	for format, encode := range encoders {
		dir := folderOf(t, map[string]string{"000000_0": string(encode(t, small))})
		t.Run(string(format), func(t *testing.T) {
			readCase{want: smallRead}.checkSource(t, sourceOf(model.FormatCSV, dir, nil))
		})
	}
}

func TestXorqReading(t *testing.T) {
	renamed := small
	renamed.Columns[2] = "mark"
	first := string(parquetOf(t, batchOf(small)))
	second := string(parquetOf(t, batchOf(renamed)))
	dir := folderOf(t, map[string]string{
		"flat/_a.parquet": first, "flat/b.parquet": "", "flat/old/c.parquet": second, "empty/x.txt": "",
		"deep/a.parquet": first, "deep/k=v/b.parquet": second, "a.csv": "a\n1\n", "b.csv": "b\nx\n",
	})
	read := func(format model.Format, path string) driver.Answer {
		return drivertest.Answers(t, files.Open, model.Request{
			Source:  sourceOf(format, dir+path, nil),
			Reading: model.XorqReading,
		})[0]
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
