package sqlite

import (
	"context"
	sqldriver "database/sql/driver"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"

	"github.com/mattn/go-sqlite3"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/driver"
)

// maxReads is how often to try a file that keeps changing underneath.
const maxReads = 4

// A snapshot is one read transaction on a file.
type snapshot struct {
	db        *sqlite3.SQLiteConn
	relations map[string]relation // by folded name
}

// read calls work on a consistent snapshot, and again if the file changed meanwhile.
func (c *conn) read(ctx context.Context, path string, work func(*snapshot) error) error {
	if sqldb.InMemory(path) {
		return c.withSnapshot(ctx, ":memory:", url.Values{}, work)
	}
	file, err := sqldb.FindFile(ctx, model.SQLite, path)
	if err != nil {
		return err
	}
	for range maxReads {
		if steady, err := c.readOnce(ctx, file, work); steady {
			return classify(err, path)
		}
	}
	return fmt.Errorf("sqlite database %s changed during each of %d reads; try again when it is quieter",
		path, maxReads)
}

// readOnce reports whether the file held still for as long as work needed it to.
//
// Even read-only, SQLite would create -wal and -shm files beside a WAL database
// at rest. Opening it as immutable creates nothing, but takes no lock and
// would miss a writer that arrives, so the file is checked afterwards.
func (c *conn) readOnce(ctx context.Context, file string, work func(*snapshot) error) (steady bool, err error) {
	before, err := os.Stat(file)
	if err != nil {
		return true, err
	}
	options := url.Values{"mode": {"ro"}}
	switch {
	case hasLog(file):
		return true, c.withSnapshot(ctx, file, options, work)
	case usesLog(file):
		options.Set("immutable", "1")
		err = c.withSnapshot(ctx, file, options, work)
		return unchanged(file, before) && !hasLog(file), err
	}
	// The shared lock should keep writers out, but a process loses its locks on
	// a file whenever it closes any handle to it, as usesLog does.
	steady = true
	err = c.withSnapshot(ctx, file, options, func(s *snapshot) error {
		locked, err := os.Stat(file)
		if err == nil {
			err = work(s)
			steady = unchanged(file, locked)
		}
		return err
	})
	return steady, err
}

func hasLog(file string) bool {
	_, err := os.Stat(file + "-wal")
	return !errors.Is(err, fs.ErrNotExist)
}

// usesLog reports whether the file's header puts it in WAL mode.
func usesLog(file string) bool {
	const readVersionAt, walVersion = 19, 2
	f, err := os.Open(file)
	if err != nil {
		return false // SQLite will say why
	}
	defer f.Close()
	var version [1]byte
	_, err = f.ReadAt(version[:], readVersionAt)
	return err == nil && version[0] == walVersion
}

func unchanged(file string, before fs.FileInfo) bool {
	now, err := os.Stat(file)
	return err == nil && os.SameFile(before, now) && now.Size() == before.Size() &&
		now.ModTime().Equal(before.ModTime())
}

func (c *conn) withSnapshot(ctx context.Context, file string, options url.Values, work func(*snapshot) error) error {
	h, err := c.takeHandle(ctx, file, options)
	if err != nil {
		return err
	}
	err = h.transact(ctx, work)
	if err != nil || !h.isAtRest() {
		h.close()
		return err
	}
	c.idle.Swap(h).close()
	return nil
}

// classify names the file in SQLite's own errors, which do not.
func classify(err error, path string) error {
	cause, ok := errors.AsType[sqlite3.Error](err)
	if !ok {
		return err
	}
	classified := &driver.Error{Err: fmt.Errorf("sqlite database %s: %w", path, err)}
	switch cause.Code {
	case sqlite3.ErrBusy, sqlite3.ErrLocked:
		classified.Class, classified.Hint = "LockError", "try again when its writer has finished"
	case sqlite3.ErrReadonly:
		classified.Hint = "a writer may have left it unfinished: open it once with a program that may write to it"
	}
	return classified
}

// query runs one statement and hands its rows to use. Values come as stored.
func (s *snapshot) query(ctx context.Context, statement string, use func(*sqlite3.SQLiteRows) error) error {
	stmt, err := s.db.Prepare(statement) // unlike Query, never runs a second statement
	if err != nil {
		return err
	}
	defer stmt.Close()
	result, err := stmt.(*sqlite3.SQLiteStmt).QueryContext(ctx, nil)
	if err != nil {
		return err
	}
	defer result.Close()
	rows := result.(*sqlite3.SQLiteRows)
	clear(rows.DeclTypes()) // by these the library would rewrite DATETIME and BOOLEAN values
	return use(rows)
}

// each calls use for every row of a statement. The row is reused.
func (s *snapshot) each(ctx context.Context, statement string, use func(row []sqldriver.Value)) error {
	return s.query(ctx, statement, func(rows *sqlite3.SQLiteRows) error {
		row := make([]sqldriver.Value, len(rows.Columns()))
		for {
			if more, err := next(rows, row); !more {
				return err
			}
			use(row)
		}
	})
}

func next(rows *sqlite3.SQLiteRows, row []sqldriver.Value) (more bool, err error) {
	if err = rows.Next(row); errors.Is(err, io.EOF) {
		return false, nil
	}
	return err == nil, err
}
