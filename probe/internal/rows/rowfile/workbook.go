package rowfile

import (
	"archive/zip"
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"driftline/model"
	"driftline/model/redact"
	"driftline/probe/internal/rows/rowsql"
	"driftline/probe/internal/rows/textual"
)

// What a sheet holds at most. A header takes one more row, and a character is a unit of UTF-16.
const (
	sheetRows      = 1<<20 - 1
	sheetColumns   = 1 << 14
	cellCharacters = 1<<15 - 1
	cellDigits     = 15
)

// workbook writes one sheet of an xlsx file. It does so itself because excelize silently cuts a long
// text and replaces control characters.
type workbook struct {
	archive *zip.Writer
	sheet   *bufio.Writer // keeps the first error for Flush
	columns []Column
	values  []string
	letters []string
	row     int
}

const (
	xmlHeader     = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	schemas       = "http://schemas.openxmlformats.org/"
	spreadsheetML = schemas + "spreadsheetml/2006/main"
	relationTypes = schemas + "officeDocument/2006/relationships"
	contentTypes  = "application/vnd.openxmlformats-officedocument.spreadsheetml."
)

func relationship(kind, target string) string {
	return `<Relationships xmlns="` + schemas + `package/2006/relationships">` +
		`<Relationship Id="rId1" Type="` + relationTypes + "/" + kind + `" Target="` + target + `"/></Relationships>`
}

// workbookParts end with the start of the sheet, whose header stays in view.
var workbookParts = [][2]string{
	{"[Content_Types].xml", `<Types xmlns="` + schemas + `package/2006/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
		`<Override PartName="/xl/workbook.xml" ContentType="` + contentTypes + `sheet.main+xml"/>` +
		`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + contentTypes + `worksheet+xml"/></Types>`},
	{"_rels/.rels", relationship("officeDocument", "xl/workbook.xml")},
	{"xl/workbook.xml", `<workbook xmlns="` + spreadsheetML + `" xmlns:r="` + relationTypes + `">` +
		`<bookViews><workbookView/></bookViews><sheets><sheet name="Rows" sheetId="1" r:id="rId1"/></sheets></workbook>`},
	{"xl/_rels/workbook.xml.rels", relationship("worksheet", "worksheets/sheet1.xml")},
	{"xl/worksheets/sheet1.xml", `<worksheet xmlns="` + spreadsheetML + `"><sheetViews><sheetView workbookViewId="0">` +
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>` +
		`<sheetFormatPr defaultColWidth="20" defaultRowHeight="15"/><sheetData>`},
}

func newWorkbook(out io.Writer, dialect *rowsql.Embedded, columns []Column, rows int64) (*workbook, error) {
	if rows > sheetRows || len(columns) > sheetColumns {
		return nil, redact.Errorf("a sheet holds %d rows of %d columns, and there are %d of %d; choose another format",
			sheetRows, sheetColumns, rows, len(columns))
	}
	w := &workbook{archive: zip.NewWriter(out), columns: columns}
	var part io.Writer
	for _, content := range workbookParts {
		var err error
		if part, err = w.archive.Create(content[0]); err != nil {
			return nil, err
		}
		if _, err := io.WriteString(part, xmlHeader+content[1]); err != nil {
			return nil, err
		}
	}
	w.sheet = bufio.NewWriter(part)
	for i, column := range columns {
		w.values = append(w.values, dialect.Text(column.Value))
		w.letters = append(w.letters, columnLetters(i))
	}
	return w, w.writeRow(func(i int) (string, model.Kind) { return columns[i].Name, model.String })
}

// columnLetters counts from A to Z, and then from AA.
func columnLetters(i int) string {
	last := string(rune('A' + i%26))
	if i < 26 {
		return last
	}
	return columnLetters(i/26-1) + last
}

func (w *workbook) selected() []string { return w.values }

func (w *workbook) write(batch arrow.RecordBatch) error {
	for row := range int(batch.NumRows()) {
		err := w.writeRow(func(i int) (string, model.Kind) {
			if batch.Column(i).IsNull(row) {
				return "", model.Null
			}
			return batch.Column(i).(*array.String).Value(row), w.columns[i].Value.Type.Kind
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// writeRow makes text of every value that a sheet's own types would change.
func (w *workbook) writeRow(cell func(i int) (text string, kind model.Kind)) error {
	w.row++
	fmt.Fprintf(w.sheet, `<row r="%d">`, w.row)
	for i, letters := range w.letters {
		switch text, kind := cell(i); {
		case kind == model.Null:
		case kind == model.Boolean:
			fmt.Fprintf(w.sheet, `<c r="%s%d" t="b"><v>%s</v></c>`, letters, w.row, truthDigits[text])
		case kind.IsNumeric() && fitsCell(text):
			fmt.Fprintf(w.sheet, `<c r="%s%d"><v>%s</v></c>`, letters, w.row, text)
		case len(text) > cellCharacters && len(utf16.Encode([]rune(text))) > cellCharacters:
			return redact.Errorf("a cell holds %d characters, and the column %q has a longer value; choose another format",
				cellCharacters, w.columns[i].Name)
		default:
			fmt.Fprintf(w.sheet, `<c r="%s%d" t="inlineStr"><is><t xml:space="preserve">%s</t></is></c>`,
				letters, w.row, escapeCell(text))
		}
	}
	_, err := w.sheet.WriteString("</row>")
	return err
}

var truthDigits = map[string]string{"false": "0", "true": "1"}

// fitsCell reports whether a spreadsheet would keep every digit of a number.
func fitsCell(number string) bool {
	const longest = 300 // beyond which its exponent runs out
	canonical, _ := textual.CanonicalNumber(number)
	digits := strings.Trim(strings.Replace(canonical, ".", "", 1), "-0")
	return len(digits) <= cellDigits && len(canonical) < longest && strings.Trim(digits, "0123456789") == ""
}

// escapeCell spells what XML cannot hold as _x001B_, and so must escape the start of any text that looks like that.
func escapeCell(text string) string {
	var escaped strings.Builder
	for i, r := range text {
		switch rest := text[i:]; {
		case r == '&' || r == '<' || r == '>' || r == '\r':
			fmt.Fprintf(&escaped, "&#%d;", r)
		case r < ' ' && r != '\t' && r != '\n', r == 0xfffe, r == 0xffff, looksEscaped(rest):
			fmt.Fprintf(&escaped, "_x%04X_", r)
		default:
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

func looksEscaped(text string) bool {
	return strings.HasPrefix(text, "_x") && len(text) > 6 && strings.Trim(text[2:6], "0123456789abcdefABCDEF") == ""
}

func (w *workbook) finish() error {
	_, _ = w.sheet.WriteString("</sheetData></worksheet>") // Flush repeats an error
	if err := w.sheet.Flush(); err != nil {
		return err
	}
	return w.archive.Close()
}
