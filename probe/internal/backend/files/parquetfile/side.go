// Package parquetfile reads the stored values of flat Parquet files, and copies some of their rows to a file of the
// same types. It never gives a value a meaning: the engine does that, when it reads the copy.
//
// Arrow finds and unpacks the pages. Their values are decoded here, into memory that is used again and laid out for
// hashing, because Arrow's column readers take three times as long over the same pages.
package parquetfile

import (
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"driftline/model/redact"
	"driftline/probe/internal/backend/arrowrows"
	"driftline/probe/internal/backend/files/spool"
	"driftline/probe/internal/embedded"
)

// A File is a Parquet file whose footer has been read.
type File struct {
	Footer *metadata.FileMetaData
	Open   func() (Reader, error)
}

// A Reader is an open file.
type Reader interface {
	io.ReaderAt
	io.Closer
}

// CanRead reports whether a file has only columns and encodings that this package reads.
func CanRead(footer *metadata.FileMetaData) bool {
	for _, leaf := range footer.Schema.Columns() {
		_, isDecimal := leaf.LogicalType().(schema.DecimalLogicalType)
		if len(leaf.ColumnPath()) > 1 || leaf.MaxRepetitionLevel() > 0 || leaf.PhysicalType() == parquet.Types.Int96 ||
			isDecimal && leaf.PhysicalType() == parquet.Types.ByteArray {
			return false
		}
	}
	known := []parquet.Encoding{
		parquet.Encodings.Plain, parquet.Encodings.PlainDict, parquet.Encodings.RLEDict, parquet.Encodings.RLE,
		parquet.Encodings.BitPacked, // which writers list for levels that they do not store
	}
	for _, group := range footer.RowGroups {
		for _, chunk := range group.Columns {
			for _, encoding := range chunk.MetaData.Encodings {
				if !slices.Contains(known, parquet.Encoding(encoding)) || chunk.GetFilePath() != "" {
					return false
				}
			}
		}
	}
	return true
}

// A group is a row group of a file.
type group struct {
	File
	*metadata.RowGroupMetaData
}

// A Side is some files with the same columns, and a copy of the rows that were kept.
type Side struct {
	leaves *schema.Schema
	groups []group
	// paired are the columns that a batch shows.
	paired []int

	chunks, batches sync.Pool

	mu      sync.Mutex
	copy    *spool.Writer
	pending []spool.Column
	// waiting counts the rows in pending, and kept those and all before.
	waiting int
	kept    int64
}

// NewSide starts the copy at a path. Close it.
func NewSide(files []File, paired []int, path string) (s *Side, err error) {
	defer arrowrows.Recover(&err)
	s = &Side{leaves: files[0].Footer.Schema, paired: paired}
	for _, file := range files {
		for i := range file.Footer.RowGroups {
			s.groups = append(s.groups, group{file, file.Footer.RowGroup(i)})
		}
	}
	s.pending = make([]spool.Column, s.leaves.NumColumns())
	s.batches.New = func() any { return &batch{side: s, columns: make([]column, s.leaves.NumColumns())} }
	s.chunks.New = func() any {
		chunks := make([]chunk, s.leaves.NumColumns())
		for i := range chunks {
			chunks[i].leaf = s.leaves.Column(i)
		}
		return &chunks
	}
	s.copy, err = spool.CreateLike(path, s.leaves)
	return s, err
}

// Rows counts the rows of the stream.
func (s *Side) Rows() (rows int64) {
	for _, g := range s.groups {
		rows += g.NumRows()
	}
	return rows
}

// Widths are those of a batch's values.
func (s *Side) Widths() (widths []int) {
	for _, i := range s.paired {
		widths = append(widths, widthOf(s.leaves.Column(i)))
	}
	return widths
}

// Stream has a part for each row group.
func (s *Side) Stream(yield func(embedded.Part, error) bool) {
	for _, g := range s.groups {
		part := func(yield func(embedded.Batch, error) bool) {
			if err := s.readGroup(g, yield); err != nil {
				yield(nil, err)
			}
		}
		if !yield(part, nil) {
			return
		}
	}
}

// RowSize is the bytes of a row once its pages are unpacked, in the row group where that is greatest.
func (s *Side) RowSize() (size int64) {
	for _, g := range s.groups {
		size = max(size, g.rowSize())
	}
	return size
}

func (g group) rowSize() int64 { return max(1, g.TotalByteSize()/max(1, g.NumRows())) }

// batchRows is small enough for a batch to stay in a core's cache, unless the table is wide.
// Many batches are held at once, so long values make it smaller still.
func (s *Side) batchRows(g group) int64 {
	columns := int64(s.leaves.NumColumns())
	mostBytes := max(1<<20, columns<<13)
	return min(max(256, min(2048, 1<<16/columns)), max(1, mostBytes/g.rowSize()))
}

func (s *Side) readGroup(g group, yield func(embedded.Batch, error) bool) error {
	opened, err := g.Open()
	if err != nil {
		return err
	}
	defer opened.Close()
	chunks := s.chunks.Get().(*[]chunk)
	defer s.chunks.Put(chunks)
	if err := openChunks(*chunks, opened, g); err != nil {
		return err
	}
	for left := g.NumRows(); left > 0; {
		b := s.batches.Get().(*batch)
		b.rows = int(min(left, s.batchRows(g)))
		left -= int64(b.rows)
		if err := b.fill(*chunks); err != nil || !yield(b, nil) {
			return err
		}
	}
	return nil
}

var errRowCount = redact.Errorf("a column has not as many values as its row group has rows")

func openChunks(chunks []chunk, from io.ReaderAt, g group) (err error) {
	defer arrowrows.Recover(&err)
	for i := range chunks {
		meta, err := g.ColumnChunk(i)
		if err != nil {
			return err
		}
		if meta.NumValues() != g.NumRows() {
			return errRowCount
		}
		if err := chunks[i].open(from, meta); err != nil {
			return err
		}
	}
	return nil
}

// groupSize is how many bytes the copy gathers for one row group.
const groupSize = 8 << 20

func (s *Side) keep(b *batch, rows []int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	size := 0
	for i := range s.pending {
		b.columns[i].copyRows(&s.pending[i], s.leaves.Column(i), rows, s.waiting)
		size += s.pending[i].Size()
	}
	s.waiting, s.kept = s.waiting+len(rows), s.kept+int64(len(rows))
	if size < max(groupSize, len(s.pending)<<16) { // each chunk of a wide table costs the engine some time
		return nil
	}
	return s.flush()
}

func (s *Side) flush() error {
	err := s.copy.WriteGroup(s.pending, s.waiting)
	for i := range s.pending {
		s.pending[i].Reset()
	}
	s.waiting = 0
	return err
}

// Close ends the copy, and counts its rows. It may be called again.
func (s *Side) Close() (kept int64, err error) {
	if s.copy != nil {
		err = errors.Join(s.flush(), s.copy.Close())
		s.copy = nil
	}
	return s.kept, err
}
