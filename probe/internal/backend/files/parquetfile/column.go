package parquetfile

import (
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
	validity    []uint64 // empty if no row is NULL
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
	c.validity, c.text, c.pointsInto = c.validity[:0], c.text[:0], c.pointsInto[:0]
}

func (c *column) start() unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(c.words)) }

func view[T any](c *column) []T { return unsafe.Slice((*T)(c.start()), c.rows) }

func (c *column) vector() embedded.Vector {
	if len(c.validity) == 0 {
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

// markNulls takes the levels of the rows from at on, and counts those that are not NULL.
func (c *column) markNulls(at int, present []uint32) (values int) {
	for len(c.validity) <= c.rows/64 {
		c.validity = append(c.validity, ^uint64(0))
	}
	for len(present) > 0 {
		some := present[:min(len(present), 64-at%64)]
		var nulls uint64
		for i, level := range some {
			values += int(level & 1)
			nulls |= uint64(^level&1) << (i & 63)
		}
		c.validity[at/64] &^= nulls << (at % 64)
		at, present = at+len(some), present[len(some):]
	}
	return values
}

// spread moves values that lie side by side to the rows that are not NULL.
func (c *column) spread(at int, present []uint32, values int) {
	switch c.width {
	case 1:
		spread(view[uint8](c)[at:], present, values)
	case 4:
		spread(view[uint32](c)[at:], present, values)
	case 8:
		spread(view[uint64](c)[at:], present, values)
	default:
		spread(view[embedded.Cell](c)[at:], present, values)
	}
}

// spread gives a NULL whatever comes next, which spares a branch.
func spread[T any](rows []T, present []uint32, values int) {
	for row, level := range slices.Backward(present) {
		values -= int(level & 1)
		rows[row] = rows[values]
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
