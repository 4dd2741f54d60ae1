// Package history keeps each schema that probes saw, and the number that each rule of a data
// contract measured, in one SQLite file. It holds no row value and no secret.
package history

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/mattn/go-sqlite3"
)

const (
	version       = 2
	applicationID = 0x64726674 // "drft"
	// busyMilliseconds is how long a run waits for another run's lock.
	busyMilliseconds = 1000
)

// A source's periods are in the order of their ids. Times are Unix milliseconds.
const tables = `
	CREATE TABLE sources (
		key    BLOB PRIMARY KEY,
		name   TEXT NOT NULL,
		latest INTEGER NOT NULL REFERENCES periods
	) WITHOUT ROWID;
	CREATE TABLE periods (
		id         INTEGER PRIMARY KEY,
		source     BLOB NOT NULL,
		schema     BLOB NOT NULL REFERENCES schemas,
		first_seen INTEGER NOT NULL,
		last_seen  INTEGER NOT NULL
	);
	CREATE INDEX periods_of_source ON periods (source);
	CREATE TABLE schemas (
		digest  BLOB PRIMARY KEY,
		columns TEXT -- JSON, or NULL for a table that was gone
	)`

// A Log is the path of a history. It holds nothing open, and is safe for concurrent use.
type Log string

// A session is one connection to a log.
type session struct {
	*sql.Conn
	ctx   context.Context
	empty bool // whether the file has no tables yet
	// version is the format that the file has.
	version int
}

// use opens the file in one of SQLite's modes. It never writes to another program's file, or to a newer version's.
func (l Log) use(ctx context.Context, mode string, work func(*session) error) (err error) {
	defer func() { err = l.withAdvice(err) }()
	path, err := filepath.Abs(string(l))
	if err != nil {
		return err
	}
	address := url.URL{Path: filepath.ToSlash(path)}
	db, err := sql.Open("sqlite3", fmt.Sprintf("file:%s?mode=%s&_busy_timeout=%d&_txlock=immediate",
		address.EscapedPath(), mode, busyMilliseconds))
	if err != nil {
		return err
	}
	defer db.Close()
	s := &session{ctx: ctx}
	if s.Conn, err = db.Conn(ctx); err != nil {
		return err
	}
	defer s.Close()
	if err := s.checkFormat(); err != nil {
		return err
	}
	return work(s)
}

// read is use for a file that need not exist.
func (l Log) read(ctx context.Context, work func(*session) error) error {
	if _, err := os.Stat(string(l)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	// Only a connection that may write can roll back what a killed run left.
	return l.use(ctx, "rw", func(s *session) error {
		if s.empty {
			return nil
		}
		return work(s)
	})
}

func (s *session) checkFormat() error {
	var application, written, objects int
	const query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) FROM " +
		"pragma_application_id, pragma_user_version"
	err := s.QueryRowContext(s.ctx, query).Scan(&application, &written, &objects)
	s.version = written
	switch s.empty = objects == 0 && written == 0; {
	case err != nil || s.empty:
		return err
	case written > version:
		return fmt.Errorf("it is from a newer driftline (format %d, and this one reads %d); upgrade driftline",
			written, version)
	case application != applicationID:
		return errors.New("it is another program's database; move it away to start a history")
	}
	return nil
}

func (l Log) withAdvice(err error) error {
	if err == nil {
		return nil
	}
	switch cause, _ := errors.AsType[sqlite3.Error](err); cause.Code {
	case sqlite3.ErrBusy:
		err = errors.New("another program has it locked")
	case sqlite3.ErrNotADB, sqlite3.ErrCorrupt, sqlite3.ErrError:
		err = damaged(err)
	}
	return fmt.Errorf("cannot use the history in %s: %w", l, err)
}

func damaged(err error) error {
	return fmt.Errorf("it is damaged (%w); move it away to start a new one", err)
}

// write runs work in one transaction, with SQLite's setting of that name for syncing.
func (s *session) write(synchronous string, work func() error) error {
	_, err := s.ExecContext(s.ctx, "PRAGMA synchronous = "+synchronous+"; BEGIN IMMEDIATE")
	if err == nil {
		err = work()
	}
	if err == nil {
		_, err = s.ExecContext(s.ctx, "COMMIT")
	}
	return err // closing the connection rolls back
}

// each scans every row of a query into fields, and calls use.
func (s *session) each(query string, args, fields []any, use func() error) error {
	rows, err := s.QueryContext(s.ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if err := use(); err != nil {
			return err
		}
	}
	return rows.Err()
}
