package rows

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"github.com/xuri/excelize/v2"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/backend/files"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowfile"
)

const everyType = "id int64; a string; A string; tiny int8; big uint64; ratio float64; fee decimal(38, 10); " +
	"small decimal(4, 2); bytes binary; day date; clock time; " +
	"milli timestamp('Asia/Tokyo', 3); nano timestamp(9); ok boolean; tags array<struct<x y: string, at: timestamp(3)>>"

func everyValue(t *testing.T) (removed, none embedded.Relation) {
	t.Helper()
	rows := `VALUES (1, '', e'a,"b"\nc', -1, 18446744073709551615, 'nan', '1234567890123456789012345678.0123456789', 0.5, '\x00\xFF', '0001-01-01', 23400000000001,
		'2031-01-05 00:00:00.25', '1969-12-31 23:59:59.999999999', true, [('é', '2031-01-05'), NULL]), (2` +
		strings.Repeat(", NULL", 14) + ")"
	return selected(t, everyType, rows), selected(t, everyType, "FROM ("+rows+") LIMIT 0")
}

func TestTextFilesSpellEveryValue(t *testing.T) {
	const object = `{"id":1,"a":"","A":"a,\"b\"\nc","tiny":-1,"big":18446744073709551615,"ratio":"NaN","fee":"1234567890123456789012345678.0123456789","small":"0.50","bytes":"00ff",` +
		`"day":"0001-01-01","clock":"06:30:00.000000001","milli":"2031-01-05 09:00:00.250+09:00","nano":"1969-12-31 23:59:59.999999999","ok":true,"tags":[{"x y":"é","at":"2031-01-05 00:00:00.000"},null]}`
	const nulls = `{"id":2,"a":null,"A":null,"tiny":null,"big":null,"ratio":null,"fee":null,"small":null,"bytes":null,"day":null,"clock":null,"milli":null,"nano":null,"ok":null,"tags":null}`
	removed, none := everyValue(t)
	c := mustCompare(t, removed, none)
	for format, want := range map[model.Format]string{
		model.FormatNDJSON: object + "\n" + nulls + "\n",
		model.FormatJSON:   "[\n" + object + ",\n" + nulls + "\n]\n",
		model.FormatCSV: "id,a,A,tiny,big,ratio,fee,small,bytes,day,clock,milli,nano,ok,tags\n" +
			`1,"","a,""b""` + "\n" +
			`c",-1,18446744073709551615,NaN,1234567890123456789012345678.0123456789,0.50,00ff,0001-01-01,06:30:00.000000001,` +
			`2031-01-05 09:00:00.250+09:00,1969-12-31 23:59:59.999999999,true,"[{""x y"":""é"",""at"":""2031-01-05 00:00:00.000""},null]"` + "\n2,,,,,,,,,,,,,,\n",
	} {
		written, err := c.WriteDiscrepancies(t.Context(), t.TempDir(), format)
		if err != nil || len(written) != 1 {
			t.Fatal(written, err)
		}
		if got, _ := os.ReadFile(written[0]); string(got) != want {
			t.Errorf("%s:\n%s\nwant\n%s", format, got, want)
		}
	}
}

func TestTypedFilesReadBackAsTheRowsTheyHold(t *testing.T) {
	removed, none := everyValue(t)
	c := mustCompare(t, removed, none)
	for _, format := range []model.Format{model.FormatParquet, model.FormatArrow} {
		written, err := c.WriteDiscrepancies(t.Context(), t.TempDir(), format)
		if err != nil {
			t.Fatal(err)
		}
		s := testSite(t)
		s.source.Relation = removed
		s.target.origin = model.Source{
			Connection: model.Connection{Engine: model.Files},
			Paths:      written,
			Format:     format,
		}
		s.options.Connect = files.Open
		s.target.Relation, err = s.attach(t.Context(), compare.Target, driver.AttachRequest{Progress: func(int64) {}})
		if err != nil {
			t.Fatal(err)
		}
		settings := compare.DefaultSettings("id")
		settings.StrictTypes, settings.SchemaMode = true, compare.Exact
		if back, err := run(t.Context(), s.sides, s, settings); err != nil {
			t.Errorf("%s: %v", format, err)
		} else if !back.Summary().IsPerfectMatch() {
			t.Errorf("%s: %+v", format, back.Summary().Columns)
		}
	}
}

