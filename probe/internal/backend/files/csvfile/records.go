package csvfile

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"driftline/model/redact"
)

// A block is text that starts and ends between records.
type block struct {
	text []byte
	line int64 // the number of its first line
}

// recordEnd returns the length of the first record of text, its line end
// included, or -1 if text stops before that end.
func (d *Dialect) recordEnd(text []byte) (end int, lines int64) {
	if d.Escape != 0 && !d.isComment(text) {
		return d.escapedRecordEnd(text)
	}
	counts := d.Quote != 0 && !d.isComment(text)
	for quotes := 0; ; {
		n := bytes.IndexByte(text[end:], d.EOL)
		if n < 0 {
			return -1, lines
		}
		if counts {
			quotes += bytes.Count(text[end:end+n], []byte{d.Quote})
		}
		end, lines = end+n+1, lines+1
		if quotes%2 == 0 {
			return end, lines
		}
	}
}

func (d *Dialect) isComment(record []byte) bool {
	return d.Comment != "" && bytes.HasPrefix(record, []byte(d.Comment))
}

func (d *Dialect) hasQuote(text []byte) bool {
	return d.Quote != 0 && bytes.IndexByte(text, d.Quote) >= 0
}

// wholeRecords returns how much of text is whole records.
func (d *Dialect) wholeRecords(text []byte) (size int) {
	if d.Escape == 0 && !d.hasQuote(text) {
		return bytes.LastIndexByte(text, d.EOL) + 1
	}
	for {
		end, _ := d.recordEnd(text[size:])
		if end < 0 {
			return size
		}
		size += end
	}
}

// next takes a record that is no comment from b, without its line end.
func (d *Dialect) next(b *block) (record []byte, line int64, ok bool) {
	for len(b.text) > 0 {
		end, lines := d.recordEnd(b.text)
		record, line = b.text, b.line
		if end < 0 {
			b.text = nil
		} else {
			record, b.text, b.line = record[:end-1], record[end:], line+lines
		}
		if n := len(record); n > 0 && record[n-1] == '\r' {
			record = record[:n-1]
		}
		if !d.isComment(record) {
			return record, line, true
		}
	}
	return nil, 0, false
}

// isBlank reports whether a record holds nothing but separators. Beside other
// columns, a line of spaces holds nothing either.
func (d *Dialect) isBlank(record []byte, columns int) bool {
	for _, c := range record {
		if c != d.Separator && (c != ' ' || !d.Padded) {
			return columns > 1 && (c == ' ' || c == '\t') && len(bytes.Trim(record, " \t")) == 0
		}
	}
	return true
}

// split appends a record's fields to fields. An empty field is nil unless it
// was quoted. Doubled quotes and escapes are undone in place.
func (d *Dialect) split(fields [][]byte, record []byte) ([][]byte, error) {
	if d.Escape == 0 && !d.Padded && !d.hasQuote(record) {
		if len(record) >= mostFields && bytes.Count(record, []byte{d.Separator}) >= mostFields {
			return nil, errTooWide
		}
		return splitUnquoted(fields, record, d.Separator), nil
	}
	for len(fields) < mostFields {
		field, size, err := d.firstField(record)
		if err != nil {
			return nil, redact.Errorf("field %d %w", len(fields)+1, err)
		}
		fields = append(fields, field)
		if size == len(record) {
			return fields, nil
		}
		if record, err = d.skipPadding(record[size+1:]); err != nil {
			return nil, err
		}
	}
	return nil, errTooWide
}

// ErrUnpadded reports a row that lacks the space which the header has after each separator.
// Then the spaces are data, and the file must be read again without that guess.
var ErrUnpadded = redact.Errorf("no space follows a separator")

// skipPadding takes what follows a separator. An empty field may have lost its space, and
// so may a quoted one, whose quote most readers would not see after it.
func (d *Dialect) skipPadding(rest []byte) ([]byte, error) {
	switch {
	case !d.Padded || len(rest) == 0 || rest[0] == d.Separator || rest[0] == d.Quote:
		return rest, nil
	case rest[0] == ' ':
		return rest[1:], nil
	}
	return nil, ErrUnpadded
}

const mostFields = 100_000

var errTooWide = redact.Errorf("it has more than 100,000 fields; " +
	"set format if this is not CSV, or the option eol_char if its lines end otherwise")

// splitUnquoted looks for separators eight bytes at a time.
func splitUnquoted(fields [][]byte, record []byte, separator byte) [][]byte {
	const low7 = 0x7f7f7f7f7f7f7f7f
	pattern, start, at := uint64(separator)*0x0101010101010101, 0, 0
	for ; at+8 <= len(record); at += 8 {
		word := binary.LittleEndian.Uint64(record[at:]) ^ pattern
		for found := ^(word&low7 + low7 | word | low7); found != 0; found &= found - 1 {
			end := at + bits.TrailingZeros64(found)/8
			fields = append(fields, nilIfEmpty(record[start:end]))
			start = end + 1
		}
	}
	for ; at < len(record); at++ {
		if record[at] == separator {
			fields = append(fields, nilIfEmpty(record[start:at]))
			start = at + 1
		}
	}
	return append(fields, nilIfEmpty(record[start:]))
}

func nilIfEmpty(field []byte) []byte {
	if len(field) == 0 {
		return nil
	}
	return field
}

var (
	errStrayQuote = redact.Errorf("has a stray quote; quote the field and double its quotes, " +
		"or set the option quote_char to null if no field is quoted")
	errEscapedQuote = redact.Errorf("has a quote after a backslash; if that escapes it, as Spark and MySQL write, " +
		`set the option escape_char to \`)
	errOpenQuote  = redact.Errorf("opens a quote that is never closed")
	errAfterQuote = redact.Errorf("has text after its closing quote; close the quote at the field's end, " +
		"and double any quote inside it")
)

// firstField returns the first field's value, and its size in the record.
func (d *Dialect) firstField(record []byte) (field []byte, size int, _ error) {
	isQuoted := d.Quote != 0 && len(record) > 0 && record[0] == d.Quote
	switch {
	case isQuoted && d.Escape != 0:
		return d.quotedEscapedField(record)
	case isQuoted:
		return d.quotedField(record)
	case d.Escape != 0 && !d.EscapesOnlyInQuotes:
		return d.escapedField(record)
	}
	if size = bytes.IndexByte(record, d.Separator); size < 0 {
		size = len(record)
	}
	field = record[:size]
	if d.Quote != 0 && bytes.Count(field, []byte{d.Quote})%2 == 1 || bytes.IndexByte(field, d.EOL) >= 0 {
		return nil, 0, errStrayQuote
	}
	return nilIfEmpty(field), size, nil
}

func (d *Dialect) quotedField(record []byte) (field []byte, size int, _ error) {
	field, size = record[1:1], 1
	for {
		n := bytes.IndexByte(record[size:], d.Quote)
		if n < 0 && bytes.Contains(field, []byte{'\\', d.Quote}) {
			return nil, 0, errEscapedQuote
		}
		if n < 0 {
			return nil, 0, errOpenQuote
		}
		followsBackslash := record[size+n-1] == '\\'
		field = append(field, record[size:size+n]...)
		size += n + 1
		switch {
		case size == len(record) || record[size] == d.Separator:
			return field, size, nil
		case record[size] != d.Quote && followsBackslash:
			return nil, 0, errEscapedQuote
		case record[size] != d.Quote:
			return nil, 0, errAfterQuote
		}
		field = append(field, d.Quote)
		size++
	}
}
