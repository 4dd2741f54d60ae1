// Package excelfile streams a sheet of an Excel workbook as rows.
//
// It is our own because excelize, when it streams, gives a cell's text and not its type, so that the number 1
// and the text "1" look alike, and ends a damaged sheet as if it were whole. It cannot read .xls at all.
package excelfile

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"driftline/model/redact"
)

// A workbook holds what the cells of any sheet refer to.
type workbook struct {
	archive *zip.Reader
	stream  []byte // in place of the archive, for .xls
	sheets  []sheetRef
	strings []string
	formats []cellKind // for each style, what its numbers stand for
	is1904  bool
}

type sheetRef struct {
	Name   string `xml:"name,attr"`
	ID     string `xml:"id,attr"`
	part   string
	offset int // in the stream
}

type relation struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

func openWorkbook(file io.ReaderAt, size int64) (*workbook, error) {
	if head, _ := io.ReadAll(io.NewSectionReader(file, 0, int64(len(biffSignature)))); string(head) == biffSignature {
		return openBIFF(file, size)
	}
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, redact.Errorf("not a whole Excel workbook: %w", err)
	}
	w := &workbook{archive: archive}
	main, err := w.related("", "officeDocument")
	if err != nil || len(main) == 0 || !strings.HasSuffix(main[0].Target, ".xml") {
		return nil, errors.Join(redact.Errorf("not an Excel workbook in the .xlsx format; save it as one"), err)
	}
	return w, errors.Join(w.readSheets(main[0].Target), w.readStrings(main[0].Target), w.readStyles(main[0].Target))
}

// open finds a part in any letter case, as Excel does.
func (w *workbook) open(part string) (io.ReadCloser, error) {
	at := slices.IndexFunc(w.archive.File, func(f *zip.File) bool {
		return strings.EqualFold(strings.ReplaceAll(f.Name, `\`, "/"), part)
	})
	if at < 0 {
		return nil, redact.Errorf("the workbook's part %s: %w", part, fs.ErrNotExist)
	}
	return w.archive.File[at].Open()
}

func (w *workbook) decode(part string, into any) error {
	file, err := w.open(part)
	if err != nil {
		return err
	}
	defer file.Close()
	if err = xml.NewDecoder(file).Decode(into); err == nil {
		_, err = io.Copy(io.Discard, file) // the checksum is at the end
	}
	return damaged(err)
}

func damaged(err error) error {
	if err == nil {
		return nil
	}
	return redact.Errorf("the workbook is damaged: %w", err)
}

// related lists the parts of one type that a part refers to.
func (w *workbook) related(part, kind string) ([]relation, error) {
	folder, name := path.Split(part)
	var list struct {
		Relations []relation `xml:"Relationship"`
	}
	if err := w.decode(folder+"_rels/"+name+".rels", &list); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	found := slices.DeleteFunc(list.Relations, func(r relation) bool { return path.Base(r.Type) != kind })
	for i, r := range found {
		var isAbsolute bool
		if found[i].Target, isAbsolute = strings.CutPrefix(r.Target, "/"); !isAbsolute {
			found[i].Target = path.Join(folder, r.Target)
		}
	}
	return found, nil
}

// decodeRelated reads the part of one type that main refers to, if it does.
func (w *workbook) decodeRelated(main, kind string, into any) error {
	parts, err := w.related(main, kind)
	if err != nil || len(parts) == 0 {
		return err
	}
	return w.decode(parts[0].Target, into)
}

func (w *workbook) readSheets(main string) error {
	var book struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []sheetRef `xml:"sheets>sheet"`
	}
	parts, err := w.related(main, "worksheet")
	if err = errors.Join(err, w.decode(main, &book)); err != nil {
		return err
	}
	for _, sheet := range book.Sheets {
		if at := slices.IndexFunc(parts, func(r relation) bool { return r.ID == sheet.ID }); at >= 0 { // not a chart
			w.sheets = append(w.sheets, sheetRef{Name: sheet.Name, part: parts[at].Target})
		}
	}
	w.is1904 = book.Properties.Date1904
	return nil
}

func (w *workbook) readStrings(main string) error {
	var table struct {
		Items []richText `xml:"si"`
	}
	err := w.decodeRelated(main, "sharedStrings", &table)
	for _, item := range table.Items {
		w.strings = append(w.strings, item.String())
	}
	return err
}

func (w *workbook) readStyles(main string) error {
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []format `xml:"numFmts>numFmt"`
		Cells  []format `xml:"cellXfs>xf"`
	}
	err := w.decodeRelated(main, "styles", &styles)
	codes := map[int]string{}
	for _, custom := range styles.Custom {
		codes[custom.ID] = custom.Code
	}
	for _, style := range styles.Cells {
		w.formats = append(w.formats, kindOfFormat(style.ID, codes[style.ID]))
	}
	return err
}

func (w *workbook) sheetNames() (names []string) {
	for _, sheet := range w.sheets {
		names = append(names, sheet.Name)
	}
	return names
}

// findTable returns the sheet and the cells of a named table, without its totals.
func (w *workbook) findTable(name string) (sheet int, cells area, hasHeader bool, _ error) {
	if w.archive == nil {
		return 0, area{}, false, redact.Errorf("an .xls file has no tables; use the option sheet_name")
	}
	var names []string
	for at, sheet := range w.sheets {
		parts, err := w.related(sheet.part, "table")
		for _, part := range parts {
			table := struct {
				Name       string `xml:"displayName,attr"`
				Ref        string `xml:"ref,attr"`
				HeaderRows int    `xml:"headerRowCount,attr"`
				TotalsRows int    `xml:"totalsRowCount,attr"`
			}{HeaderRows: 1}
			if err = errors.Join(err, w.decode(part.Target, &table)); err == nil && table.Name == name {
				first, last, _ := strings.Cut(table.Ref, ":")
				cells.left, cells.top = parseReference(first)
				cells.right, cells.bottom = parseReference(last)
				cells.bottom -= table.TotalsRows
				return at, cells, table.HeaderRows > 0, nil
			}
			names = append(names, table.Name)
		}
		if err != nil {
			return 0, area{}, false, err
		}
	}
	return 0, area{}, false, redact.Errorf("there is no table %q; the workbook has %q", name, names)
}
