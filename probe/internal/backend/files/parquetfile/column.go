package parquetfile

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"driftline/probe/internal/backend/files/spool"
	"driftline/probe/internal/embedded"
)

// A column holds some rows of a leaf as they are stored, laid out as an [embedded.Vector].
type column struct {
	width, rows int
	words       []uint64
	validity    []uint64
	hasNull     bool
	// Long text lies in text, or in one of pointsInto.
	text       []byte
	pointsInto [][]byte
}

// widthOf is as [embedded.Width]: 0 for bytes.
func widthOf(leaf *schema.Column) int {
	switch leaf.PhysicalType() {
	case parquet.Types.Boolean:
		return 1
	case parquet.Types.Int32, parquet.Types.Float:
		return 4
	case parquet.Types.Int64, parquet.Types.Double:
		return 8
	}
	return 0
}

func (c *column) reset(width, rows int) {
	size := rows * width
	if width == 0 {
		size = rows * int(unsafe.Sizeof(embedded.Cell{}))
	}
	c.width, c.rows, c.words = width, rows, slices.Grow(c.words[:0], size/8+1)
	clear(c.pointsInto)
	c.text, c.pointsInto = c.text[:0], c.pointsInto[:0]
	c.validity, c.hasNull = append(c.validity[:0], make([]uint64, rows/64+1)...), false
}

func (c *column) start() unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(c.words)) }

func view[T any](c *column) []T { return unsafe.Slice((*T)(c.start()), c.rows) }

func (c *column) vector() embedded.Vector {
	if !c.hasNull {
		return embedded.VectorOf(view[byte](c), nil)
	}
	return embedded.VectorOf(view[byte](c), c.validity)
}

// hold copies text to where it stays for as long as the column's rows do.
func (c *column) hold(text []byte) []byte {
	if cap(c.text)-len(c.text) < len(text) {
		c.pointsInto = append(c.pointsInto, c.text)
		c.text = make([]byte, 0, (len(c.text)+len(text))*9/8)
	}
	c.text = append(c.text, text...)
	return c.text[len(c.text)-len(text):]
}

// takeLevels marks the rows from at on that are not NULL, and counts them.
func (c *column) takeLevels(levels *runs, at, rows int) (values int) {
	for end := at + rows; at < end; {
		word, count := levels.bits(min(end-at, 64-at%64))
		c.validity[at/64] |= word << (at % 64)
		at, values = at+count, values+bits.OnesCount64(word)
	}
	c.hasNull = c.hasNull || values < rows
	return values
}

// spread moves values that lie side by side, from a row on, to those of some rows that are not NULL.
func (c *column) spread(at, rows, values int) {
	switch c.width {
	case 1:
		spread[uint8](c, at, rows, values)
	case 4:
		spread[uint32](c, at, rows, values)
	case 8:
		spread[uint64](c, at, rows, values)
	default:
		spread[embedded.Cell](c, at, rows, values)
	}
}

// spread gives a NULL whatever comes next, which spares a branch.
func spread[T any](c *column, at, rows, values int) {
	all, validity, from := view[T](c), c.validity, at+values
	for row := at + rows - 1; row >= at; row-- {
		from -= int(validity[row>>6] >> (row & 63) & 1)
		all[row] = all[from]
	}
}

// copyRows adds some rows to a spooled column that has so many already.
func (c *column) copyRows(to *spool.Column, leaf *schema.Column, rows []int, spooled int) {
	vector, isFixed := c.vector(), leaf.PhysicalType() == parquet.Types.FixedLenByteArray
	for i, row := range rows {
		switch {
		case vector.IsNull(row):
			to.Null(spooled + i)
		case c.width == 1:
			to.AddBit(view[uint8](c)[row])
		case c.width == 4:
			to.Add32(view[uint32](c)[row])
		case c.width == 8:
			to.Add64(view[uint64](c)[row])
		case isFixed:
			to.AddFixed(vector.Bytes(row))
		default:
			to.AddText(vector.Bytes(row))
		}
	}
}
