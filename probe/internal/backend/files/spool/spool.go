// Package spool keeps parsed columns in a scratch Parquet file, which DuckDB
// scans far faster than it could parse text again. Values are appended as
// Parquet stores them, so a page is written with little further work.
//
// It encodes the pages itself because arrow-go's column writers, with no dictionary or statistics, take over
// twice the CPU time for the same pages, and writing is the one step of reading a CSV file that runs on one
// core. BenchmarkAgainstArrow measures that.
package spool

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
	"os"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"driftline/model/redact"
)

const magic = "PAR1"

// A Column gathers the values of one column of one row group.
type Column struct {
	values  []byte
	lengths []int32 // of the values, if they are text
	nulls   []int32 // positions
	bits    int     // in values, if they are booleans
}

// Null adds a NULL at a position in the group.
func (c *Column) Null(row int) { c.nulls = append(c.nulls, int32(row)) }

// Add32 adds a value to an INT32 column.
func (c *Column) Add32(v uint32) { c.values = binary.LittleEndian.AppendUint32(c.values, v) }

// Add64 adds the bits of a value to an INT64 or DOUBLE column.
func (c *Column) Add64(v uint64) { c.values = binary.LittleEndian.AppendUint64(c.values, v) }

// AddText adds UTF-8 to a BYTE_ARRAY column.
func (c *Column) AddText(text []byte) {
	c.values = append(c.values, text...)
	c.lengths = append(c.lengths, int32(len(text)))
}

// AddFixed adds a value to a FIXED_LEN_BYTE_ARRAY column.
func (c *Column) AddFixed(value []byte) { c.values = append(c.values, value...) }

// AddBit adds 0 or 1 to a BOOLEAN column.
func (c *Column) AddBit(bit byte) {
	if c.bits%8 == 0 {
		c.values = append(c.values, 0)
	}
	c.values[c.bits/8] |= bit << (c.bits % 8)
	c.bits++
}

// Size is about how many bytes the column holds.
func (c *Column) Size() int { return len(c.values) + 4*(len(c.lengths)+len(c.nulls)) }

// Reset empties the column and keeps its memory.
func (c *Column) Reset() {
	*c = Column{values: c.values[:0], lengths: c.lengths[:0], nulls: c.nulls[:0]}
}

// appendPage adds a data page's body: which rows have a value, then the values.
func (c *Column) appendPage(page []byte, rows int) []byte {
	levels := append(binary.AppendUvarint(nil, uint64(rows)<<1), 1) // one run of ones
	if len(c.nulls) > 0 {
		present := bytes.Repeat([]byte{0xff}, (rows+7)/8)
		for _, row := range c.nulls {
			present[row/8] &^= 1 << (row % 8)
		}
		levels = append(binary.AppendUvarint(nil, uint64(len(present))<<1|1), present...)
	}
	page = append(binary.LittleEndian.AppendUint32(page, uint32(len(levels))), levels...)
	if len(c.lengths) > 0 {
		page = appendDeltas(page, c.lengths)
	}
	return append(page, c.values...)
}

// encoding keeps texts apart from their lengths, so that DuckDB checks a page's UTF-8 at once and not value by value.
func (c *Column) encoding() parquet.Encoding {
	if len(c.lengths) > 0 {
		return parquet.Encodings.DeltaLengthByteArray
	}
	return parquet.Encodings.Plain
}

// appendDeltas adds numbers as DELTA_BINARY_PACKED, with one miniblock to a block and whole bytes to a delta.
func appendDeltas(page []byte, numbers []int32) []byte {
	const blockSize = 128
	page = append(binary.AppendUvarint(page, blockSize), 1)
	page = binary.AppendVarint(binary.AppendUvarint(page, uint64(len(numbers))), int64(numbers[0]))
	previous := numbers[0]
	for block := range slices.Chunk(numbers[1:], blockSize) {
		spread := max(slices.Max(block), previous) - min(slices.Min(block), previous) // no delta is larger
		width := (bits.Len32(2*uint32(spread)) + 7) / 8
		page = append(binary.AppendVarint(page, -int64(spread)), byte(8*width))
		start := len(page)
		page = append(page, make([]byte, blockSize*width+4)...)
		for i, n := range block {
			binary.LittleEndian.PutUint32(page[start+i*width:], uint32(n-previous+spread))
			previous = n
		}
		page = page[:start+blockSize*width]
	}
	return page
}

