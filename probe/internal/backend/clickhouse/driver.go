// Package clickhouse reads ClickHouse through its HTTP interface.
package clickhouse

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	client "github.com/ClickHouse/clickhouse-go/v2"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/driver"
)

type server struct {
	*sql.DB
	database string
}

// truncatingSettings finds what would make the server end a result early and call it complete.
const truncatingSettings = `SELECT currentDatabase(), (SELECT arrayStringConcat(groupArray(name), ', ') FROM system.settings
	WHERE name IN ('limit', 'offset', 'skip_unavailable_shards') AND value != '0' OR name LIKE '%overflow_mode%' AND value != 'throw')`

// Open connects. It changes no setting, which a read-only user may not do.
func Open(ctx context.Context, connection model.Connection) (driver.Conn, error) {
	options, err := configOf(connection.Params)
	if err != nil {
		return nil, err
	}
	link := warehouse.NewLink(model.ClickHouse, nil)
	options.TransportFunc = func(*http.Transport) (http.RoundTripper, error) {
		return warehouse.Retrying(link, isTransient), nil
	}
	s := &server{DB: client.OpenDB(options)}
	return warehouse.Connect(ctx, s, link, s.greet)
}

func isTransient(resp *http.Response) bool {
	return warehouse.IsBusy(resp) || resp.Header.Get("X-ClickHouse-Exception-Code") == fmt.Sprint(tooManyQueries)
}

func (s *server) greet(ctx context.Context) error {
	rows, err := warehouse.Texts(ctx, s, truncatingSettings, 2)
	switch {
	case err != nil:
		return err
	case len(rows) != 1:
		return errors.New("clickhouse sent an empty reply")
	case rows[0][1] != "":
		return fmt.Errorf("the user's profile sets %s, under which clickhouse may leave out rows without an error; "+
			"connect as a user without it", rows[0][1])
	}
	s.database = rows[0][0]
	return nil
}

// Query kills a cancelled statement, which would otherwise outlive its request. The client is shown no
// deadline, since it would send that as max_execution_time, a setting that a read-only user may not change.
func (s *server) Query(ctx context.Context, statement string, yield func([]any) error) error {
	id := "driftline-" + rand.Text()
	named := client.Context(driver.WithoutDeadline(ctx), client.WithQueryID(id))
	err := warehouse.Query(named, s.DB, statement, func(row []any) error {
		for i, field := range row {
			if text, ok := field.(*string); ok {
				row[i] = nil
				if text != nil {
					row[i] = *text
				}
			}
		}
		return yield(row)
	})
	if ctx.Err() != nil {
		killing, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		// the cancellation is the error to report
		_, _ = s.ExecContext(driver.WithoutDeadline(killing), "KILL QUERY WHERE query_id = "+literal(id)+" ASYNC")
	}
	return err
}

// The server's codes, from its ErrorCodes.cpp.
const (
	unknownFunction                               = 46
	unknownTable, syntaxError, unknownDatabase    = 60, 62, 81
	unknownUser, wrongPassword, requiredPassword  = 192, 193, 194
	quotaExceeded, tooManyQueries                 = 201, 202
	databaseAccessDenied, accessDenied, authFails = 291, 497, 516
)

func codeOf(err error) int32 {
	if answer, ok := errors.AsType[*client.Exception](err); ok {
		return answer.Code
	}
	return 0
}

func (*server) Classify(err error) *driver.Error {
	answer, ok := errors.AsType[*client.Exception](err)
	if !ok {
		return nil
	}
	message, _, _ := strings.Cut(answer.Message, "\n")
	message = regexp.MustCompile(`\. Expected one of: .*`).ReplaceAllString(message, "")
	err = fmt.Errorf("clickhouse: %s (code %d)", message, answer.Code)
	switch answer.Code {
	case unknownUser, wrongPassword, requiredPassword, authFails:
		return warehouse.NotSignedIn(err)
	case databaseAccessDenied, accessDenied:
		return warehouse.Denied(err, "grant the user SELECT on the table")
	case quotaExceeded, tooManyQueries:
		return warehouse.Throttled(err)
	}
	return &driver.Error{Err: err}
}
