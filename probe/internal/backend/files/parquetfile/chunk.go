package parquetfile

import (
	"cmp"
	"encoding/binary"
	"io"
	"slices"
	"unicode/utf8"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"driftline/model/redact"
	"driftline/probe/internal/embedded"
)

var (
	errEncoding = redact.Errorf("a page has an encoding that only the engine reads")
	errNotUTF8  = redact.Errorf("a column of text is not UTF-8")
)

// A chunk reads one column of one row group after another. It panics on some damaged pages.
type chunk struct {
	leaf  *schema.Column
	width int
	pages file.PageReader

	dictionary     column
	dictionarySize int
	// These are of the current page. Its values are in plain, or else in numbers.
	rowsLeft int
	levels   runs
	plain    []byte
	numbers  runs
	encoding parquet.Encoding

	indexes []uint32
}

// extent is where a column chunk's pages are.
func extent(meta *metadata.ColumnChunkMetaData) (start, size int64) {
	start = meta.DataPageOffset()
	if meta.HasDictionaryPage() && meta.DictionaryPageOffset() > 0 {
		start = min(start, meta.DictionaryPageOffset())
	}
	return start, meta.TotalCompressedSize()
}

func (c *chunk) open(from io.ReaderAt, leaf *schema.Column, meta *metadata.ColumnChunkMetaData) error {
	properties := parquet.NewReaderProperties(memory.DefaultAllocator)
	properties.BufferedStreamEnabled = true
	start, size := extent(meta)
	stream, err := properties.GetStream(from, start, size)
	if err != nil {
		return err
	}
	c.leaf, c.width, c.rowsLeft, c.dictionarySize = leaf, widthOf(leaf), 0, 0
	if c.pages == nil {
		//nolint:staticcheck // what replaces it needs a reader of the whole file, which only its footer has had
		c.pages, err = file.NewPageReader(stream, meta.NumValues(), meta.Compression(), memory.DefaultAllocator, nil)
		return err
	}
	c.pages.Reset(stream, meta.NumValues(), meta.Compression(), nil) // which keeps its buffers
	return c.pages.Err()
}

// inPage counts how many of the next rows are in one page, which it makes the current one.
func (c *chunk) inPage(rows int) (int, error) {
	for c.rowsLeft == 0 {
		if err := c.nextPage(); err != nil {
			return 0, err
		}
	}
	some := min(rows, c.rowsLeft)
	c.rowsLeft -= some
	return some, nil
}

// read puts the next rows into a column, from one of its rows on.
func (c *chunk) read(to *column, at, rows int) error {
	for end := at + rows; at < end; {
		some, err := c.inPage(end - at)
		if err != nil {
			return err
		}
		values := to.takeLevels(&c.levels, at, some)
		if err := c.readValues(to, at, values); err != nil {
			return err
		}
		if values < some {
			to.spread(at, some, values)
		}
		at += some
	}
	return nil
}

// skip passes over the next rows.
func (c *chunk) skip(rows int) error {
	for rows > 0 {
		some, err := c.inPage(rows)
		if err != nil {
			return err
		}
		if rows -= some; c.rowsLeft > 0 {
			c.skipValues(c.levels.countOnes(some))
		}
	}
	return nil
}

func (c *chunk) skipValues(count int) {
	switch {
	case c.width == 1 || usesDictionary(c.encoding):
		c.numbers.skip(count)
	case c.width > 0:
		c.plain = c.plain[count*c.width:]
	case c.leaf.PhysicalType() == parquet.Types.FixedLenByteArray:
		c.plain = c.plain[count*c.leaf.TypeLength():]
	default:
		plain, size := c.plain, 0
		for range count {
			size += 4 + int(binary.LittleEndian.Uint32(plain[size:]))
		}
		c.plain = plain[size:]
	}
}

func (c *chunk) nextPage() error {
	if !c.pages.Next() {
		return cmp.Or(c.pages.Err(), io.ErrUnexpectedEOF)
	}
	page := c.pages.Page()
	data, levelsSize := slices.Clip(page.Data()), 0
	c.encoding = parquet.Encoding(page.Encoding())
	switch page := page.(type) {
	case *file.DictionaryPage:
		return c.readDictionary(data, int(page.NumValues()))
	case *file.DataPageV1:
		if c.leaf.MaxDefinitionLevel() > 0 {
			if page.DefinitionLevelEncoding() != parquet.Encodings.RLE {
				return errEncoding
			}
			data, levelsSize = data[4:], int(binary.LittleEndian.Uint32(data))
		}
	case *file.DataPageV2:
		data, levelsSize = data[page.RepetitionLevelByteLen():], int(page.DefinitionLevelByteLen())
	}
	c.rowsLeft, c.levels = int(page.NumValues()), runs{data: data[:levelsSize:levelsSize], width: 1}
	if c.leaf.MaxDefinitionLevel() == 0 {
		c.levels = runs{width: 1, left: c.rowsLeft, repeated: 1}
	}
	return c.startValues(data[levelsSize:])
}

