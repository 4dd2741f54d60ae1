package local

import (
	"context"
	"reflect"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2"

	"driftline/model"
)

// A Predicate judges a batch of rows, setting an element of passes for each.
// It runs on many threads at once, and once for each row.
type Predicate func(columns []Vector, passes []bool) error

// A Vector is one column of a batch, in the engine's own memory. It is valid during the call.
type Vector struct {
	data, validity unsafe.Pointer
	rows           int
}

// DefinePredicate makes fn callable from SQL with any scalars, under a new name that starts with prefix.
func (e *Engine) DefinePredicate(prefix string, fn Predicate) (name string, err error) {
	config := duckdb.ScalarFuncConfig{Volatile: true, SpecialNullHandling: true}
	if config.VariadicTypeInfo, err = duckdb.NewTypeInfo(duckdb.TYPE_ANY); err != nil {
		return "", err
	}
	if config.ResultTypeInfo, err = duckdb.NewTypeInfo(duckdb.TYPE_BOOLEAN); err != nil {
		return "", err
	}
	return e.register(prefix, &scalar{config: config, run: func(_ context.Context, chunk *duckdb.ChunkIteratorState) error {
		input := chunk.GetInputChunk()
		rows, columns := input.GetSize(), make([]Vector, input.ColumnCount())
		for i := range columns {
			vector, err := input.GetVector(i)
			if err != nil {
				return err
			}
			columns[i] = borrow(vector, rows)
		}
		return fn(columns, Values[bool](borrow(chunk.GetResultVector(), rows)))
	}})
}

// borrow reaches the two pointers of DuckDB's C API, which the Go client keeps
// to itself. Its own accessor allocates for every value, and is ten times slower.
func borrow(vector duckdb.Vector, rows int) Vector {
	inner := reflect.ValueOf(vector).Field(0).Elem()
	return Vector{inner.FieldByName("dataPtr").UnsafePointer(), inner.FieldByName("maskPtr").UnsafePointer(), rows}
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
	"BOOLEAN": 1, "TINYINT": 1, "UTINYINT": 1, "SMALLINT": 2, "USMALLINT": 2, "INTEGER": 4, "UINTEGER": 4, "FLOAT": 4, "DATE": 4,
	"BIGINT": 8, "UBIGINT": 8, "DOUBLE": 8, "TIMESTAMP": 8, "TIMESTAMP_NS": 8, "HUGEINT": 16,
}

// Values views a vector as values of its [Width]. That of a NULL is meaningless.
func Values[T any](v Vector) []T { return unsafe.Slice((*T)(v.data), v.rows) }

// IsNull reports whether a row is NULL.
func (v Vector) IsNull(row int) bool {
	return v.validity != nil && *(*uint64)(unsafe.Add(v.validity, row>>6<<3))>>(row&63)&1 == 0
}

// Bytes views the text or bytes in a row that is not NULL.
func (v Vector) Bytes(row int) []byte {
	const size, longestInline = 16, 12 // as duckdb.h declares duckdb_string_t
	cell := unsafe.Add(v.data, row*size)
	length := *(*uint32)(cell)
	if length <= longestInline {
		return unsafe.Slice((*byte)(unsafe.Add(cell, 4)), length)
	}
	return unsafe.Slice(*(**byte)(unsafe.Add(cell, 8)), length)
}
