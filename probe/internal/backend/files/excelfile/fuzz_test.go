package excelfile

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"testing"
)

func FuzzSheet(f *testing.F) {
	f.Add(`<row><c t="inlineStr"><is><r><t>a</t></r></is></c></row><row r="3"><c r="B3" s="1"><v>1.5</v></c><c t="d"><v>2031-01-05</v></c></row>`)
	f.Add(`<row><c r="ZZZZZ1" t="s"><v>9</v></c></row>`)
	f.Fuzz(func(t *testing.T, rows string) {
		var book bytes.Buffer
		archive := zip.NewWriter(&book)
		for name, content := range map[string]string{
			"_rels/.rels":         `<x><Relationship Type="officeDocument" Target="book.xml"/></x>`,
			"_rels/book.xml.rels": `<x><Relationship Id="1" Type="worksheet" Target="/sheet.xml"/></x>`,
			"book.xml":            `<x><sheets><sheet name="a" id="1"/></sheets></x>`,
			"sheet.xml":           "<x>" + rows + "</x>",
		} {
			part, _ := archive.CreateHeader(&zip.FileHeader{Name: name})
			_, _ = io.WriteString(part, content)
		}
		archive.Close()
		sheet, err := Open(bytes.NewReader(book.Bytes()), int64(book.Len()), Options{SheetNumber: 1})
		if err != nil {
			return
		}
		schema := Unite([]*Sheet{sheet})
		left := sheet.Count
		for _, err := range sheet.Rows(schema) {
			left--
			if err != nil {
				t.Fatal(err)
			}
		}
		if left != 0 {
			t.Errorf("%d rows were lost", left)
		}
	})
}

func FuzzBIFF(f *testing.F) {
	content, err := os.ReadFile("../testdata/orders.xls")
	if err != nil {
		f.Fatal(err)
	}
	book, err := openWorkbook(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(book.stream[book.sheets[0].offset:])
	f.Fuzz(func(t *testing.T, sheet []byte) {
		w := workbook{stream: append(sheet, 0), sheets: []sheetRef{{}}, strings: book.strings, formats: book.formats}
		last := 0
		for r, err := range w.rows(0) {
			if err == nil && (r.number <= last || r.filled() == 0) {
				t.Fatalf("row %d, with %d cells, follows row %d", r.number, r.filled(), last)
			}
			last = r.number
		}
	})
}
