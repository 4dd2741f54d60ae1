package xorqread

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// maxRecordBytes stops an open quote, or a file that is not text, from filling memory.
const maxRecordBytes = 64 << 20

// A tokenizer splits records as pandas does. encoding/csv cannot stand in: it
// either refuses a stray quote, which pandas keeps, or accepts an open one,
// which pandas refuses, and it knows no other quote and no lone CR.
type tokenizer struct {
	in               *bufio.Reader
	separator, quote rune
	line             int // where the last record began
	linesRead        int
}

func newTokenizer(r io.Reader, separator, quote rune) *tokenizer {
	t := &tokenizer{in: bufio.NewReader(r), separator: separator, quote: quote}
	t.take('\ufeff')
	return t
}

// take consumes the next character if it is want.
func (t *tokenizer) take(want rune) bool {
	r, _, err := t.in.ReadRune()
	if err == nil && r != want {
		_ = t.in.UnreadRune() // cannot fail after a read
	}
	return err == nil && r == want
}

// skip drops records, blank ones included.
func (t *tokenizer) skip(records int64) error {
	for range records {
		if fields, _, err := t.record(); fields == nil {
			return err
		}
	}
	return nil
}

// next returns the next record that is not blank, or nil after the last.
func (t *tokenizer) next() ([]string, error) {
	for {
		if fields, blank, err := t.record(); !blank {
			return fields, err
		}
	}
}

func (t *tokenizer) record() (fields []string, blank bool, err error) {
	t.linesRead++
	t.line = t.linesRead
	var field strings.Builder
	quoted, fieldStart, blank := false, true, true
	for size := 0; size <= maxRecordBytes; {
		r, width, err := t.in.ReadRune()
		size += width
		atEnd := errors.Is(err, io.EOF)
		switch {
		case err != nil && !atEnd:
			return nil, false, err
		case atEnd && quoted:
			return nil, false, fmt.Errorf("the quote that opens on line %d is never closed", t.line)
		case atEnd && blank:
			return nil, false, nil
		case r == utf8.RuneError && width == 1:
			return nil, false, fmt.Errorf("line %d is not UTF-8, the only encoding that xorq infers from", t.linesRead)
		case quoted && r == t.quote && !t.take(t.quote):
			quoted = false
		case quoted:
			field.WriteRune(r)
			if r == '\n' {
				t.linesRead++
			}
		case atEnd || r == '\n' || r == '\r':
			if r == '\r' {
				t.take('\n')
			}
			return append(fields, field.String()), blank, nil
		case r == t.separator:
			fields = append(fields, field.String())
			field.Reset()
		case r == t.quote && fieldStart:
			quoted = true
		default:
			field.WriteRune(r)
		}
		fieldStart = r == t.separator && !quoted
		blank = blank && !fieldStart && (r == ' ' || r == '\t')
	}
	return nil, false, fmt.Errorf("the record on line %d is longer than %d MiB", t.line, maxRecordBytes>>20)
}
