package embedded

import (
	"context"
	"math/bits"
	"reflect"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2"

	"driftline/model"
)

// A Predicate judges a batch of rows of any scalars, setting an element of passes for each.
// It runs on many threads at once, and once for each row.
type Predicate func(columns []Vector, passes []bool) error

// A Vector is one column of a batch, in the engine's own memory. It is valid during the call.
type Vector struct {
	data, validity unsafe.Pointer
	rows           int
}

func (fn Predicate) scalar() *scalar {
	run := func(_ context.Context, chunk *duckdb.ChunkIteratorState) error {
		columns, results, err := vectorsOf(chunk)
		if err != nil {
			return err
		}
		return fn(columns, Values[bool](results))
	}
	return &scalar{duckdb.TYPE_ANY, duckdb.TYPE_BOOLEAN, duckdb.ScalarFuncConfig{Volatile: true}, run}
}

func vectorsOf(chunk *duckdb.ChunkIteratorState) (columns []Vector, results Vector, err error) {
	input := chunk.GetInputChunk()
	rows := input.GetSize()
	columns = make([]Vector, input.ColumnCount())
	for i := range columns {
		vector, err := input.GetVector(i)
		if err != nil {
			return nil, results, err
		}
		columns[i] = borrow(vector, rows)
	}
	return columns, borrow(chunk.GetResultVector(), rows), nil
}

// borrow reaches the two pointers of DuckDB's C API, which the Go client keeps
// to itself. Its own accessor allocates for every value. [Engine.proveVectors] checks that they are the right ones.
func borrow(vector duckdb.Vector, rows int) Vector {
	inner := reflect.ValueOf(vector).Field(0).Elem()
	return Vector{
		inner.FieldByIndex(dataField).UnsafePointer(), inner.FieldByIndex(validityField).UnsafePointer(), rows,
	}
}

var dataField, validityField = vectorField("dataPtr"), vectorField("maskPtr")

// vectorField finds a pointer inside the client's vector, or gives nil if this version has none of that name.
func vectorField(name string) []int {
	outer := reflect.TypeFor[duckdb.Vector]()
	if outer.NumField() == 0 || outer.Field(0).Type.Kind() != reflect.Pointer {
		return nil
	}
	field, ok := outer.Field(0).Type.Elem().FieldByName(name)
	if !ok || field.Type.Kind() != reflect.UnsafePointer && field.Type.Kind() != reflect.Pointer {
		return nil
	}
	return field.Index
}

// Width is how many bytes a scalar of type t takes in a vector, or 0 if it is text or bytes.
func Width(t model.Type) int {
	if t.Kind == model.Decimal && FitsDecimal(t) {
		for width, digits := range [...]int{2: 4, 4: 9, 8: 18, 16: 38} {
			if t.Precision <= digits {
				return width
			}
		}
	}
	return storageWidths[StorageType(t)]
}

var storageWidths = map[string]int{
	"BOOLEAN": 1, "TINYINT": 1, "UTINYINT": 1, "SMALLINT": 2, "USMALLINT": 2, "INTEGER": 4, "UINTEGER": 4, "FLOAT": 4,
	"DATE":   4,
	"BIGINT": 8, "UBIGINT": 8, "DOUBLE": 8, "TIMESTAMP": 8, "TIMESTAMP_NS": 8, "HUGEINT": 16,
}

// Values views a vector as values of its [Width]. That of a NULL is meaningless.
func Values[T any](v Vector) []T { return unsafe.Slice((*T)(v.data), v.rows) }

// IsNull reports whether a row is NULL.
func (v Vector) IsNull(row int) bool {
	return v.validity != nil && *(*uint64)(unsafe.Add(v.validity, row>>6<<3))>>(row&63)&1 == 0
}

// Validity has a bit for each row, which is 0 for a NULL. It may be nil if there is none.
func (v Vector) Validity() []uint64 {
	if v.validity == nil {
		return nil
	}
	return unsafe.Slice((*uint64)(v.validity), (v.rows+63)/64)
}

// Nulls yields the rows that are NULL.
func (v Vector) Nulls(yield func(row int) bool) {
	for i, valid := range v.Validity() {
		for nulls := ^valid; nulls != 0; nulls &= nulls - 1 {
			if row := 64*i + bits.TrailingZeros64(nulls); row >= v.rows || !yield(row) {
				return
			}
		}
	}
}

// setValid marks a result as a value or NULL. The client has given every result a validity mask.
func (v Vector) setValid(row int, valid bool) {
	word := (*uint64)(unsafe.Add(v.validity, row>>6<<3))
	*word &^= 1 << (row & 63)
	if valid {
		*word |= 1 << (row & 63)
	}
}

// ShortText is the longest text that lies whole in its 16-byte cell, after four bytes of length and before zeros.
const ShortText = 12

// A textCell is duckdb_string_t. Text that is too long for it is behind a pointer in its last eight bytes.
type textCell struct {
	length uint32
	short  [ShortText]byte
}

// Bytes views the text or bytes in a row that is not NULL.
func (v Vector) Bytes(row int) []byte {
	cell := &Values[textCell](v)[row]
	if cell.length <= uint32(len(cell.short)) {
		return cell.short[:cell.length]
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&cell.short[4])), cell.length)
}

func (v Vector) text(row int) string {
	bytes := v.Bytes(row)
	return unsafe.String(unsafe.SliceData(bytes), len(bytes))
}

// setShort sets a result that fits in its cell, which spares two calls into C.
func (v Vector) setShort(row int, text string) bool {
	cell := textCell{length: uint32(len(text))}
	if copy(cell.short[:], text) < len(text) {
		return false
	}
	Values[textCell](v)[row] = cell
	return true
}
