// Package avrofile reads Avro container files as rows.
package avrofile

import (
	"bytes"
	"compress/bzip2"
	"database/sql/driver"
	"errors"
	"io"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
	"github.com/ulikunitz/xz"

	"driftline/model"
	"driftline/probe/internal/backend/arrowrows"
	"driftline/probe/internal/embedded"

	"driftline/model/redact"
)

const mostBlockBytes = 1 << 30

// A File is an open Avro file.
type File struct {
	Schema model.Schema
	reader *ocf.Reader
	fields []field
}

// NewReader reads a container's header, for any of Avro's codecs.
func NewReader(r io.Reader) (*ocf.Reader, error) {
	reader, err := ocf.NewReader(r, ocf.WithMaxBlockBytes(mostBlockBytes),
		ocf.WithMaxDecompressedBlockBytes(mostBlockBytes),
		// writers use any column's name, and Polars none for the record
		ocf.WithSchemaOpts(avro.WithLaxNames(func(string) error { return nil })),
		ocf.WithCodec(codec{"bzip2", func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }}),
		ocf.WithCodec(codec{"xz", func(r io.Reader) (io.Reader, error) { return xz.NewReader(r) }}))
	if err != nil {
		return nil, redact.Errorf("not a whole Avro file: %w", err)
	}
	return reader, nil
}

// Open reads a file's header.
func Open(r io.Reader) (*File, error) {
	reader, err := NewReader(r)
	if err != nil {
		return nil, err
	}
	f, root := &File{reader: reader}, reader.Schema().Root()
	if root.Type != "record" {
		return nil, errors.Join(redact.Errorf("the file holds values of type %s, not records", root.Type), f.Close())
	}
	if f.fields, err = (namedTypes{fullName(root): nil}).fieldsOf(root); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	f.Schema = schemaOf(f.fields)
	return f, nil
}

// Close does not close the reader that the file was opened on.
func (f *File) Close() error { return f.reader.Close() }

// Rows streams the records.
func (f *File) Rows() embedded.Rows {
	return func(yield func([]driver.Value, error) bool) {
		row := make([]driver.Value, len(f.fields))
		for {
			err := f.decode(row)
			if err == io.EOF || !yield(row, err) || err != nil { //nolint:errorlint // a wrapped EOF is a file cut short
				return
			}
		}
	}
}

func (f *File) decode(row []driver.Value) (err error) {
	defer arrowrows.Recover(&err)
	var record any
	if err := f.reader.Decode(&record); err == io.EOF { //nolint:errorlint // as above
		return err
	} else if err != nil {
		return redact.Errorf("the Avro data is damaged or cut short: %w", err)
	}
	for i, field := range f.fields {
		row[i] = field.store(record.(map[string]any)[field.name])
	}
	return nil
}

// A codec only unpacks.
type codec struct {
	name string
	open func(io.Reader) (io.Reader, error)
}

func (c codec) Name() string                  { return c.name }
func (codec) Compress([]byte) ([]byte, error) { return nil, errors.ErrUnsupported }
func (codec) Close() error                    { return nil }

func (c codec) Decompress(block []byte) ([]byte, error) {
	r, err := c.open(bytes.NewReader(block))
	if err != nil {
		return nil, err
	}
	unpacked, err := io.ReadAll(io.LimitReader(r, mostBlockBytes))
	if len(unpacked) == mostBlockBytes {
		return nil, redact.Errorf("a block unpacks to 1 GiB or more")
	}
	return unpacked, err
}
