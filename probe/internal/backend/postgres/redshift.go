package postgres

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
)

// Redshift speaks Postgres's protocol, but has few of its settings and no arrays.
const (
	redshiftSettings = "SET LOCAL timezone TO 'UTC'; SET LOCAL datestyle TO 'ISO, MDY'; " +
		"SET LOCAL extra_float_digits TO 2"
	whereAmIRedshift = "SELECT current_database(), current_user, current_setting('search_path')"
	// Without this, Redshift lowers even a quoted name.
	keepCase = "SELECT set_config('enable_case_sensitive_identifier', 'true', true)"
)

type redshiftConn struct{ conn *conn }

// OpenRedshift connects as [Open] does, on port 5439 by default, and can sign in through IAM.
func OpenRedshift(ctx context.Context, connection model.Connection) (driver.Conn, error) {
	params, err := withIAM(ctx, connection.Params)
	if err != nil {
		return nil, err
	}
	params["port"] = cmp.Or(params["port"], "5439")
	c, err := connect(ctx, model.Redshift, params)
	if err != nil {
		return nil, err
	}
	return redshiftConn{c}, nil
}

func (c redshiftConn) Close() error { return c.conn.Close() }

// read calls work in a transaction that is rolled back. To plan a query on a table in a datashare, Redshift notes
// that table in its own catalog, which a read-only transaction forbids. Only after that refusal is there a plain one.
func (c redshiftConn) read(ctx context.Context, work func(*session) error) error {
	err := c.within(ctx, "BEGIN READ ONLY", work)
	if answer, ok := errors.AsType[*pgconn.PgError](err); ok &&
		strings.Contains(answer.Message, "Failed to incorporate external table") &&
		strings.Contains(answer.Message+answer.Detail, "transaction is read-only") {
		return c.within(ctx, "BEGIN", work)
	}
	return err
}

func (c redshiftConn) within(ctx context.Context, opening string, work func(*session) error) error {
	s := &session{db: c.conn.db, builtIn: c.conn.builtIn}
	var user, path string
	err := c.conn.start(ctx, opening+"; "+redshiftSettings)
	if err == nil {
		err = s.db.QueryRow(ctx, whereAmIRedshift, pgx.QueryExecModeExec).Scan(&s.database, &user, &path)
	}
	if err == nil {
		s.wholePath = parseSearchPath(path, user)
		err = work(s)
	}
	return c.conn.end(ctx, err)
}

func (c redshiftConn) catalog(ctx context.Context, names []string) (tables *catalog, err error) {
	err = c.read(ctx, func(s *session) error {
		tables, err = s.readRedshiftCatalog(ctx, names)
		return err
	})
	return tables, err
}

func (c redshiftConn) Schemas(ctx context.Context, reqs []model.Request) []driver.Answer {
	sources := make([]model.Source, len(reqs))
	for i, req := range reqs {
		sources[i] = req.Source
	}
	tables, err := c.catalog(ctx, tableNames(sources...))
	if err != nil {
		return driver.AnswerAll(len(reqs), err)
	}
	answers := make([]driver.Answer, len(reqs))
	for i, req := range reqs {
		r, err := c.describe(ctx, tables, req.Source)
		for at, column := range r.Schema {
			if req.Reading == model.XorqReading {
				r.Schema[at].Type = xorqRedshift(column)
			}
		}
		answers[i] = sqldb.AnswerOf(r, err)
	}
	return answers
}

func (c redshiftConn) describe(
	ctx context.Context, tables *catalog, source model.Source,
) (table model.Table, err error) {
	if source.Query == "" {
		return c.find(ctx, tables, source)
	}
	err = c.read(ctx, func(s *session) error {
		r, types, err := s.redshiftResult(ctx, source.Query)
		table = r.typed(types, model.OwnReading)
		return err
	})
	return table, err
}

func (c redshiftConn) Tables(ctx context.Context) ([]model.Table, error) {
	tables, err := c.catalog(ctx, nil)
	if err != nil {
		return nil, err
	}
	return tables.list(), nil
}

func (c redshiftConn) Attach(
	ctx context.Context, engine *embedded.Engine, req driver.AttachRequest,
) (loaded embedded.Relation, err error) {
	query, keepsCase, err := c.selectOf(ctx, req.Source)
	if err != nil {
		return loaded, err
	}
	if req.Source.Query == "" {
		query += req.Limit()
	}
	err = c.readKeepingCase(ctx, keepsCase, func(s *session) error {
		result, types, err := s.redshiftResult(ctx, query)
		if err == nil {
			loaded, err = s.load(ctx, engine, query, s.redshiftColumns(result, types), req)
		}
		return err
	})
	return loaded, err
}

// selectOf gives a source's query, and whether any of its names has a capital.
func (c redshiftConn) selectOf(ctx context.Context, source model.Source) (query string, keepsCase bool, _ error) {
	if source.Query != "" {
		return source.Query, false, nil
	}
	tables, err := c.catalog(ctx, tableNames(source))
	if err != nil {
		return "", false, err
	}
	table, err := c.find(ctx, tables, source)
	names := strings.Join(table.Name, "") + strings.Join(table.Schema.Names(), "")
	return "SELECT * FROM " + sqldb.Quote(table.Name...) + driver.Where(source), names != sqldb.FoldASCII(names), err
}

func (c redshiftConn) readKeepingCase(ctx context.Context, keepsCase bool, work func(*session) error) error {
	return c.read(ctx, func(s *session) error {
		if keepsCase {
			if _, err := s.db.Exec(ctx, keepCase); err != nil {
				return err
			}
		}
		return work(s)
	})
}
