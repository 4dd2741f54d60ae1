// Package duckdb reads DuckDB files, attached read-only.
package duckdb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
)

// A conn holds nothing open, since an attached file keeps its writers out.
type conn struct {
	path string // as given
	file string // absolute; "" for a database in memory
}

// Open finds the file that the setting "database" names.
func Open(ctx context.Context, connection model.Connection) (_ driver.Conn, err error) {
	c := &conn{path: connection.Params["database"]}
	if model.IsMotherDuck(c.path) {
		return nil, &driver.Error{Class: "UnsupportedError", Err: errors.New("driftline has no driver for MotherDuck")}
	}
	if !sqldb.InMemory(c.path) {
		if c.file, err = sqldb.FindFile(ctx, model.DuckDB, c.path); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *conn) Close() error { return nil }

// A session is a DuckDB of its own that holds only the file, under its usual
// name. So a query or view can neither see nor disturb the other side of a comparison.
type session struct {
	db       *sql.Conn
	database string
}

func (c *conn) read(ctx context.Context, work func(*session) error) error {
	private, err := embedded.Open(ctx, embedded.Options{})
	if err != nil {
		return err
	}
	defer private.Close()
	db, err := private.DB.Conn(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	s := &session{db: db, database: "memory"}
	if c.file != "" {
		s.database = databaseName(c.path)
		if _, err := db.ExecContext(ctx,
			embedded.AttachReadOnly(c.file, sqldb.Quote(s.database))+"; USE "+sqldb.Quote(s.database)); err != nil {
			return c.classify(err)
		}
	}
	if err := s.confine(ctx); err != nil {
		return err
	}
	if err := s.protectViews(ctx); err != nil {
		return err
	}
	return errors.Join(work(s), ctx.Err())
}

// databaseName is the name that DuckDB itself gives to a file.
func databaseName(path string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(filepath.Base(path), "."), ".")
	if slices.Contains([]string{"", "main", "memory", "system", "temp"}, sqldb.FoldASCII(name)) {
		name += "_db"
	}
	return name
}

func (c *conn) classify(err error) error {
	classified := &driver.Error{Err: fmt.Errorf("cannot open duckdb database %s: %w", c.path, err)}
	if strings.Contains(err.Error(), "Could not set lock") {
		classified.Class, classified.Hint = "LockError", "try again when its writer has closed it"
	}
	return classified
}

// each scans every row of a query into fields, and calls use.
func (s *session) each(ctx context.Context, query string, fields []any, use func()) error {
	rows, err := s.db.QueryContext(ctx, query)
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
