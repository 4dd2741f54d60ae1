// Package postgres reads PostgreSQL and Redshift, always inside a transaction that is rolled back.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"

	"driftline/model"
	"driftline/probe/internal/driver"
)

// hangUpAfter is how long the server has to obey a cancel request or a goodbye.
const hangUpAfter = 500 * time.Millisecond

// notForServer lists the settings of libpq and psycopg that pgx would send on
// to the server, which would refuse them. None bears on what is read, or how safely.
var notForServer = []string{
	"schema", "autocommit", "prepare_threshold", "fallback_application_name", "load_balance_hosts", "sslcompression",
	"keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout",
}

type conn struct {
	engine     model.Engine
	db         *pgx.Conn
	builtIn    typeSet
	searchPath string // "" leaves it to the server
}

// Open connects. libpq's variables and files fill in what the connection leaves out.
func Open(ctx context.Context, connection model.Connection) (driver.Conn, error) {
	c, err := connect(ctx, model.Postgres, connection.Params)
	if err != nil {
		return nil, err
	}
	return c, nil
}

func connect(ctx context.Context, engine model.Engine, params map[string]string) (*conn, error) {
	config, err := configOf(params)
	if err != nil {
		return nil, err
	}
	driver.TraceTLS(ctx, config.TLSConfig)
	for _, fallback := range config.Fallbacks {
		driver.TraceTLS(ctx, fallback.TLSConfig)
	}
	db, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, classifyRefusal(err, engine, config)
	}
	return &conn{engine: engine, db: db, builtIn: typeSet{}, searchPath: params["schema"]}, nil
}

func (c *conn) IsIdle() bool { return !c.db.IsClosed() && c.db.PgConn().TxStatus() == 'I' }

func configOf(params map[string]string) (*pgx.ConnConfig, error) {
	escape := strings.NewReplacer(`\`, `\\`, `'`, `\'`)
	var settings []string
	for _, key := range slices.Sorted(maps.Keys(params)) {
		value := params[key]
		if value != "" && !slices.Contains(notForServer, key) && !strings.HasPrefix(key, tunnelPrefix) &&
			(key != "gssencmode" || value == "require") {
			settings = append(settings, key+"='"+escape.Replace(value)+"'")
		}
	}
	config, err := pgx.ParseConfig(strings.Join(settings, " "))
	if err != nil {
		if invalid, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
			invalid.ConnString = "the connection's settings" // which hold secrets
		}
		return nil, err
	}
	tunnel(params).route(config)
	config.RuntimeParams["client_encoding"] = "UTF8"
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "driftline"
	}
	config.DefaultQueryExecMode = pgx.QueryExecModeDescribeExec // leaves no statement behind in a pooler
	config.BuildContextWatcherHandler = func(c *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: c, DeadlineDelay: hangUpAfter}
	}
	return config, nil
}

// classifyRefusal puts on one line what pgx reports for each address and TLS mode that it tried.
func classifyRefusal(err error, engine model.Engine, config *pgx.ConnConfig) error {
	refusal := &driver.Error{
		Class: "ConnectionError",
		Hint:  "check the host, the port and sslmode, and that the server is up",
	}
	cause := err
	if attempts, ok := errors.AsType[interface {
		error
		Unwrap() []error
	}](err); ok {
		cause = attempts.Unwrap()[len(attempts.Unwrap())-1]
	}
	if answer, ok := errors.AsType[*pgconn.PgError](err); ok {
		cause, refusal.Hint = answer, ""
		if strings.HasPrefix(answer.Code, "28") {
			refusal.Class, refusal.Hint = "AuthenticationError", "check the user and the password"
		}
	} else if errors.Is(err, context.DeadlineExceeded) {
		refusal.Class = "TimeoutError"
	}
	refusal.Err = fmt.Errorf("cannot connect to %s at %s:%d: %w", engine, config.Host, config.Port, cause)
	return refusal
}

// classify gives the class and hint of an error that the server gave, or that cancelling it caused.
func (c *conn) classify(ctx context.Context, err error) error {
	answer, answered := errors.AsType[*pgconn.PgError](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case c.db.IsClosed():
		return &driver.Error{
			Class: "ConnectionError",
			Err:   fmt.Errorf("the connection to %s was lost: %w", c.engine, err),
		}
	case answered && answer.Code == "57014":
		return &driver.Error{Class: "CancelledError", Err: err}
	case answered && answer.Code == "42501":
		return &driver.Error{
			Class: "PermissionError",
			Err:   err,
			Hint:  "grant the role USAGE on the schema and SELECT on the table",
		}
	case answered && answer.Code == "55P03":
		return &driver.Error{Class: "LockError", Err: err, Hint: "try again when the table is no longer locked"}
	}
	return err
}

func (c *conn) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), hangUpAfter)
	defer cancel()
	return c.db.Close(ctx)
}
