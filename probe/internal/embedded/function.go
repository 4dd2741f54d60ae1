package embedded

import (
	"context"

	"github.com/duckdb/duckdb-go/v2"
)

// A Function computes text from text that is not NULL, or gives NULL with
// false. It runs on many threads at once, and must not keep its arguments.
// Equal arguments must give equal results, since it may not be called again for them.
type Function func(args []string) (result string, ok bool)

// An IntegerFunction is a [Function] that gives a BIGINT.
type IntegerFunction func(args []string) (result int64, ok bool)

// A Definable is a [Function], an [IntegerFunction] or a [Predicate].
type Definable interface{ scalar() *scalar }

func (fn Function) scalar() *scalar {
	return &scalar{takes: duckdb.TYPE_VARCHAR, gives: duckdb.TYPE_VARCHAR, run: fn.runner()}
}

func (fn IntegerFunction) scalar() *scalar {
	return &scalar{takes: duckdb.TYPE_VARCHAR, gives: duckdb.TYPE_BIGINT, run: fn.runner()}
}

// Define makes fn callable from SQL, under a new name that starts with prefix.
func (e *Engine) Define(prefix string, fn Definable) (name string, err error) {
	if err := e.ReadyFunctions(); err != nil {
		return "", err
	}
	return e.register(prefix, fn.scalar())
}

func (e *Engine) register(prefix string, fn *scalar) (name string, err error) {
	fn.config.SpecialNullHandling = true
	if fn.config.VariadicTypeInfo, err = duckdb.NewTypeInfo(fn.takes); err != nil {
		return "", err
	}
	if fn.config.ResultTypeInfo, err = duckdb.NewTypeInfo(fn.gives); err != nil {
		return "", err
	}
	conn, err := e.DB.Conn(context.Background())
	if err != nil {
		return "", err
	}
	defer conn.Close()
	name = e.NewName(prefix + "_")
	return name, duckdb.RegisterScalarUDF(conn, name, fn)
}

type scalar struct {
	takes, gives duckdb.Type
	config       duckdb.ScalarFuncConfig
	run          duckdb.ChunkContextExecutorFn
}

func (s *scalar) Config() duckdb.ScalarFuncConfig { return s.config }

func (s *scalar) Executor() duckdb.ScalarFuncExecutor {
	return duckdb.ScalarFuncExecutor{ChunkContextExecutor: s.run, ScalarBinder: bindNothing}
}

// bindNothing gives a call its context when it is bound. Otherwise duckdb-go sets
// that on first use, with no lock, from every thread that runs the call.
func bindNothing(context.Context, []duckdb.ScalarUDFArg) (context.Context, error) {
	return context.Background(), nil
}

func (fn Function) runner() duckdb.ChunkContextExecutorFn {
	memo := newMemo()
	return func(_ context.Context, chunk *duckdb.ChunkIteratorState) error {
		writer, err := duckdb.GetVectorWriter[string](chunk.GetResultVector())
		if err != nil {
			return err
		}
		return eachRow[Cell](chunk, memo, func(results Vector, row int, args []string) (ok, isInCell bool) {
			result, ok := fn(args)
			if ok && !results.setShort(row, result) {
				_ = writer.Set(row, result) // fails only for a row that is out of range
				return true, false
			}
			return ok, true
		})
	}
}

func (fn IntegerFunction) runner() duckdb.ChunkContextExecutorFn {
	memo := newMemo()
	return func(_ context.Context, chunk *duckdb.ChunkIteratorState) error {
		return eachRow[int64](chunk, memo, func(results Vector, row int, args []string) (ok, isInCell bool) {
			Values[int64](results)[row], ok = fn(args)
			return ok, true
		})
	}
}

// A computation sets a row's result. It reports whether there is one, and whether that is whole in its cell.
type computation func(results Vector, row int, args []string) (ok, isInCell bool)

// eachRow gives NULL for a row with a NULL argument, or for which compute sets no result.
func eachRow[Result Cell | int64](chunk *duckdb.ChunkIteratorState, memo *memo, compute computation) error {
	columns, results, err := vectorsOf(chunk)
	if err != nil {
		return err
	}
	args := make([]string, len(columns))
	computeRow := func(row int) (ok, isInCell bool) {
		for i := range columns {
			if columns[i].IsNull(row) {
				return false, true
			}
			args[i] = columns[i].text(row)
		}
		return compute(results, row, args)
	}
	if len(columns) == 1 && memo.isWorthwhile(results.rows) {
		recallOrCompute[Result](memo, columns[0], results, computeRow)
		return nil
	}
	for row := range results.rows {
		ok, _ := computeRow(row)
		results.setValid(row, ok)
	}
	return nil
}
