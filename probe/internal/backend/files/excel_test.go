package files_test

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"driftline/model"
)

// workbookOf puts rows on the sheet "data".
func workbookOf(t *testing.T, rows [][]any, edits ...func(*excelize.File) error) string {
	t.Helper()
	book := excelize.NewFile()
	must(t, book.SetSheetName("Sheet1", "data"))
	for i, row := range rows {
		must(t, book.SetSheetRow("data", "A"+strconv.Itoa(i+1), &row))
	}
	for _, edit := range edits {
		must(t, edit(book))
	}
	encoded, err := book.WriteToBuffer()
	must(t, err)
	return encoded.String()
}

func formatted(cell, code string) func(*excelize.File) error {
	return func(book *excelize.File) error {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
		return errors.Join(err, book.SetCellStyle("data", cell, cell, style))
	}
}

func TestExcel(t *testing.T) {
	day := time.Date(2031, 1, 5, 0, 0, 0, 0, time.UTC)
	titled := workbookOf(t, [][]any{
		{"Fees"},
		{},
		{nil, "id", "fee", "fee"},
		{nil, 1, 1.5, "x"},
		{},
		{nil, 2, "n/a", "n/a"},
	}, func(
		book *excelize.File,
	) error {
		_, err := book.NewSheet("notes")
		return errors.Join(err, book.AddTable("data", &excelize.Table{Range: "B3:C4", Name: "first"}))
	})
	for name, c := range map[string]readCase{
		"types": {
			text: workbookOf(t, [][]any{
				{"i", "f", "b", "d", "t", "s", "m"},
				{int64(9007199254740993), 1, true, day, day, "007", 1.5},
				{2.0, 0.5, false, nil, day.Add(250 * time.Millisecond), "a\r_x0041_", "x"},
			}),
			want: "i int64, f float64, b boolean, d date, t timestamp(3), s string, m string | 2, 0.5, false, ∅, " +
				"2031-01-05 00:00:00.25, a\rA, x | 9007199254740993, 1.0, true, 2031-01-05, " +
				"2031-01-05 00:00:00, 007, 1.5",
		},
		"formats": {
			text: workbookOf(t, [][]any{{"a", "b", "c", "d"}, {59, 0.25, 1.5, 3}}, formatted("A2", "dd/mm/yyyy"),
				formatted("B2", "h:mm"), formatted("C2", "[h]:mm"), formatted("D2", `[Red]0 "days"`)),
			want: "a date, b time(9), c interval('ms'), d int64 | 1900-02-28, 21600000000000, 129600000, 3",
		},
		"1904": {text: workbookOf(t, [][]any{{"a"}, {1}}, formatted("A2", "yyyy"), func(book *excelize.File) error {
			return book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)})
		}), want: "a date | 1904-01-02"},
		"formula never run": {text: workbookOf(t, [][]any{{"a", "b"}, {1}}, func(book *excelize.File) error {
			return book.SetCellFormula("data", "B2", "A2")
		}),
			want: "a int64, b string | 1, ∅", losses: "b 1"},
		"title": {
			text:   titled,
			key:    "id",
			want:   "id int64, fee float64, fee_duplicated_0 string | 1, 1.5, x | 2, ∅, n/a",
			note:   "row 3",
			losses: "fee 1,  1",
		},
		"more sheets": {
			text:    titled,
			options: options{"columns": "id"},
			want:    "id int64 | 1 | 2",
			losses:  "fee 1,  1",
		},
		"table": {text: titled, options: options{"table_name": "first"}, want: "id int64, fee float64 | 1, 1.5"},
		"empty rows": {
			text:    titled,
			options: options{"drop_empty_rows": false, "columns": []any{int64(0)}},
			want:    "id int64 | 1 | 2 | ∅",
			losses:  "fee 1,  1",
		},
		"no header": {
			text:    workbookOf(t, [][]any{{1, 2}}),
			options: options{"has_header": false, "infer_schema_length": int64(0)},
			want:    "column_0 string, column_1 string | 1, 2",
		},

		"no such sheet": {
			text:    titled,
			options: options{"sheet_name": "Data"},
			err:     `the workbook has ["data" "notes"]`,
		},
		"empty sheet": {text: titled, options: options{"sheet_id": int64(2)}, err: `"notes" is empty`},
		"keys elsewhere": {text: workbookOf(t, [][]any{{"Exported on Monday"}}, func(book *excelize.File) error {
			_, err := book.NewSheet("fees")
			return errors.Join(err, book.SetCellStr("fees", "A1", "id"))
		}), key: "id", err: `which "fees" has; set the option sheet_name`},
		"all sheets":     {text: titled, options: options{"sheet_id": int64(0)}, err: "one sheet"},
		"no such column": {text: titled, options: options{"columns": []any{"cost"}}, err: `"cost"`},
	} {
		t.Run(name, func(t *testing.T) { c.check(t, model.FormatExcel) })
	}
}

// xlwt wrote the file. Its long text spans several records.
func TestExcel97(t *testing.T) {
	const path = "testdata/orders.xls"
	readCase{want: "id int64, qty int64, fee float64, day date, ok boolean, note string" +
		" | 1, -7, 1.25, 2031-01-05, true, Tromsø € | 2, 3000000000, 0.30000000000000004, ∅, false, plain",
		losses: " 1", // the second sheet
	}.checkSource(t, sourceOf(model.FormatExcel, path, nil))
	readCase{want: "text string | end | " + strings.Repeat("€", 5000)}.checkSource(t,
		sourceOf(model.FormatExcel, path, options{"sheet_name": "long"}))
	content, err := os.ReadFile(path)
	must(t, err)
	readCase{text: string(content[:len(content)/2]), err: "damaged"}.check(t, model.FormatExcel)
}
