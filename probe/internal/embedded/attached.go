package embedded

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
)

// attachments are the DuckDB files that an engine reads in place. Each keeps its writers out while it is attached.
type attachments struct {
	mu    sync.Mutex
	files map[string]attachedFile // by the name of the database
}

type attachedFile struct{ path, version string }

// ErrFileChanged means that a file was written while it was detached.
var ErrFileChanged = errors.New("a DuckDB file has changed since it was compared; compare it again")

// AttachReadOnly is the statement that attaches a DuckDB file under a quoted name, unless that is done.
func AttachReadOnly(path, name string) string {
	return fmt.Sprintf("ATTACH IF NOT EXISTS %s AS %s (TYPE duckdb, READ_ONLY)", Literal(path), name)
}

// AttachFile attaches a DuckDB file for reading, under a name that needs no quotes.
func (e *Engine) AttachFile(ctx context.Context, path, name string) error {
	e.attached.mu.Lock()
	defer e.attached.mu.Unlock()
	if _, err := e.DB.ExecContext(ctx, AttachReadOnly(path, name)); err != nil {
		return err
	}
	e.attached.files[name] = attachedFile{path, versionOf(path)}
	return nil
}

// DetachFiles lets writers into the attached files. Views of their tables fail until [Engine.ReattachFiles].
func (e *Engine) DetachFiles(ctx context.Context) (err error) {
	e.attached.mu.Lock()
	defer e.attached.mu.Unlock()
	for name := range e.attached.files {
		_, failure := e.DB.ExecContext(ctx, "DETACH DATABASE IF EXISTS "+name)
		err = errors.Join(err, failure)
	}
	return err
}

// ReattachFiles undoes [Engine.DetachFiles], or returns [ErrFileChanged].
func (e *Engine) ReattachFiles(ctx context.Context) error {
	e.attached.mu.Lock()
	defer e.attached.mu.Unlock()
	for name, file := range e.attached.files {
		_, err := e.DB.ExecContext(ctx, AttachReadOnly(file.path, name))
		if versionOf(file.path) != file.version { // only now are its writers kept out
			return ErrFileChanged
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// versionOf changes with any write to a database, which may have reached only its log.
func versionOf(path string) (version string) {
	for _, file := range []string{path, path + ".wal"} {
		if info, err := os.Stat(file); err == nil {
			version += fmt.Sprintln(info.Size(), info.ModTime().UnixNano())
		}
	}
	return version
}
