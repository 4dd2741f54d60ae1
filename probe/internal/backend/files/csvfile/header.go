package csvfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"driftline/model"

	"driftline/model/redact"
)

// A body is an open file, positioned at its first row.
type body struct {
	cutter
	io.Closer
	header []string // nil if the file is empty
	point  Point
	notes  []string
	begun  bool  // a block of rows has been cut
	at     int   // which file it is
	places []int // for each column of the table, its field in this file, or -1
}

func openBody(file File, opts Options) (*body, error) {
	opened, err := file.Open()
	if err != nil {
		return nil, err
	}
	b := &body{Closer: opened}
	if like := file.like; like != nil {
		b.Dialect, b.header, b.point = like.Dialect, like.header, like.point
		b.text = Text{bufio.NewReader(opened), like.text.Converted}
		return b, nil
	}
	if err := b.start(opened, opts); err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return b, nil
}

// start works out the file's layout, and reads up to its first row.
func (b *body) start(file io.Reader, opts Options) (err error) {
	if b.text, err = opts.Encoding.Decode(file); err != nil {
		return err
	}
	head, err := b.text.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	b.notes = opts.guessLayout(head, err == nil)
	b.Dialect, b.point = opts.Dialect, opts.Point
	b.unread.line = 1
	return b.readHeader(opts)
}

func (b *body) readHeader(opts Options) error {
	if err := b.skipLines(opts.SkipLines); err != nil {
		return err
	}
	before, after := opts.SkipRows, opts.SkipAfterHeader
	for b.header == nil || after > 0 {
		rest, _, err := b.cut(nil)
		if err != nil || len(rest.text) == 0 {
			return err
		}
		for b.header == nil || after > 0 {
			unread := rest
			record, line, ok := b.next(&rest)
			switch {
			case !ok:
			case b.header != nil:
				after--
			case before > 0:
				before--
			case !b.isBlank(record, 2):
				if b.header, err = b.namesIn(record, line, opts); err != nil {
					return err
				}
				if opts.NoHeader {
					rest = unread
				}
			}
			if !ok {
				break
			}
		}
		b.putBack(rest)
	}
	return nil
}

func (b *body) namesIn(record []byte, line int64, opts Options) ([]string, error) {
	if bytes.IndexByte(record, 0) >= 0 && !opts.NoHeader {
		return nil, redact.Errorf("this is not CSV text; " +
			"set format if it has another, or the option encoding if it is utf-16le or utf-16be")
	}
	if err := b.checkUTF8(record, line); err != nil && !opts.NoHeader { // a row is checked when it is read
		return nil, err
	}
	fields, err := b.split(nil, slices.Clone(record))
	if err != nil {
		return nil, redact.Errorf("line %d: %w", line, err)
	}
	if len(opts.NewColumns) > len(fields) {
		return nil, redact.Errorf("the option new_columns has %d names, but line %d has %d fields",
			len(opts.NewColumns), line, len(fields))
	}
	columns := make(model.Schema, len(fields))
	for i, field := range fields {
		switch {
		case i < len(opts.NewColumns):
			columns[i].Name = opts.NewColumns[i]
		case opts.NoHeader:
			columns[i].Name = "column_" + strconv.Itoa(i)
		default:
			columns[i].Name = strings.ReplaceAll(string(field), escapedNull, "")
		}
	}
	return columns.WithDistinctNames().Names(), nil
}
