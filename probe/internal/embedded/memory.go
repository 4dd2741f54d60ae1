package embedded

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/duckdb/duckdb-go/v2"
)

// budget is what an engine may hold. With no limit from the user, it starts at
// what keeps a spilling join quick, and rises to DuckDB's own limit if a statement needs more.
type budget struct {
	limit, ceiling int64
	hasOneThread   bool
}

// overhead is what the process takes beyond DuckDB's count: code, stacks and the allocator's slack.
const overhead = 256 << 20

// engineShare is the part of a user's limit that is left for rows.
func engineShare(limit int64) int64 { return limit - min(overhead, limit/4) }

// lowerLimit makes the engine spill early from now on, unless the user set a limit.
// Each thread needs room for a row group of every column, which cannot be spilled.
func (e *Engine) lowerLimit(ctx context.Context, columns int) error {
	if e.budget.limit > 0 {
		return nil
	}
	const ownLimit = "SELECT parse_formatted_bytes(current_setting('memory_limit'))"
	if err := e.DB.QueryRowContext(ctx, ownLimit).Scan(&e.budget.ceiling); err != nil {
		return err
	}
	e.budget.limit = min(e.budget.ceiling, 3<<29+int64(runtime.NumCPU())*(128<<20+int64(columns)<<21))
	if err := e.setLimit(ctx, e.budget.limit); err != nil {
		e.budget.limit = e.budget.ceiling // what it holds already cannot be spilled
	}
	return ctx.Err()
}

// Grow lifts the limit that lowerLimit set, and reports whether there was one.
func (e *Engine) Grow(ctx context.Context) bool {
	if e.budget.limit >= e.budget.ceiling {
		return false
	}
	e.budget.limit = e.budget.ceiling
	return e.setLimit(ctx, e.budget.limit) == nil
}

// UseOneThread spares the memory that each other thread holds, and reports whether there were others.
func (e *Engine) UseOneThread(ctx context.Context) bool {
	if e.budget.hasOneThread {
		return false
	}
	e.budget.hasOneThread = true
	_, err := e.DB.ExecContext(ctx, "SET threads = 1")
	return err == nil
}

// Reserve takes bytes out of the engine's budget until release is called, if it can spare them.
func (e *Engine) Reserve(ctx context.Context, bytes int64) (release func(), ok bool) {
	if bytes > e.budget.ceiling/3*2 {
		return nil, false
	}
	if e.setLimit(ctx, min(e.budget.limit, e.budget.ceiling-bytes)) != nil {
		return nil, false
	}
	return func() { _ = e.setLimit(context.WithoutCancel(ctx), e.budget.limit) }, true // raising a limit cannot fail
}

func (e *Engine) setLimit(ctx context.Context, bytes int64) error {
	_, err := e.DB.ExecContext(ctx, fmt.Sprintf("SET memory_limit = '%dB'", bytes))
	return err
}

// OutOfMemory reports whether a statement failed for lack of memory.
func OutOfMemory(err error) bool {
	fault, ok := errors.AsType[*duckdb.Error](err)
	return ok && fault.Type == duckdb.ErrorTypeOutOfMemory
}
