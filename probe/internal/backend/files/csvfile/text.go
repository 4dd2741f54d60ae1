package csvfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Encodings lists the values of the encoding option.
var Encodings = map[string]encoding.Encoding{
	"utf8": encoding.Nop, "utf-8": encoding.Nop, "utf8-lossy": encoding.Nop,
	"windows-1252": charmap.Windows1252, "cp1252": charmap.Windows1252,
	"latin-1": charmap.ISO8859_1, "latin1": charmap.ISO8859_1, "iso-8859-1": charmap.ISO8859_1,
	"utf-16le": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"utf-16be": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// Decode gives text as UTF-8 without a byte order mark, which outranks the named encoding.
// UTF-8 passes through unchecked, unless it is to be mended.
func Decode(r io.Reader, name string) *bufio.Reader {
	decoder := unicode.BOMOverride(Encodings[name].NewDecoder())
	if name == "utf8-lossy" {
		decoder = transform.Chain(decoder, unicode.UTF8.NewDecoder())
	}
	return bufio.NewReaderSize(transform.NewReader(bufio.NewReaderSize(r, headSize), decoder), headSize)
}

const (
	headSize      = 64 << 10
	maxRecordSize = 64 << 20
)

// A cutter cuts text into blocks.
type cutter struct {
	Dialect
	text   *bufio.Reader
	unread block // read from text, but in no block yet
	ended  bool
}

// cut fills buffer with the next block, which is empty at the end. It returns
// the buffer, grown if one record needed that.
func (c *cutter) cut(buffer []byte) (block, []byte, error) {
	buffer = append(buffer[:0], c.unread.text...)
	for {
		for !c.ended && len(buffer) < cap(buffer) {
			n, err := c.text.Read(buffer[len(buffer):cap(buffer)])
			buffer, c.ended = buffer[:len(buffer)+n], err == io.EOF
			if err != nil && !c.ended {
				return block{}, buffer, err
			}
		}
		size := len(buffer)
		if !c.ended {
			size = c.wholeRecords(buffer)
		}
		if size > 0 || c.ended {
			whole := block{buffer[:size], c.unread.line}
			c.unread = block{
				append(c.unread.text[:0], buffer[size:]...), whole.line + int64(bytes.Count(whole.text, []byte{c.EOL})),
			}
			return whole, buffer, nil
		}
		if len(buffer) >= maxRecordSize {
			return block{}, buffer, fmt.Errorf("line %d has a quote that is never closed, or is longer than %d MiB",
				c.unread.line, maxRecordSize>>20)
		}
		buffer = append(make([]byte, 0, min(max(2*len(buffer), headSize), maxRecordSize)), buffer...)
	}
}

// putBack returns the unused end of the latest block.
func (c *cutter) putBack(rest block) {
	c.unread = block{append(slices.Clip(rest.text), c.unread.text...), rest.line}
}

func (c *cutter) skipLines(n int64) error {
	for n > 0 {
		switch _, err := c.text.ReadSlice(c.EOL); {
		case err == nil:
			n, c.unread.line = n-1, c.unread.line+1
		case errors.Is(err, io.EOF):
			return nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
	return nil
}

// checkUTF8 names the line of a record's first byte that is not UTF-8.
func (d *Dialect) checkUTF8(record []byte, line int64) error {
	if utf8.Valid(record) {
		return nil
	}
	for len(record) > 0 {
		r, size := utf8.DecodeRune(record)
		if r == utf8.RuneError && size == 1 {
			break
		} else if r == rune(d.EOL) {
			line++
		}
		record = record[size:]
	}
	return fmt.Errorf("line %d is not UTF-8; set the option encoding, such as windows-1252 or latin-1", line)
}
