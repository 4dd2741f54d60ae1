// Package sqlite reads SQLite files without changing them.
package sqlite

import (
	"context"
	"net/url"
	"strings"
	"sync/atomic"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/driver"
)

// A conn holds no lock between calls: each reads its own snapshot.
type conn struct {
	path   string
	params map[string]string
	idle   atomic.Pointer[handle]
}

// Open finds the file that the setting "database" names.
func Open(ctx context.Context, connection model.Connection) (driver.Conn, error) {
	c := &conn{path: connection.Params["database"], params: connection.Params}
	if uri, err := url.Parse(c.path); err == nil && uri.Scheme == "file" && c.params["uri"] != "" {
		c.path, _, _ = strings.Cut(uri.Opaque+uri.Path, "?")
	}
	if !sqldb.InMemory(c.path) {
		if _, err := sqldb.FindFile(ctx, model.SQLite, c.path); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *conn) Close() error {
	c.idle.Swap(nil).close()
	return nil
}

func (c *conn) IsIdle() bool { return true }

// fileOf returns the file that holds a source: the main one, or one that a xorq profile attaches.
func (c *conn) fileOf(source model.Source) (path string, err error) {
	catalog, schema, _ := source.Table.Parts()
	path, attached := c.params["attached."+schema]
	switch {
	case catalog == "" && attached:
		return path, nil
	case catalog == "" && (schema == "" || strings.EqualFold(schema, "main")):
		return c.path, nil
	}
	return "", sqldb.MissingTable(source)
}

func (c *conn) Schemas(ctx context.Context, reqs []model.Request) []driver.Answer {
	answers := make([]driver.Answer, len(reqs))
	askedOf := map[string][]int{}
	for i, req := range reqs {
		if path, err := c.fileOf(req.Source); err != nil {
			answers[i].Err = err
		} else {
			askedOf[path] = append(askedOf[path], i)
		}
	}
	for path, asked := range askedOf {
		err := c.read(ctx, path, func(s *snapshot) error {
			for _, i := range asked {
				answers[i] = sqldb.AnswerOf(s.answer(ctx, reqs[i]))
			}
			return ctx.Err()
		})
		if err != nil {
			for _, i := range asked {
				answers[i] = driver.Answer{Err: err}
			}
		}
	}
	return answers
}

func (c *conn) Tables(ctx context.Context) (tables []model.Table, err error) {
	err = c.read(ctx, c.path, func(s *snapshot) error {
		tables = nil
		for folded, entry := range s.relations {
			if strings.HasPrefix(folded, "sqlite_") {
				continue
			}
			table, err := s.describe(ctx, entry, model.OwnReading)
			if err != nil {
				table.Fault = driver.FaultOf(err, model.Source{})
			}
			tables = append(tables, table)
		}
		return ctx.Err()
	})
	sqldb.SortTables(tables)
	return tables, err
}
