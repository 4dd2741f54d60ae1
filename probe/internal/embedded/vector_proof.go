package embedded

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// The layout of a vector is fixed when the program is built, so the first engine to open proves it for all.
var (
	vectorProof sync.Once
	vectorFault error
)

var errVectorLayout = errors.New("this build of driftline misreads DuckDB's vectors; " +
	"build it with the version of duckdb-go that its go.mod names")

// proveVectors sends values through every way in which [Vector] reads or writes the engine's memory: numbers,
// short and long text, and NULLs in more than one word of the mask. Misread values could look equal.
func (e *Engine) proveVectors() error {
	if dataField == nil || validityField == nil {
		return errVectorLayout
	}
	echo, err := e.Define("driftline_echo", Function(func(args []string) (string, bool) { return args[0], true }))
	if err != nil {
		return err
	}
	hasLength, err := e.DefinePredicate("driftline_has_length", func(columns []Vector, passes []bool) error {
		text, lengths := columns[0], Values[int64](columns[1])
		for row := range passes {
			passes[row] = text.IsNull(row) || int64(len(text.Bytes(row))) == lengths[row]
		}
		return nil
	})
	if err != nil {
		return err
	}
	const rows = 130
	query := fmt.Sprintf("SELECT count(*) FROM (SELECT i, CASE WHEN i %% 7 > 0 THEN repeat(chr(48 + i::INT %% 64), i) "+
		"END AS text FROM range(%d) r(i)) WHERE %s(text) IS NOT DISTINCT FROM text AND %s(text, i)",
		rows, echo, hasLength)
	var whole int
	// It takes a moment, and its answer is kept, so one caller's cancelling must not spoil it.
	if err := e.DB.QueryRowContext(context.Background(), query).Scan(&whole); err != nil || whole != rows {
		return errors.Join(errVectorLayout, err)
	}
	return nil
}
