// Package snowflake reads Snowflake.
package snowflake

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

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
	return errors.Join(os.Setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true"), os.Setenv("SF_DISABLE_MINICORE",
		"true"))
})

type server struct {
	*sql.DB
	connection model.Connection
}

// Open signs in.
func Open(ctx context.Context, connection model.Connection) (driver.Conn, error) {
	if err := quieten(); err != nil {
		return nil, err
	}
	config, err := configOf(connection.Params)
	if err != nil {
		return nil, err
	}
	link := warehouse.NewLink(model.Snowflake, nil, "/telemetry/")
	config.Transporter = link
	s := &server{sql.OpenDB(client.NewConnector(client.SnowflakeDriver{}, config)), connection}
	s.SetMaxIdleConns(sessions)
	s.SetMaxOpenConns(sessions)
	if config.Authenticator != client.AuthTypeJwt && config.Token == "" {
		s.SetMaxOpenConns(1) // each sign-in may ask for a second factor
	}
	return warehouse.Connect(ctx, s, link, func(ctx context.Context) error {
		session, err := s.Conn(ctx)
		if err != nil {
			return err
		}
		return session.Close()
	})
}

// sessions is how many may describe tables at once.
const sessions = 4

func (s *server) Query(ctx context.Context, statement string, yield func([]any) error) error {
	return warehouse.Query(client.WithMultiStatement(ctx, 1), s.DB, statement, yield)
}

// The server's numbers for its errors.
const (
	syntaxError, absentOrForbidden, notAllowed, noWarehouse = 1003, 2003, 3001, 606
	firstSignInError, lastSignInError                       = 390000, 394999
	viewDoesNotExpand, viewHasOtherColumns                  = 2037, 2057
	noSuchDefault                                           = 390201
)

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
	case number == notAllowed || number == absentOrForbidden || number == noSuchDefault:
		return warehouse.Denied(err, "check the names, and grant the role USAGE on the warehouse, "+
			"database and schema and SELECT on the table")
	case number == noWarehouse:
		return warehouse.Denied(err, "name a warehouse on which the role has USAGE")
	case number >= firstSignInError && number <= lastSignInError:
		return warehouse.NotSignedIn(err)
	}
	return &driver.Error{Err: err}
}
