// Package mysql reads MySQL and MariaDB, in a session that may only read.
package mysql

import (
	"context"
	sqldriver "database/sql/driver"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	client "github.com/go-sql-driver/mysql"

	"driftline/model"
	"driftline/probe/internal/driver"
)

// hangUpAfter is how long the server has to take a request to stop a query.
const hangUpAfter = 500 * time.Millisecond

// A server's own sql_select_limit would cut a table short without a word.
var sessionSettings = []string{
	"SET time_zone = '+00:00', sql_select_limit = 18446744073709551615, net_write_timeout = 3600",
	"SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
}

// A conn uses the client without database/sql, which would copy every value and
// replace a lost connection with one that has none of these settings.
type conn struct {
	connector sqldriver.Connector
	db        sqldriver.Conn
	database  string // the default one, or ""
	id        string
	foldsCase bool // in the names of databases and tables
}

// Open connects.
func Open(ctx context.Context, connection model.Connection) (driver.Conn, error) {
	config, err := configOf(connection.Params)
	if err != nil {
		return nil, err
	}
	driver.TraceTLS(ctx, config.TLS)
	c := &conn{database: config.DBName}
	if c.connector, err = client.NewConnector(config); err != nil {
		return nil, err
	}
	if c.db, err = c.connector.Connect(ctx); err != nil {
		return nil, classifyRefusal(err, config.Addr)
	}
	err = c.each(ctx, "SELECT CONNECTION_ID(), @@lower_case_table_names LIMIT 1", nil, func(row []string) {
		c.id, c.foldsCase = row[0], row[1] != "0"
	})
	if err == nil {
		err = c.exec(ctx, sessionSettings...)
	}
	if err != nil {
		c.Close()
		return nil, c.classify(ctx, err)
	}
	return c, nil
}

func (c *conn) Close() error { return c.db.Close() }

// IsIdle need not look for a transaction, since the client hangs up if a ROLLBACK times out.
func (c *conn) IsIdle() bool { return c.db.(sqldriver.Validator).IsValid() }

func (c *conn) exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := c.db.(sqldriver.ExecerContext).ExecContext(ctx, statement, nil); err != nil {
			return err
		}
	}
	return nil
}

func (c *conn) prepare(ctx context.Context, query string) (sqldriver.Stmt, error) {
	return c.db.(sqldriver.ConnPrepareContext).PrepareContext(ctx, query)
}

// check has the server parse a query and check its names and rights, without running it.
func (c *conn) check(ctx context.Context, query string) error {
	stmt, err := c.prepare(ctx, query)
	if err != nil {
		return err
	}
	return stmt.Close()
}

// query hands a query's rows to use. It is prepared, because only then do floats come with every bit.
func (c *conn) query(ctx context.Context, query string, args []string, use func(sqldriver.Rows) error) error {
	stmt, err := c.prepare(ctx, query)
	if err != nil {
		return err
	}
	defer stmt.Close()
	values := make([]sqldriver.NamedValue, len(args))
	for i, arg := range args {
		values[i] = sqldriver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	rows, err := stmt.(sqldriver.StmtQueryContext).QueryContext(ctx, values)
	if err == nil {
		defer rows.Close()
		err = use(rows)
	}
	if err != nil && (rows != nil || ctx.Err() != nil) {
		c.interrupt()
	}
	return err
}

// interrupt stops the query in progress, which a server carries on with after its client hangs up.
func (c *conn) interrupt() {
	ctx, cancel := context.WithTimeout(context.Background(), hangUpAfter)
	defer cancel()
	if db, err := c.connector.Connect(ctx); err == nil {
		defer db.Close()
		_ = (&conn{db: db}).exec(ctx, "KILL QUERY "+c.id)
	}
}

// each calls use for every row of a query, as text in which NULL is empty. The row is reused.
func (c *conn) each(ctx context.Context, query string, args []string, use func(row []string)) error {
	return c.query(ctx, query, args, func(rows sqldriver.Rows) error {
		values := make([]sqldriver.Value, len(rows.Columns()))
		row := make([]string, len(rows.Columns()))
		for {
			if err := rows.Next(values); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			for i, value := range values {
				if text, isText := value.([]byte); isText || value == nil {
					row[i] = string(text)
				} else {
					row[i] = fmt.Sprint(value)
				}
			}
			use(row)
		}
	})
}

// quote spells a name, or a dotted path of names, in every SQL mode.
func quote(segments ...string) string {
	quoted := make([]string, len(segments))
	for i, segment := range segments {
		quoted[i] = "`" + strings.ReplaceAll(segment, "`", "``") + "`"
	}
	return strings.Join(quoted, ".")
}
