// Package workspace runs a comparison's statements in the embedded DuckDB, and reports on their progress.
package workspace

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"driftline/model/compare"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
)

// A Workspace is the embedded DuckDB of one comparison. Its log gets each statement's purpose, and never its SQL.
type Workspace struct {
	Engine  *embedded.Engine
	Dialect *rowsql.Embedded
	Log     *slog.Logger

	mu       sync.Mutex
	progress compare.Progress
	report   func(compare.Progress)
}

// New returns the workspace in an engine. The log and the function for progress may be nil.
func New(engine *embedded.Engine, log *slog.Logger, report func(compare.Progress)) *Workspace {
	return &Workspace{
		Engine:  engine,
		Dialect: rowsql.NewEmbedded(engine),
		Log:     cmp.Or(log, slog.New(slog.DiscardHandler)),
		report:  report,
	}
}

// ExecOnce runs a statement that must not run twice, such as one that calls a sieve.
func (w *Workspace) ExecOnce(ctx context.Context, purpose, statement string) error {
	defer w.Timed(ctx, purpose)()
	_, err := w.Engine.DB.ExecContext(ctx, statement)
	return err
}

// Exec runs a statement. If that runs out of memory and more can be had or spared, it runs again.
func (w *Workspace) Exec(ctx context.Context, purpose, statement string) error {
	return w.withMemory(ctx, func() error { return w.ExecOnce(ctx, purpose, statement) })
}

// Scan is Exec for a query that gives one row.
func (w *Workspace) Scan(ctx context.Context, purpose, query string, fields ...any) error {
	defer w.Timed(ctx, purpose)()
	return w.withMemory(ctx, func() error { return w.Engine.DB.QueryRowContext(ctx, query).Scan(fields...) })
}

// Drop frees the memory of tables early. Closing the engine frees it anyway, so a failure does no harm.
func (w *Workspace) Drop(ctx context.Context, tables ...string) {
	for _, table := range tables {
		_ = w.ExecOnce(context.WithoutCancel(ctx), "freeing memory", rowsql.Drop(table))
	}
}

func (w *Workspace) withMemory(ctx context.Context, run func() error) error {
	err := run()
	for embedded.OutOfMemory(err) && (w.Engine.Grow(ctx) || w.Engine.UseOneThread(ctx)) {
		err = run()
	}
	return err
}

// Timed logs how long it is until done is called.
func (w *Workspace) Timed(ctx context.Context, purpose string) (done func()) {
	start := time.Now()
	return func() { w.Log.InfoContext(ctx, fmt.Sprintf("%s took %.3f s", purpose, time.Since(start).Seconds())) }
}

// Advance changes the progress and reports it.
func (w *Workspace) Advance(change func(*compare.Progress)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change(&w.progress)
	if w.report != nil {
		w.report(w.progress)
	}
}

// ReportTo changes the function that is told of progress.
func (w *Workspace) ReportTo(report func(compare.Progress)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.report = report
}

// Begin reports a new stage.
func (w *Workspace) Begin(stage string) { w.Advance(func(p *compare.Progress) { p.Stage = stage }) }
