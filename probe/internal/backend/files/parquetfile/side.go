// Package parquetfile reads the stored values of flat Parquet files, and copies some of their rows to a file of the
// same types. It never gives a value a meaning: the engine does that, when it reads the copy.
//
// Arrow finds and unpacks the pages. Their values are decoded here, into memory that is used again and laid out for
// hashing, because Arrow's column readers take three times as long over the same pages.
package parquetfile

import (
	"errors"
	"io"
	"iter"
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

	batches sync.Pool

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
		part := func(only []int) iter.Seq2[embedded.Batch, error] {
			return func(yield func(embedded.Batch, error) bool) {
				if err := s.readGroup(g, only, yield); err != nil {
					yield(nil, err)
				}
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
	return min(max(256, min(1024, 1<<16/columns)), max(1, mostBytes/g.rowSize()))
}

// spareChunks keeps their buffers, which take a page for each column, from one row group and side for the next.
var spareChunks = sync.Pool{New: func() any { return new([]chunk) }}

func (s *Side) readGroup(g group, only []int, yield func(embedded.Batch, error) bool) error {
	if only != nil && len(only) == 0 {
		return nil
	}
	opened, err := g.Open()
	if err != nil {
		return err
	}
	defer opened.Close()
	spare := spareChunks.Get().(*[]chunk)
	defer spareChunks.Put(spare)
	*spare = slices.Grow((*spare)[:0], s.leaves.NumColumns())
	chunks := (*spare)[:s.leaves.NumColumns()]
	if err := s.openChunks(chunks, opened, g); err != nil {
		return err
	}
	size, rows := int(s.batchRows(g)), int(g.NumRows())
	if only == nil {
		for passed := 0; passed < rows; passed += size {
			b := s.batches.Get().(*batch)
			if err := b.fill(chunks, min(size, rows-passed)); err != nil || !yield(b, nil) {
				return err
			}
		}
		return nil
	}
	passed := 0
	for positions := range slices.Chunk(only, size) {
		b := s.batches.Get().(*batch)
		if err := b.pick(chunks, passed, positions); err != nil || !yield(b, nil) {
			return err
		}
		passed = positions[len(positions)-1] + 1
	}
	return nil
}

var errRowCount = redact.Errorf("a column has not as many values as its row group has rows")

func (s *Side) openChunks(chunks []chunk, from io.ReaderAt, g group) (err error) {
	defer arrowrows.Recover(&err)
	for i := range chunks {
		meta, err := g.ColumnChunk(i)
		if err != nil {
			return err
		}
		if meta.NumValues() != g.NumRows() {
			return errRowCount
		}
		if err := chunks[i].open(from, s.leaves.Column(i), meta); err != nil {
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
