package excelfile

import (
	"bufio"
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"math"
	"strconv"
	"strings"
	"time"

	"driftline/model/redact"
)

const mostColumns, mostRows = 16_384, 1_048_576

// An area is a block of cells. Columns count from 0 and rows from 1.
type area struct{ left, top, right, bottom int }

var wholeSheet = area{0, 1, mostColumns - 1, mostRows}

// A row holds its cells from column A to the last that is not empty.
type row struct {
	number int
	cells  []cell
}

func (r row) at(column int) cell {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return cell{}
}

func (r *row) set(column int, c cell) {
	if c.kind == 0 || c.kind == gapWord && c.text == "" {
		return
	}
	for len(r.cells) <= column {
		r.cells = append(r.cells, cell{})
	}
	r.cells[column] = c
}

func parseReference(reference string) (column, row int) {
	digits := strings.TrimLeft(reference, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	for _, letter := range reference[:min(len(reference)-len(digits), 4)] {
		column = column*26 + int(letter-'A') + 1
	}
	row, _ = strconv.Atoi(digits)
	return column - 1, row
}

// rows streams the rows of a sheet that hold something.
func (w *workbook) rows(sheet int) iter.Seq2[row, error] {
	if w.archive == nil {
		return func(yield func(row, error) bool) {
			rows, err := w.biffRows(sheet)
			if err != nil {
				yield(row{}, damaged(err))
				return
			}
			for _, r := range rows {
				if len(r.cells) > 0 && !yield(r, nil) {
					return
				}
			}
		}
	}
	return func(yield func(row, error) bool) {
		part, err := w.open(w.sheets[sheet].part)
		if err != nil {
			yield(row{}, err)
			return
		}
		defer part.Close()
		reader := sheetReader{workbook: w, decoder: xml.NewDecoder(bufio.NewReader(part))}
		for {
			r, err := reader.next()
			if errors.Is(err, io.EOF) || !yield(r, damaged(err)) || err != nil {
				return
			}
		}
	}
}

type sheetReader struct {
	*workbook
	decoder        *xml.Decoder
	number, column int
}

func (s *sheetReader) next() (r row, _ error) {
	for {
		token, err := s.decoder.Token()
		if err != nil {
			return row{}, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			switch token.Name.Local {
			case "row":
				given, _ := strconv.Atoi(attribute(token, "r"))
				s.number, s.column = max(given, s.number+1), -1
			case "c":
				c, err := s.cell(token)
				if err != nil {
					return row{}, redact.Errorf("row %d: %w", s.number, err)
				}
				r.set(s.column, c)
			}
		case xml.EndElement:
			if token.Name.Local == "row" && len(r.cells) > 0 {
				r.number = s.number
				return r, nil
			}
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, attribute := range element.Attr {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}

func (s *sheetReader) cell(start xml.StartElement) (cell, error) {
	var content struct {
		Value   []string  `xml:"v"`
		Formula *struct{} `xml:"f"`
		Inline  richText  `xml:"is"`
	}
	if err := s.decoder.DecodeElement(&content, &start); err != nil {
		return cell{}, err
	}
	s.column++
	if attribute(start, "r") != "" {
		s.column, _ = parseReference(attribute(start, "r"))
	}
	if s.column < 0 || s.column >= mostColumns || s.number > mostRows {
		return cell{}, redact.Errorf("a cell is outside the sheet")
	}
	written := strings.Join(content.Value, "")
	switch value, kind := strings.TrimSpace(written), attribute(start, "t"); {
	case kind == "inlineStr":
		return textCell(content.Inline.String()), nil
	case kind == "str" && content.Value != nil:
		return textCell(unescape(written)), nil
	case kind == "e" || value == "" && content.Formula != nil:
		return cell{kind: failure}, nil
	case value == "":
		return cell{}, nil
	default:
		style, _ := strconv.Atoi(attribute(start, "s"))
		return s.valueCell(value, kind, style)
	}
}

func (w *workbook) valueCell(value, kind string, style int) (cell, error) {
	switch kind {
	case "s":
		at, err := strconv.Atoi(value)
		if err != nil || at < 0 || at >= len(w.strings) {
			return cell{}, redact.Errorf("a cell refers to text that is not there")
		}
		return textCell(w.strings[at]), nil
	case "b":
		return booleanCell(value == "1" || value == "true"), nil
	case "d":
		for _, layout := range []string{time.DateOnly, "2006-01-02T15:04:05", time.RFC3339} {
			if t, err := time.Parse(layout, value); err == nil && t.Nanosecond()%1e6 == 0 {
				return momentCell(float64(t.UnixMilli())), nil
			}
		}
		return textCell(value), nil
	}
	number, err := strconv.ParseFloat(value, 64)
	if err != nil {
		return cell{}, err
	}
	c := numberCell(number, w.formatOf(style), w.is1904)
	if math.Abs(number) >= 1<<53 && c.kind&(whole|fraction) != 0 && !strings.ContainsAny(value, ".eE") {
		c.text = value
	}
	return c, nil
}

func (w *workbook) formatOf(style int) cellKind {
	if style < 0 || style >= len(w.formats) {
		return 0
	}
	return w.formats[style]
}

func booleanCell(isTrue bool) cell {
	if isTrue {
		return cell{kind: boolean, number: 1}
	}
	return cell{kind: boolean}
}
