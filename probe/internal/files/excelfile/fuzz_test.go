package excelfile

import (
	"archive/zip"
	"bytes"
	"io"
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
		schema, _ := Unite([]*Sheet{sheet})
		left := sheet.Count
		for _, err := range sheet.Rows(schema) {
			if left--; err != nil {
				t.Fatal(err)
			}
		}
		if left != 0 {
			t.Errorf("%d rows were lost", left)
		}
	})
}