func (c *chunk) startValues(data []byte) error {
	isBoolean := c.leaf.PhysicalType() == parquet.Types.Boolean
	switch {
	case len(data) == 0: // every row is NULL
		c.plain, c.numbers = nil, runs{}
	case isBoolean && c.encoding == parquet.Encodings.Plain:
		c.numbers = packedRun(data)
	case isBoolean && c.encoding == parquet.Encodings.RLE:
		c.numbers = runs{data: data[4:], width: 1}
	case !isBoolean && c.encoding == parquet.Encodings.Plain:
		c.plain = data
	case !isBoolean && usesDictionary(c.encoding):
		c.numbers = runs{data: data[1:], width: uint(data[0])}
	default:
		return errEncoding
	}
	return nil
}

func usesDictionary(encoding parquet.Encoding) bool {
	return encoding == parquet.Encodings.PlainDict || encoding == parquet.Encodings.RLEDict
}

func (c *chunk) readDictionary(data []byte, size int) error {
	isPlain := c.encoding == parquet.Encodings.Plain || c.encoding == parquet.Encodings.PlainDict
	if !isPlain || c.leaf.PhysicalType() == parquet.Types.Boolean || size > len(data) {
		return errEncoding
	}
	c.dictionary.text = nil // batches may still point into it
	c.dictionary.reset(c.width, size)
	c.plain, c.dictionarySize = data, size
	return c.readPlain(&c.dictionary, 0, size)
}

// readValues puts the next values side by side, from a row on.
func (c *chunk) readValues(to *column, at, count int) error {
	if to.width != 1 && !usesDictionary(c.encoding) {
		return c.readPlain(to, at, count)
	}
	c.indexes = slices.Grow(c.indexes[:0], count)[:count]
	c.numbers.read(c.indexes)
	switch to.width {
	case 1:
		values := view[uint8](to)[at:][:count]
		for i, bit := range c.indexes {
			values[i] = uint8(bit & 1)
		}
	case 4:
		gather[uint32](c, to, at)
	case 8:
		gather[uint64](c, to, at)
	default:
		gather[embedded.Cell](c, to, at)
		to.pointsInto = append(to.pointsInto, c.dictionary.text)
	}
	return nil
}

func gather[T any](c *chunk, to *column, at int) {
	indexes, dictionary := c.indexes, view[T](&c.dictionary)[:c.dictionarySize]
	values := view[T](to)[at:][:len(indexes)]
	for i, index := range indexes {
		values[i] = dictionary[index]
	}
}

func (c *chunk) readPlain(to *column, at, count int) error {
	if to.width > 0 {
		size := count * to.width
		copy(unsafe.Slice((*byte)(to.start()), to.rows*to.width)[at*to.width:], c.plain[:size])
		c.plain = c.plain[size:]
		return nil
	}
	cells := view[embedded.Cell](to)[at:][:count]
	if c.leaf.PhysicalType() == parquet.Types.FixedLenByteArray {
		length := c.leaf.TypeLength()
		text := c.takeText(to, count*length)
		for i := range cells {
			cells[i] = embedded.CellOf(text[i*length:][:length])
		}
		return nil
	}
	return c.readTexts(to, cells)
}

// readTexts reads values that each follow their length.
func (c *chunk) readTexts(to *column, cells []embedded.Cell) error {
	c.indexes = slices.Grow(c.indexes[:0], len(cells))[:len(cells)]
	plain, ends, size := c.plain, c.indexes, 0
	for i := range ends {
		size += 4 + int(binary.LittleEndian.Uint32(plain[size:]))
		ends[i] = uint32(size)
	}
	text := c.takeText(to, size)
	// The lengths between the texts are mostly ASCII too, so that one check serves for all.
	isChecked := !isText(c.leaf) || utf8.Valid(text)
	start := uint32(4)
	for i, end := range ends {
		if !isChecked && !utf8.Valid(text[start:end]) {
			return errNotUTF8
		}
		cells[i], start = embedded.CellOf(text[start:end]), end+4
	}
	return nil
}

// takeText copies bytes out of the page, which the next one overwrites.
func (c *chunk) takeText(to *column, size int) []byte {
	text := to.hold(c.plain[:size])
	c.plain = c.plain[size:]
	return text
}

func isText(leaf *schema.Column) bool {
	switch leaf.LogicalType().(type) {
	case schema.StringLogicalType, schema.JSONLogicalType, schema.EnumLogicalType:
		return true
	}
	return false
}
