package csvfile

import (
	"bytes"
	"fmt"
	"slices"
)

const (
	mostTitleLines = 30
	rowsToJudge    = 20
)

// A layout is one way to read the start of a file.
type layout struct {
	separator byte
	padded    bool
	skipped   int // lines above the header
	title     [][]string
	header    []string
	rows      [][]string
}

// guessLayout fills in what the options leave to the file, and says what it
// took. The plain reading stands whenever it has the key columns.
func (o *Options) guessLayout(head []byte, isCut bool) (notes []string) {
	if o.Guess.EOL && bytes.IndexByte(head, '\r') >= 0 && !hasLineFeed(head, o.Quote) {
		o.EOL = '\r'
	}
	lines := bytes.SplitAfterN(head, []byte{o.EOL}, mostTitleLines+rowsToJudge)
	if isCut || len(lines) == mostTitleLines+rowsToJudge {
		lines = lines[:len(lines)-1]
	}
	if o.NoHeader || o.NewColumns != nil || o.SkipLines > int64(len(lines)) {
		return nil
	}
	chosen := o.chooseLayout(lines[o.SkipLines:])
	if chosen.separator != o.Separator {
		notes = append(notes, fmt.Sprintf("took %q as the separator", string(chosen.separator)))
		o.Separator = chosen.separator
		if o.Separator == ';' && o.Guess.Point {
			o.Point = Dot | Comma
		}
	}
	if chosen.padded {
		o.Padded = true
		notes = append(notes, "took the space after each separator as part of it")
	}
	if chosen.skipped > 0 {
		o.SkipLines += int64(chosen.skipped)
		notes = append(notes, fmt.Sprintf("took line %d as the header, and what is above it as a title", o.SkipLines+1))
	}
	if o.SkipAfterHeader == 0 && ContinuesHeader(chosen.rows) {
		notes = append(notes, SecondHeaderRow)
	}
	return notes
}

// hasLineFeed reports whether text has one outside quotes.
func hasLineFeed(text []byte, quote byte) bool {
	end, _ := (&Dialect{EOL: '\n', Quote: quote}).recordEnd(text)
	return end >= 0 ||
		bytes.IndexByte(text, '\n') >= 0 && bytes.Count(text, []byte{'\r'}) <= bytes.Count(text, []byte{'\n'})
}

func (o *Options) chooseLayout(lines [][]byte) layout {
	plain := o.layoutOf(lines, o.Separator, 0)
	if o.HasKeys != nil && o.HasKeys(plain.header) || o.HasKeys == nil && plain.isTable() {
		return plain
	}
	separators, titleLines := []byte{o.Separator}, 0
	if o.Guess.Separator {
		separators = append(separators, ",;\t|"...)
	}
	if o.Guess.Title {
		titleLines = min(mostTitleLines, len(lines)-1)
	}
	var tables []layout
	for skipped := 0; skipped <= titleLines; skipped++ {
		for _, separator := range separators {
			if skipped > 0 && len(bytes.Trim(lines[skipped], string(separator)+" \r\n")) == 0 {
				continue
			}
			candidate := o.layoutOf(lines, separator, skipped)
			if o.HasKeys != nil && o.HasKeys(candidate.header) {
				return candidate
			}
			if candidate.isTable() {
				tables = append(tables, candidate)
			}
		}
	}
	return append(tables, plain)[0]
}

func (o *Options) layoutOf(lines [][]byte, separator byte, skipped int) layout {
	dialect, l := o.Dialect, layout{separator: separator, skipped: skipped}
	dialect.Separator = separator
	for _, line := range lines[:skipped] {
		l.title = append(l.title, dialect.rowsIn(line, 0)...)
	}
	text := bytes.Join(lines[skipped:], nil)
	rows := dialect.rowsIn(text, o.SkipRows)
	if o.Guess.Padding && separator != ' ' {
		dialect.Padded = true
		padded := dialect.rowsIn(text, o.SkipRows)
		isPadded := len(padded) >= max(len(rows), 1) && filled(padded[0][1:]) > 0
		if isPadded && (len(rows) == 0 || !slices.Equal(rows[0], padded[0])) { // quoted names need have no space
			rows, l.padded = padded, true
		}
	}
	if len(rows) > 0 {
		l.header, l.rows = rows[0], rows[1:]
	}
	return l
}

// rowsIn splits text as far as it is well formed, leaving out blank rows.
func (d *Dialect) rowsIn(text []byte, skip int64) (rows [][]string) {
	for rest := (block{text: slices.Clone(text)}); ; skip-- {
		record, _, ok := d.next(&rest)
		if ok && (skip > 0 || d.isBlank(record, 2)) {
			continue
		}
		fields, err := d.split(nil, record)
		if !ok || err != nil {
			return rows
		}
		row := make([]string, len(fields))
		for i, field := range fields {
			row[i] = string(field)
		}
		rows = append(rows, row)
	}
}

// isTable reports whether a layout is convincing with no key to go by.
func (l layout) isTable() bool {
	width := len(l.header)
	if filled(l.header) < 2 || slices.ContainsFunc(l.rows, func(row []string) bool { return len(row) > width }) {
		return false
	}
	if len(l.title) == 0 {
		return len(l.rows) == 0 || slices.ContainsFunc(l.rows, func(row []string) bool { return len(row) > 1 })
	}
	if slices.ContainsFunc(l.title, func(row []string) bool {
		return filled(row) > max(1, width/2)
	}) || slices.ContainsFunc(l.header, isNumeric) {
		return false
	}
	// Only these signs tell a table from one column of text that holds separators.
	isSetApart := len(l.title) < l.skipped || len(l.title[0]) == width
	return len(l.rows) > 0 && (isSetApart || slices.ContainsFunc(l.rows[0], isNumeric))
}

func filled(row []string) (n int) {
	for _, cell := range row {
		if cell != "" {
			n++
		}
	}
	return n
}

func isNumeric(cell string) bool { return parseNumber([]byte(cell), Dot|Comma).kind != text }
