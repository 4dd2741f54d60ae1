package files_test

import (
	"bytes"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"driftline/model"
	"driftline/probe/internal/testkit/drivertest"
)

func TestJSONCountsItsLosses(t *testing.T) {
	for name, c := range map[string]readCase{
		"mixed kinds, nested": {text: `{"v":[1,"1",true]}`, want: "v array<string> | [1, 1, true]", losses: "v 2"},
		"half a surrogate pair": {
			text: "\xff\xfe{\x00\"\x00v\x00\"\x00:\x00\"\x00\x00\xd8\"\x00}\x00", want: "v string | \ufffd", losses: "v 1",
		},
	} {
		t.Run(name, func(t *testing.T) { c.check(t, model.FormatNDJSON) })
	}
}

func TestExcelCountsItsLosses(t *testing.T) {
	moment := time.Date(2031, 1, 5, 0, 0, 0, 400_000, time.UTC)
	readCase{
		text: workbookOf(t, [][]any{
			{"b", "n", "t", "s"},
			{true, int64(9007199254740993), moment, "_xD800_"},
			{2, 0.5, moment.Truncate(time.Second), "_xD801_"},
		}),
		want: "b int64, n float64, t date, s string | 1, 9007199254740992.0, 2031-01-05, _xD800_ | " +
			"2, 0.5, 2031-01-05, _xD801_",
		losses: "b 1, n 1, t 1",
	}.check(t, model.FormatExcel)
}

func TestExcelNamesRowsThatAreNotData(t *testing.T) {
	book := workbookOf(t, [][]any{{"id", "qty"}, {"number", "kg"}, {1, 2}})
	readCase{text: book, want: "id string, qty string | 1, 2 | number, kg", note: "second row"}.check(t, model.FormatExcel)
	readCase{text: book, options: options{"skip_rows_after_header": int64(1)}, want: "id int64, qty int64 | 1, 2"}.
		check(t, model.FormatExcel)
	readCase{text: book, options: options{"skip_rows": int64(1)}, want: "number int64, kg int64 | 1, 2"}.
		check(t, model.FormatExcel)
	readCase{
		text: workbookOf(t, [][]any{{"id", "qty"}, {1, 2}, {"Total", 2}}),
		want: "id string, qty int64 | 1, 2 | Total, 2", note: `row 3, "Total"`,
	}.check(t, model.FormatExcel)
}

func TestNothingAfterTheFirstOfTwoJoinedFilesIsLost(t *testing.T) {
	stream := func(table drivertest.Table) string {
		var encoded bytes.Buffer
		writer := ipc.NewWriter(&encoded, ipc.WithSchema(batchOf(table).Schema()))
		must(t, writer.Write(batchOf(table)))
		must(t, writer.Close())
		return encoded.String()
	}
	more, renamed := small, small
	more.Rows = [][3]any{{int64(3), "bee", 2.5}}
	renamed.Columns[1] = "other"
	readCase{text: stream(small) + stream(more), want: smallRead + " | 3, bee, 2.5"}.check(t, model.FormatArrow)
	readCase{text: stream(small) + stream(renamed), err: "same columns"}.check(t, model.FormatArrow)

	whole := smallFiles(t)
	for format, err := range map[model.Format]string{
		model.FormatArrow: "joined", model.FormatParquet: "joined", model.FormatAvro: "damaged",
	} {
		readCase{text: whole[format] + whole[format], err: err}.check(t, format)
	}
}

func TestAFolderWhoseLaterFilesGainedAColumn(t *testing.T) {
	renamed := small
	renamed.Columns[2], renamed.Rows = "mark", [][3]any{{int64(3), "bee", 2.5}}
	for format, encode := range encoders {
		dir := folderOf(t, map[string]string{"a": string(encode(t, small)), "b": string(encode(t, renamed))})
		readCase{
			loose: true, note: `column "mark" is NULL in the files that lack it`,
			want: "id int64, name string, score float64, mark float64 | 1, ant, 0.5, ∅ | 2, ∅, 1.5, ∅ | 3, bee, ∅, 2.5",
		}.checkSource(t, sourceOf(format, dir, nil))
		readCase{err: "loose_files"}.checkSource(t, sourceOf(format, dir, nil))
	}
}

func TestAPipeIsReadOnceAndKnownByItsFirstBytes(t *testing.T) {
	contents := smallFiles(t)
	contents[model.FormatExcel] = workbookOf(t, [][]any{{"id", "name", "score"}, {1, "ant", 0.5}, {2, nil, 1.5}})
	for format, content := range contents {
		path := filepath.Join(t.TempDir(), "pipe")
		must(t, syscall.Mkfifo(path, 0o600))
		go func() { _ = os.WriteFile(path, []byte(content), 0o600) }() // the reader reports what it lacks
		t.Run(string(format), func(t *testing.T) { readCase{want: smallRead}.checkSource(t, sourceOf("", path, nil)) })
	}
}
