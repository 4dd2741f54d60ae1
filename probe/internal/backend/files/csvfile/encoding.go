package csvfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"driftline/model/redact"
)

// An Encoding says how bytes stand for text. The zero value is UTF-8.
type Encoding struct{ from encoding.Encoding }

// polarsEncodings has the names that Polars and Python take, and that no index has with the same meaning.
var polarsEncodings = map[string]Encoding{
	"utf8": {}, "utf-8": {}, "utf-8-sig": {}, "utf8-lossy": {unicode.UTF8},
	"latin-1": {charmap.ISO8859_1},
}

// EncodingNamed finds an encoding by the name that IANA or a web browser has for it.
func EncodingNamed(name string) (Encoding, bool) {
	name = strings.ToLower(name)
	if known, ok := polarsEncodings[name]; ok {
		return known, true
	}
	// IANA comes first, since a browser takes latin1 and ascii for windows-1252.
	for _, find := range []func(string) (encoding.Encoding, error){ianaindex.IANA.Encoding, htmlindex.Get} {
		if found, _ := find(name); found != nil && found != encoding.Replacement {
			return Encoding{found}, true
		}
	}
	return Encoding{}, false
}

// Text is a file's text as UTF-8, without its byte order mark.
type Text struct {
	*bufio.Reader
	// Converted is set if U+FFFD stands in for any bytes that could not be decoded.
	// Otherwise the bytes are the file's own, and are not checked.
	Converted bool
}

// Decode reads text in this encoding, unless a byte order mark names another.
func (e Encoding) Decode(r io.Reader) (Text, error) {
	source := bufio.NewReaderSize(r, headSize)
	mark, err := source.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return Text{}, err
	}
	isUTF16 := string(mark) == "\xff\xfe" || string(mark) == "\xfe\xff"

	decoder := unicode.BOMOverride(transform.Nop)
	if e.from != nil {
		// The second step mends a file that has UTF-8's mark, which the first passes through.
		decoder = transform.Chain(unicode.BOMOverride(e.from.NewDecoder()), unicode.UTF8.NewDecoder())
	}
	decoded := bufio.NewReaderSize(transform.NewReader(source, decoder), headSize)
	return Text{decoded, isUTF16 || e.from != nil}, nil
}

// Undecodable words the loss of the values for which [Text.Lost] holds.
const Undecodable = "bytes that the encoding does not define were read as U+FFFD, in %s"

// Lost reports whether a part of the text may stand for bytes that could not be decoded.
func (t Text) Lost(part []byte) bool { return t.Converted && bytes.Contains(part, []byte("\uFFFD")) }

// checkUTF8 names the line of a record's first byte that is not UTF-8.
func (d *Dialect) checkUTF8(record []byte, line int64) error {
	if utf8.Valid(record) {
		return nil
	}
	for len(record) > 0 {
		r, size := utf8.DecodeRune(record)
		if r == utf8.RuneError && size == 1 {
			break
		}
		if r == rune(d.EOL) {
			line++
		}
		record = record[size:]
	}
	return redact.Errorf("line %d is not UTF-8; set the option encoding, such as windows-1252 or latin-1, "+
		"or list columns of raw bytes in the option binary_columns", line)
}
