// Package embedded is the embedded DuckDB in which rows are compared.
package embedded

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/duckdb/duckdb-go/v2"
)

// Options bound what an engine may use.
type Options struct {
	MemoryLimit int64 // bytes; 0 leaves it to DuckDB
}

// An Engine is a private DuckDB with a temporary folder to spill into.
type Engine struct {
	DB       *sql.DB
	dir      string
	names    atomic.Int64
	loaded   atomic.Int64 // cells
	budget   budget
	attached attachments
	copies   sync.Map // see [Engine.CopyOf]
}

// Open starts an engine that downloads nothing.
func Open(ctx context.Context, opts Options) (*Engine, error) {
	dir, err := os.MkdirTemp("", "driftline-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	settings := url.Values{
		"autoinstall_known_extensions": {"false"},
		"autoload_known_extensions":    {"false"},
		"enable_external_file_cache":   {"false"},
		"temp_directory":               {filepath.Join(dir, "spill")},
	}
	limit := engineShare(max(opts.MemoryLimit, 0))
	if limit > 0 {
		settings.Set("memory_limit", strconv.FormatInt(limit, 10)+"B")
	}
	connector, err := duckdb.NewConnector("?"+settings.Encode(), nil)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	engine := &Engine{DB: sql.OpenDB(connector), dir: dir, budget: budget{limit: limit, ceiling: limit}}
	engine.attached.files = map[string]attachedFile{}
	if _, err := engine.DB.ExecContext(ctx, "SET GLOBAL TimeZone = 'UTC'"); err != nil {
		return nil, errors.Join(err, engine.Close())
	}
	return engine, nil
}

// NewName returns an identifier that nothing in the engine has yet.
func (e *Engine) NewName(prefix string) string {
	return prefix + strconv.FormatInt(e.names.Add(1), 10)
}

// TempPath returns an unused path that Close removes.
func (e *Engine) TempPath(suffix string) string { return filepath.Join(e.dir, e.NewName("f")+suffix) }

// Abandon is Close, without the milliseconds of waiting for the engine to free its memory.
// It waits all the same if that would let writers into a file.
func (e *Engine) Abandon() error {
	e.attached.mu.Lock()
	holdsFiles := len(e.attached.files) > 0
	e.attached.mu.Unlock()
	if holdsFiles {
		return e.Close()
	}
	go e.DB.Close()
	return os.RemoveAll(e.dir)
}

// Close stops the engine and removes its files.
func (e *Engine) Close() error { return errors.Join(e.DB.Close(), os.RemoveAll(e.dir)) }