// A Writer writes row groups whose columns are named by [Name].
type Writer struct {
	file   *os.File
	out    sink
	footer *metadata.FileMetaDataBuilder
	page   []byte
}

// Name is the name of the nth column.
func Name(n int) string { return "c" + strconv.Itoa(n) }

// Create starts a file. Its BYTE_ARRAY columns are text.
func Create(path string, types []parquet.Type) (*Writer, error) {
	fields := make(schema.FieldList, len(types))
	for i, physical := range types {
		var logical schema.LogicalType = schema.NoLogicalType{}
		if physical == parquet.Types.ByteArray {
			logical = schema.StringLogicalType{}
		}
		fields[i] = schema.MustPrimitive(schema.NewPrimitiveNodeLogical(Name(i), parquet.Repetitions.Optional, logical,
			physical, -1, -1))
	}
	return create(path, fields)
}

// CreateLike starts a file with the types of another file's columns, none of which is nested.
func CreateLike(path string, like *schema.Schema) (*Writer, error) {
	fields := make(schema.FieldList, like.NumColumns())
	for i, column := range like.Columns() {
		var err error
		fields[i], err = schema.NewPrimitiveNodeLogical(Name(i), parquet.Repetitions.Optional, column.LogicalType(),
			column.PhysicalType(), column.TypeLength(), -1)
		if err != nil {
			return nil, err
		}
	}
	return create(path, fields)
}

func create(path string, fields schema.FieldList) (*Writer, error) {
	root := schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, -1))
	created, err := os.Create(path)
	if err != nil {
		return nil, wrapWriteError(err)
	}
	w := &Writer{file: created, out: sink{to: bufio.NewWriter(created)}}
	w.footer = metadata.NewFileMetadataBuilder(schema.NewSchema(root), parquet.NewWriterProperties(), nil)
	_, err = w.out.Write([]byte(magic))
	return w, err
}

// WriteGroup writes columns that hold this many rows each.
func (w *Writer) WriteGroup(columns []Column, rows int) error {
	if rows == 0 {
		return nil
	}
	group := w.footer.AppendRowGroup()
	group.SetNumRows(rows)
	for i := range columns {
		pages, err := file.NewPageWriter(&w.out, compress.Codecs.Uncompressed, 0, group.NextColumnChunk(), 0, 0,
			memory.DefaultAllocator, false, nil, nil)
		if err != nil {
			return err
		}
		w.page = columns[i].appendPage(w.page[:0], rows)
		encodings := parquet.Encodings
		page := file.NewDataPageV1(memory.NewBufferBytes(w.page), int32(rows), columns[i].encoding(), encodings.RLE,
			encodings.RLE, int32(len(w.page)))
		if _, err := pages.WriteDataPage(page); err != nil {
			return wrapWriteError(err)
		}
		if err := pages.Close(false, false); err != nil {
			return wrapWriteError(err)
		}
	}
	return group.Finish(0, 0)
}

// Close writes the footer.
func (w *Writer) Close() error { return wrapWriteError(errors.Join(w.writeFooter(), w.file.Close())) }

func (w *Writer) writeFooter() error {
	footer, err := w.footer.Finish()
	if err != nil {
		return err
	}
	start := w.out.written
	if _, err := footer.WriteTo(&w.out, nil); err != nil {
		return err
	}
	if _, err := w.out.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(w.out.written-start)),
		magic...)); err != nil {
		return err
	}
	return w.out.to.Flush()
}

func wrapWriteError(err error) error {
	if err == nil {
		return nil
	}
	return redact.Errorf("cannot keep the parsed rows: %w; set TMPDIR to a folder with more room", err)
}

type sink struct {
	to      *bufio.Writer
	written int64
}

func (s *sink) Tell() int64 { return s.written }

func (s *sink) Write(p []byte) (int, error) {
	n, err := s.to.Write(p)
	s.written += int64(n)
	return n, err
}