func TestAFullDiskIsAnErrorInEveryFormat(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip(err)
	}
	removed, none := everyValue(t)
	c := mustCompare(t, removed, none)
	for _, format := range rowfile.Formats {
		if _, err := rowfile.Write(t.Context(), c.Engine, c.Dialect, c.files()[0].rows, format,
			"/dev/full"); !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("%s: got %v", format, err)
		}
	}
}

func TestAFailedWriteLeavesTheFolderAsItWas(t *testing.T) {
	removed, none := everyValue(t)
	c, dir := mustCompare(t, removed, none), t.TempDir()
	earlier := filepath.Join(dir, "added_rows.csv")
	if err := os.WriteFile(earlier, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := c.WriteDiscrepancies(cancelled, dir, model.FormatCSV)
	if left, _ := os.ReadDir(dir); !errors.Is(err, context.Canceled) || len(left) != 1 ||
		left[0].Name() != "added_rows.csv" {
		t.Errorf("got %v, and left %v", err, left)
	}

	c.source.origin = model.Source{Connection: model.Connection{Engine: model.Files}, Paths: []string{earlier}}
	if _, err := c.WriteDiscrepancies(t.Context(), dir, model.FormatCSV); err == nil ||
		!strings.Contains(err.Error(), "belongs to the source") {
		t.Errorf("removing a file that was compared: got %v", err)
	}
}

func TestAWorkbookKeepsEveryValue(t *testing.T) {
	const values = `VALUES (1, '=1+1', 1.5, true), (2, e' a\r\n<b>&\x1b_x0041_ ', -0.001, false), (3, '007', NULL, NULL)`
	const columns = "id int64; text string; fee float64; ok boolean"
	removed := selected(t, columns, values)
	c := mustCompare(t, removed, selected(t, columns, "FROM ("+values+") LIMIT 0"))
	written, err := c.WriteDiscrepancies(t.Context(), t.TempDir(), model.FormatXLSX)
	if err != nil || c.FileWarnings() != nil {
		t.Fatal(err, c.FileWarnings())
	}
	book, err := excelize.OpenFile(written[0])
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	want := [][]string{
		{"id", "text", "fee", "ok"}, {"1", "=1+1", "1.5", "TRUE"}, {"2", " a\r\n<b>&\x1b_x0041_ ", "-0.001", "FALSE"},
		{"3", "007"},
	}
	if got, err := book.GetRows("Rows"); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if formula, _ := book.GetCellFormula("Rows", "B2"); formula != "" {
		t.Errorf("B2 has the formula %s", formula)
	}
}

func TestAWorkbookHasLongNumbersAsTextAndRefusesWhatItCannotHold(t *testing.T) {
	write := func(columns, values string) ([]string, error) {
		c := mustCompare(t, selected(t, columns, values), selected(t, columns, "FROM ("+values+") LIMIT 0"))
		return c.WriteDiscrepancies(t.Context(), t.TempDir(), model.FormatXLSX)
	}
	written, err := write("id int64; ratio float64", "VALUES (1234567890123456789, 'nan')")
	if err != nil {
		t.Fatal(err)
	}
	book, err := excelize.OpenFile(written[0])
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	for _, cell := range []string{"A2", "B2"} {
		if kind, _ := book.GetCellType("Rows", cell); kind != excelize.CellTypeInlineString {
			t.Errorf("%s is not text", cell)
		}
	}
	if _, err := write("id int64; text string", "VALUES (1, repeat('x', 32768))"); err == nil ||
		!strings.Contains(err.Error(), `the column "text" has a longer value`) {
		t.Errorf("a long text: got %v", err)
	}
}
