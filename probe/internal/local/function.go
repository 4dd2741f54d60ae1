package local

import (
	"context"

	"github.com/duckdb/duckdb-go/v2"
)

// A Function computes text from text that is not NULL, or gives NULL with
// false. It runs on many threads at once, and must not keep its arguments.
type Function func(args []string) (result string, ok bool)

// Define makes fn callable from SQL, under a new name that starts with prefix.
func (e *Engine) Define(prefix string, fn Function) (name string, err error) {
	text, err := duckdb.NewTypeInfo(duckdb.TYPE_VARCHAR)
	if err != nil {
		return "", err
	}
	return e.register(prefix, &scalar{
		config: duckdb.ScalarFuncConfig{VariadicTypeInfo: text, ResultTypeInfo: text, SpecialNullHandling: true},
		run:    fn.apply,
	})
}

func (e *Engine) register(prefix string, fn *scalar) (name string, err error) {
	conn, err := e.DB.Conn(context.Background())
	if err != nil {
		return "", err
	}
	defer conn.Close()
	name = e.NewName(prefix + "_")
	return name, duckdb.RegisterScalarUDF(conn, name, fn)
}

type scalar struct {
	config duckdb.ScalarFuncConfig
	run    duckdb.ChunkContextExecutorFn
}

func (s *scalar) Config() duckdb.ScalarFuncConfig { return s.config }

func (s *scalar) Executor() duckdb.ScalarFuncExecutor {
	return duckdb.ScalarFuncExecutor{ChunkContextExecutor: s.run}
}

func (fn Function) apply(_ context.Context, chunk *duckdb.ChunkIteratorState) error {
	columns := make([]duckdb.VectorView[string], chunk.ColumnCount())
	for i := range columns {
		vector, err := chunk.GetInputChunk().GetVector(i)
		if err != nil {
			return err
		}
		if columns[i], err = duckdb.GetVectorView[string](vector); err != nil {
			return err
		}
	}
	results, err := duckdb.GetVectorWriter[string](chunk.GetResultVector())
	args := make([]string, len(columns))
	for row := 0; row < results.Len() && err == nil; row++ {
		result, ok := "", true
		for i := 0; i < len(columns) && ok; i++ {
			if args[i], ok, err = columns[i].GetValueBorrowed(row); err != nil {
				return err
			}
		}
		if ok {
			result, ok = fn(args)
		}
		if ok {
			err = results.Set(row, result)
		} else {
			err = results.SetNull(row)
		}
	}
	return err
}
