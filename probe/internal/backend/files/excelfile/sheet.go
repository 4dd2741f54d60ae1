package excelfile

import (
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"

	"driftline/model"
	"driftline/probe/internal/backend/files/csvfile"

	"driftline/model/redact"
)

// Options choose the cells to read.
type Options struct {
	SheetName, TableName            string
	SheetNumber                     int64 // from 1; 0 if none was chosen
	SkipRows, SkipAfterHeader       int64 // that hold something
	NoHeader, AllText               bool
	KeepEmptyRows, KeepEmptyColumns bool
	// HasKeys reports whether a header holds the key columns. It may be nil.
	HasKeys func(header []string) bool
}

// A Sheet is a block of cells whose every row has been looked at.
type Sheet struct {
	Names []string
	Count int64
	Notes []string

	book    *workbook
	opts    Options
	sheet   int
	data    area // below the header
	columns []column
	// unread counts the other sheets, if this one was taken only because it is the first.
	unread int64
}

type column struct {
	place int
	kinds cellKind
	tally tally
}

// Open finds the header and what each column holds. The file must stay open while rows are read.
func Open(file io.ReaderAt, size int64, opts Options) (*Sheet, error) {
	book, err := openWorkbook(file, size)
	if err != nil {
		return nil, err
	}
	s := &Sheet{book: book, opts: opts, data: wholeSheet}
	if err := s.choose(); err != nil {
		return nil, err
	}
	header, err := s.findHeader()
	if err == nil && opts.HasKeys != nil && !s.opts.NoHeader && !s.opts.HasKeys(header.texts()) {
		err = s.pointToKeys()
	}
	if err != nil {
		return nil, err
	}
	kinds := make([]cellKind, len(header.cells))
	var first []row
	var last row
	for r, err := range s.rows() {
		if err != nil {
			return nil, err
		}
		kinds = append(kinds, make([]cellKind, max(0, len(r.cells)-len(kinds)))...)
		for i, c := range r.cells {
			kinds[i] |= c.kind
		}
		s.Count++
		if len(first) < rowsToJudge {
			first = append(first, r)
		}
		last = r
	}
	s.noteStrays(first, last)
	s.nameColumns(header, kinds)
	return s, nil
}

const rowsToJudge = 20

// noteStrays names a first or last row that looks like no row of data.
func (s *Sheet) noteStrays(first []row, last row) {
	var texts [][]string
	for _, r := range first {
		texts = append(texts, r.texts())
	}
	if !s.opts.NoHeader && csvfile.ContinuesHeader(texts) {
		s.Notes = append(s.Notes, csvfile.SecondHeaderRow)
	}
	if label := csvfile.StrayLabel(last.texts()); label != "" {
		s.Notes = append(s.Notes, fmt.Sprintf("row %d, %.40q, is read as data", last.number, label))
	}
}

func (s *Sheet) choose() (err error) {
	names := s.book.sheetNames()
	switch {
	case s.opts.TableName != "":
		var hasHeader bool
		s.sheet, s.data, hasHeader, err = s.book.findTable(s.opts.TableName)
		s.opts.NoHeader, s.opts.HasKeys = !hasHeader, func([]string) bool { return true }
		return err
	case s.opts.SheetName != "":
		if s.sheet = slices.Index(names, s.opts.SheetName); s.sheet < 0 {
			return redact.Errorf("there is no sheet %q; the workbook has %q", s.opts.SheetName, names)
		}
	case max(s.opts.SheetNumber, 1) > int64(len(names)):
		return redact.Errorf("there is no sheet %d; the workbook has %q", max(s.opts.SheetNumber, 1), names)
	case s.opts.SheetNumber > 0:
		s.sheet = int(s.opts.SheetNumber) - 1
	case len(names) > 1:
		s.unread = int64(len(names) - 1)
	}
	return nil
}

// pointToKeys names another sheet that has the key columns, if there is one.
func (s *Sheet) pointToKeys() error {
	names := s.book.sheetNames()
	for i, name := range names {
		other := Sheet{book: s.book, opts: s.opts, sheet: i, data: wholeSheet}
		if header, err := other.findHeader(); err == nil && s.opts.HasKeys(header.texts()) {
			return redact.Errorf("the sheet %q lacks the key columns, which %q has; "+
				"set the option sheet_name to read that", names[s.sheet], name)
		}
	}
	return nil
}

// rows streams the rows in the data's area that hold something.
func (s *Sheet) rows() iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		for r, err := range s.book.rows(s.sheet) {
			r.cells = r.cells[:min(len(r.cells), s.data.right+1)]
			clear(r.cells[:min(len(r.cells), max(s.data.left, 0))])
			if (err != nil || r.number >= s.data.top && r.number <= s.data.bottom && r.filled() > 0) && !yield(r, err) {
				return
			}
		}
	}
}

func (r row) filled() (n int) {
	for _, c := range r.cells {
		if c.kind != 0 {
			n++
		}
	}
	return n
}

func (r row) texts() []string {
	texts := make([]string, len(r.cells))
	for i, c := range r.cells {
		texts[i] = c.String()
	}
	return texts
}

// findHeader takes the first row, unless that lacks the keys or is plainly a title.
func (s *Sheet) findHeader() (row, error) {
	const mostTitleRows = 30
	var first []row
	for r, err := range s.rows() {
		if err != nil {
			return row{}, err
		}
		first = append(first, r)
		if int64(len(first))-s.opts.SkipRows-s.opts.SkipAfterHeader > mostTitleRows {
			break
		}
	}
	first = first[min(s.opts.SkipRows, int64(len(first))):]
	if len(first) == 0 {
		return row{}, redact.Errorf("the sheet %q is empty; set the option sheet_name to read another",
			s.book.sheets[s.sheet].Name)
	}
	s.data.top = first[0].number
	if s.opts.NoHeader {
		return row{}, nil
	}
	at := slices.IndexFunc(first, func(r row) bool { return s.opts.HasKeys != nil && s.opts.HasKeys(r.texts()) })
	if at < 0 {
		at = slices.IndexFunc(first, func(r row) bool { return r.filled() > 1 })
		if at < 0 || at == len(first)-1 ||
			slices.ContainsFunc(first[at].cells, func(c cell) bool { return c.kind&^text != 0 }) {
			at = 0
		}
	}
	if at > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("took row %d as the header, and what is above it as a title",
			first[at].number))
	}
	below := first[at:]
	s.data.top = below[min(s.opts.SkipAfterHeader, int64(len(below)-1))].number + 1
	return first[at], nil
}

func (s *Sheet) nameColumns(header row, kinds []cellKind) {
	var schema model.Schema
	left := -1
	for place, held := range kinds {
		name := header.at(place).String()
		isEmpty := name == "" && held == 0
		if left < 0 && !isEmpty {
			left = place
		}
		switch {
		case left < 0 || isEmpty && !s.opts.KeepEmptyColumns:
			continue
		case s.opts.NoHeader:
			name = "column_" + strconv.Itoa(len(schema))
		case name == "":
			name = "__UNNAMED__" + strconv.Itoa(place-left)
		}
		schema = append(schema, model.Column{Name: name})
		s.columns = append(s.columns, column{place: place, kinds: held})
	}
	s.Names = schema.WithDistinctNames().Names()
}
