// Package jsonfile reads objects, in an array or one to a line, as rows. One
// pass finds types that hold every value, and a second streams the values.
package jsonfile

import (
	"bytes"
	"database/sql/driver"
	"errors"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"driftline/model"
	"driftline/probe/internal/backend/files/csvfile"
	"driftline/probe/internal/embedded"

	"driftline/model/redact"
)

// An Opener reads a file from its start.
type Opener func() (io.ReadCloser, error)

// A Table gathers the shape of the rows of one or more files.
type Table struct {
	// TypedRows is how many rows choose the types; a later value that does not
	// fit is NULL. If it is 0, types widen to fit every row.
	TypedRows int64
	// Count is how many rows have been observed.
	Count int64
	root  shape
}

// A reader decodes one file.
type reader struct {
	*jsontext.Decoder
	text csvfile.Text
}

var errEnough = redact.Errorf("enough rows")

// Observe reads a file until Count reaches limit. It returns the keys it saw.
func (t *Table) Observe(open Opener, limit int64) (keys []string, _ error) {
	before := t.root.objects
	err := eachRow(open, func(r reader) error {
		if t.Count >= limit {
			return errEnough
		}
		t.Count++
		return t.root.observe(r.Decoder, t.TypedRows > 0 && t.Count > t.TypedRows)
	})
	for _, f := range t.root.fields {
		if f.lastObject > before {
			keys = append(keys, f.name)
		}
	}
	return keys, err
}

// Settle ends the observing, and gives the columns in order of first appearance.
// In those that decimals names, no number is a float if a decimal will do.
func (t *Table) Settle(decimals []string) model.Schema {
	for _, f := range t.root.fields {
		if slices.Contains(decimals, f.name) {
			f.eachNumbers((*csvfile.Numbers).KeepDigits)
		}
	}
	return t.root.settle().Fields
}

// Rows streams the rows of a file that was observed.
func (t *Table) Rows(open Opener) embedded.Rows {
	return func(yield func([]driver.Value, error) bool) {
		row := make([]driver.Value, len(t.root.settled.Fields))
		err := eachRow(open, func(r reader) error {
			clear(row)
			err := t.root.eachField(r.Decoder, func(f *field) (err error) {
				if f.place >= len(row) {
					return errChanged
				}
				row[f.place], err = f.value(r, t.TypedRows > 0)
				return err
			})
			if err == nil && !yield(row, nil) {
				return errEnough
			}
			return err
		})
		if err != nil {
			yield(nil, err)
		}
	}
}

// eachRow calls read at the start of each object, whether it stands alone or in an array.
func eachRow(open Opener, read func(reader) error) error {
	file, err := open()
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := csvfile.Encoding{}.Decode(file)
	if err != nil {
		return err
	}
	decoder := jsontext.NewDecoder(text, jsontext.AllowDuplicateNames(true))
	row := func() error {
		if decoder.PeekKind() == '{' {
			return read(reader{decoder, text})
		}
		if _, err := decoder.ReadToken(); err != nil {
			return err
		}
		return redact.Errorf("a row must be an object")
	}
	for err == nil {
		if decoder.PeekKind() == '[' {
			err = within(decoder, ']', row)
		} else {
			err = row()
		}
	}
	if err == io.EOF || errors.Is(err, errEnough) { //nolint:errorlint // only a bare EOF falls between values
		return nil
	}
	return withLine(err, decoder.InputOffset(), open)
}

// withLine says on which line an error is, by reading up to it again.
func withLine(err error, offset int64, open Opener) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = syntax.ByteOffset, syntax.Err
		if errors.Is(err, io.ErrUnexpectedEOF) {
			err = redact.Errorf("the JSON is cut short")
		} else {
			err = redact.Errorf("not valid JSON: %w", err)
		}
	}
	file, openErr := open()
	if openErr != nil {
		return err
	}
	defer file.Close()
	var lines lineCounter
	if text, openErr := (csvfile.Encoding{}).Decode(file); openErr == nil {
		_, _ = io.CopyN(&lines, text, offset) // as far as it reads is where the fault is
	}
	return redact.Errorf("line %d: %w", lines+1, err)
}

type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}
