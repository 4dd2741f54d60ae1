// Package snowflake reads Snowflake.
package snowflake

import (
	"context"
	"database/sql"
	sqldriver "database/sql/driver"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/pkg/browser"
	client "github.com/snowflakedb/gosnowflake/v2"

	"driftline/model"
	"driftline/probe/internal/backend/snowflake/nocache"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/driver"
)

func init() { nocache.Restore() }

// quieten stops the client from logging, from probing the clouds' metadata
// addresses, and from unpacking a native library.
var quieten = sync.OnceValue(func() error {
	client.GetLogger().SetOutput(io.Discard)
	browser.Stdout, browser.Stderr = nil, nil // a browser's chatter would spoil a report, or the explorer's screen
	return errors.Join(os.Setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true"), os.Setenv("SF_DISABLE_MINICORE",
		"true"))
})

type server struct {
	*sql.DB
	connection model.Connection
	// shared is nil if the connection signs in by itself.
	shared *session
	place  place
}

// Open signs in.
func Open(ctx context.Context, connection model.Connection) (driver.Conn, error) {
	if err := quieten(); err != nil {
		return nil, err
	}
	params, err := withSaved(connection.Params)
	if err != nil {
		return nil, err
	}
	config, err := configOf(params)
	if err != nil {
		return nil, err
	}
	link := warehouse.NewLink(model.Snowflake, nil, "/telemetry/")
	link.HideSettings(params)
	config.Transporter = link
	s := &server{connection: connection, place: placeOf(config)}
	if asksAPerson(config) {
		return s.join(ctx, config, link)
	}
	s.DB = pool(signer{config, link})
	return warehouse.Connect(ctx, s, link, func(ctx context.Context) error {
		session, err := s.Conn(ctx)
		if err != nil {
			return err
		}
		return session.Close()
	})
}

// join connects through the session of the person who signs in.
func (s *server) join(ctx context.Context, config client.Config, link *warehouse.Link) (driver.Conn, error) {
	s.shared = sessionOf(config)
	config.TokenAccessor, config.ServerSessionKeepAlive = &s.shared.tokens, true
	joining := config
	joining.Authenticator = client.AuthTypeTokenAccessor
	s.DB = pool(signer{joining, link})
	return warehouse.Connect(ctx, s, link, func(ctx context.Context) error {
		err := s.shared.open(ctx, config, s.connection.Redact(config.Account), func() error {
			return s.run(ctx, "SELECT 1")
		})
		token, master, _ := s.shared.GetTokens()
		link.Hide(token)
		link.Hide(master)
		if err != nil {
			return err
		}
		leave, err := s.enter(ctx) // so that a wrong role or database fails here, as it would at a sign-in
		if err == nil {
			leave()
		}
		return err
	})
}

// describers is how many requests may describe tables at once.
const describers = 4

func pool(connector sqldriver.Connector) *sql.DB {
	db := sql.OpenDB(connector)
	db.SetMaxIdleConns(describers)
	db.SetMaxOpenConns(describers)
	return db
}

// run sends a statement wherever the session is.
func (s *server) run(ctx context.Context, statement string) error {
	_, err := warehouse.ColumnTypes(client.WithMultiStatement(ctx, 1), s.DB, statement)
	return err
}

func (s *server) enter(ctx context.Context) (leave func(), _ error) {
	if s.shared == nil {
		return func() {}, nil
	}
	return s.shared.enter(ctx, s.place, func(statement string) error { return s.run(ctx, statement) })
}

// QueryContext holds the session only while a statement runs. Its rows are fetched without it.
func (s *server) QueryContext(ctx context.Context, statement string, args ...any) (*sql.Rows, error) {
	leave, err := s.enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	return s.DB.QueryContext(client.WithMultiStatement(ctx, 1), statement, args...)
}

func (s *server) Query(ctx context.Context, statement string, yield func([]any) error) error {
	return warehouse.Query(ctx, s, statement, yield)
}

// The server's numbers for its errors.
const (
	syntaxError, absentOrForbidden, notAllowed, noWarehouse = 1003, 2003, 3001, 606
	firstSignInError, lastSignInError                       = 390000, 394999
	viewDoesNotExpand, viewHasOtherColumns                  = 2037, 2057
	noSuchDefault, noSuchRole, cannotUse                    = 390201, 390189, 2043
	firstSessionError, lastSessionError                     = 390110, 390115
)

func isSignInError(err error) bool {
	return numberOf(err) >= firstSignInError && numberOf(err) <= lastSignInError
}

// isSessionOver reports whether a session has expired, or was ended.
func isSessionOver(err error) bool {
	return numberOf(err) >= firstSessionError && numberOf(err) <= lastSessionError
}

func numberOf(err error) int {
	if answer, ok := errors.AsType[*client.SnowflakeError](err); ok {
		return answer.Number
	}
	return 0
}

func (*server) Classify(err error) *driver.Error {
	number := numberOf(err)
	if number <= 0 || number >= 260000 && number < 280000 { // the client's own, which hide the cause
		return nil
	}
	err = fmt.Errorf("snowflake: %s", strings.TrimSuffix(strings.Join(strings.Fields(err.Error()), " "), "."))
	switch {
	case number == notAllowed || number == absentOrForbidden || number == noSuchDefault || number == cannotUse:
		return warehouse.Denied(err, "check the names, and grant the role USAGE on the warehouse, "+
			"database and schema and SELECT on the table")
	case number == noWarehouse:
		return warehouse.Denied(err, "name a warehouse on which the role has USAGE")
	case number == noSuchRole:
		return warehouse.Denied(err, "check the role's name, and grant it to the user")
	case number >= firstSessionError && number <= lastSessionError:
		return &driver.Error{Class: "AuthenticationError", Err: err, Hint: "try again, to sign in afresh"}
	case number >= firstSignInError && number <= lastSignInError:
		return warehouse.NotSignedIn(err)
	}
	return &driver.Error{Err: err}
}
