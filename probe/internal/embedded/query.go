package embedded

import (
	"context"
	"errors"
	"strings"

	"github.com/duckdb/duckdb-go/v2"

	"driftline/model/redact"
)

// Each scans every row of a query into fields, and calls use.
func (e *Engine) Each(ctx context.Context, query string, fields []any, use func()) error {
	rows, err := e.DB.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		use()
	}
	return rows.Err()
}

// ExpectColumns readies the engine for statements over this many columns.
func (e *Engine) ExpectColumns(ctx context.Context, columns int) error {
	const wide = 100
	if columns > wide { // each of these passes takes the square of their number
		if _, err := e.DB.ExecContext(ctx, "SET disabled_optimizers = "+
			"'common_subexpressions,projection_placement,compressed_materialization'"); err != nil {
			return err
		}
	}
	return e.lowerLimit(ctx, columns)
}

// PauseOptimizer has statements run as they are written, until resume is called. That changes only their speed.
func (e *Engine) PauseOptimizer(ctx context.Context) (resume func()) {
	_, _ = e.DB.ExecContext(ctx, "SET GLOBAL enable_optimizer = false")
	return func() { _, _ = e.DB.ExecContext(context.WithoutCancel(ctx), "RESET GLOBAL enable_optimizer") }
}

// errorText words an error of the engine for people: without its SQL, and with what to try.
func (e *Engine) errorText(err error) string {
	fault, ok := errors.AsType[*duckdb.Error](err)
	if !ok {
		return err.Error()
	}
	message, _, _ := strings.Cut(err.Error(), "\n\n")
	switch {
	case isDiskFull(message):
		return "the disk that holds " + e.dir + " is full; free some space, or set TMPDIR to a folder on another disk"
	case fault.Type == duckdb.ErrorTypeOutOfMemory:
		message, _, _ = strings.Cut(message, "\n")
		return message + "; raise --memory-limit"
	}
	return strings.ReplaceAll(strings.TrimSpace(message), "\n", " ") // a suggestion has a line of its own
}

// WithAdvice is errorText as an error, which is known to quote no row if memory or the disk ran out.
func (e *Engine) WithAdvice(err error) error {
	fault, ok := errors.AsType[*duckdb.Error](err)
	if !ok {
		return err
	}
	advised := errors.New(e.errorText(err))
	if fault.Type == duckdb.ErrorTypeOutOfMemory || fault.Type == duckdb.ErrorTypeIO && isDiskFull(fault.Msg) {
		return redact.NoValues(advised)
	}
	return advised
}

func isDiskFull(message string) bool {
	return strings.Contains(message, "No space left on device") || strings.Contains(message, "max_temp_directory_size")
}
