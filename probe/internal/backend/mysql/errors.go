package mysql

import (
	"context"
	"crypto/tls"
	sqldriver "database/sql/driver"
	"errors"
	"fmt"

	client "github.com/go-sql-driver/mysql"

	"driftline/probe/internal/driver"
)

// The numbers of the server's errors.
const (
	databaseDenied   = 1044
	loginDenied      = 1045
	noSuchDatabase   = 1049
	repeatedColumn   = 1060
	syntaxError      = 1064
	tableDenied      = 1142
	columnDenied     = 1143
	noSuchTable      = 1146
	lockWaitTimeout  = 1205
	interrupted      = 1317
	invalidView      = 1356
	mariaDBTimeout   = 1969
	mySQLTimeout     = 3024
	connectionKilled = 1927
	misplacedInto    = 3954
)

// numberOf is 0 for an error that the server did not send.
func numberOf(err error) uint16 {
	if answer, ok := errors.AsType[*client.MySQLError](err); ok {
		return answer.Number
	}
	return 0
}

func classifyRefusal(err error, address string) error {
	refusal := &driver.Error{
		Class: "ConnectionError",
		Err:   fmt.Errorf("cannot connect to mysql at %s: %w", address, err),
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch number := numberOf(err); {
	case number == loginDenied:
		refusal.Class, refusal.Hint = "AuthenticationError", "check the user and the password"
	case errors.Is(err, client.ErrCleartextPassword):
		refusal.Class = "AuthenticationError"
		refusal.Err = fmt.Errorf("mysql at %s asks for this user's password as clear text, which is sent only over TLS",
			address)
		refusal.Hint = "set ssl-mode to verify_identity, verify_ca or required"
	case number == databaseDenied:
		refusal.Class = "PermissionError"
		refusal.Hint = "check the database's name, and grant the user SELECT in it"
	case errors.Is(err, context.DeadlineExceeded):
		refusal.Class = "TimeoutError"
	case untrusted:
		refusal.Hint = "name the certificate of the server's authority with ssl-ca"
	case number == 0:
		refusal.Hint = "check the host, the port and ssl-mode, and that the server is up"
	}
	return refusal
}

// classify gives the class and hint of an error that the server gave, or that losing it caused.
func (c *conn) classify(ctx context.Context, err error) error {
	switch number := numberOf(err); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case number == databaseDenied || number == tableDenied || number == columnDenied:
		return &driver.Error{
			Class: "PermissionError",
			Err:   err,
			Hint:  "if the table exists, grant the user SELECT on all of it",
		}
	case number == lockWaitTimeout:
		return &driver.Error{Class: "LockError", Err: err, Hint: "try again when the table is no longer locked"}
	case number == interrupted || number == mariaDBTimeout || number == mySQLTimeout:
		return &driver.Error{Class: "CancelledError", Err: err}
	case number == connectionKilled || !c.db.(sqldriver.Validator).IsValid():
		return &driver.Error{Class: "ConnectionError", Err: fmt.Errorf("the connection to mysql was lost: %w", err)}
	}
	return err
}
