package embedded

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
)

// The layout of a vector is fixed when the program is built, so one engine proves it for all.
var vectorsAreProven atomic.Bool

var errVectorLayout = errors.New("this build of driftline misreads DuckDB's vectors; " +
	"build it with the version of duckdb-go that its go.mod names")

// ReadyFunctions makes sure that Go functions can be defined. It takes a few milliseconds, once.
func (e *Engine) ReadyFunctions() error {
	if vectorsAreProven.Load() {
		return nil
	}
	if err := e.proveVectors(); err != nil {
		return err
	}
	vectorsAreProven.Store(true)
	return nil
}

// proveVectors sends values through every way in which [Vector] reads or writes the engine's memory: numbers,
// short and long text, and NULLs in more than one word of the mask. Misread values could look equal.
func (e *Engine) proveVectors() error {
	if dataField == nil || validityField == nil {
		return errVectorLayout
	}
	same := Function(func(args []string) (string, bool) { return args[0], true })
	echo, err := e.register("driftline_echo", same.scalar())
	if err != nil {
		return err
	}
	isOfLength := Predicate(func(columns []Vector, passes []bool) error {
		text, lengths := columns[0], Values[int64](columns[1])
		for row := range passes {
			passes[row] = text.IsNull(row) || int64(len(text.Bytes(row))) == lengths[row]
		}
		return nil
	})
	hasLength, err := e.register("driftline_has_length", isOfLength.scalar())
	if err != nil {
		return err
	}
	const rows = 130
	query := fmt.Sprintf("SELECT count(*) FROM (SELECT i, CASE WHEN i %% 7 > 0 THEN repeat(chr(48 + i::INT %% 64), i) "+
		"END AS text FROM range(%d) r(i)) WHERE %s(text) IS NOT DISTINCT FROM text AND %s(text, i)",
		rows, echo, hasLength)
	var whole int
	if err := e.DB.QueryRowContext(context.Background(), query).Scan(&whole); err != nil {
		return err
	}
	if whole != rows {
		return errVectorLayout
	}
	return nil
}
