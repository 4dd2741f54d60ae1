// Package databricks reads a Databricks SQL warehouse or cluster.
package databricks

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"

	client "github.com/databricks/databricks-sql-go"
	clienterrors "github.com/databricks/databricks-sql-go/errors"
	"github.com/databricks/databricks-sql-go/logger"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/driver"
)

var quieten = sync.OnceFunc(func() { logger.SetLogOutput(io.Discard) })

type server struct {
	*sql.DB
	connection model.Connection
}

// Open starts a session, and with it the warehouse if that has stopped.
func Open(ctx context.Context, connection model.Connection) (driver.Conn, error) {
	quieten()
	params, err := withProfile(connection.Params)
	if err != nil {
		return nil, err
	}
	workspace, err := workspaceOf(params)
	if err != nil {
		return nil, err
	}
	path := params["http_path"]
	if own := connection.Params["warehouse_id"]; own != "" && connection.Params["http_path"] == "" || path == "" {
		path = warehousePaths + params["warehouse_id"]
	}
	if path == warehousePaths {
		return nil, errors.New("databricks needs an http_path or a warehouse_id")
	}
	link := warehouse.NewLink(model.Databricks, nil, "/telemetry", "/api/2.0/connector-service/")
	link.HideSettings(params)
	signIn, err := bearerOf(params, workspace, link)
	if err != nil {
		return nil, err
	}
	port, _ := strconv.Atoi(cmp.Or(workspace.Port(), "443"))
	patient := awaitingStart{warehouse.Retrying(link, isBusy), connection.Redact(workspace.Hostname())}
	connector, err := client.NewConnector(
		client.WithServerHostname(workspace.Scheme+"://"+workspace.Hostname()), client.WithPort(port),
		client.WithHTTPPath(path), client.WithInitialNamespace(params["database"], params["schema"]),
		client.WithSessionParams(map[string]string{"timezone": "UTC"}),
		client.WithUserAgentEntry("driftline"), client.WithAuthenticator(signIn),
		// The client would take the rows that pad a file in the cloud's store for rows of the result.
		client.WithCloudFetch(false),
		client.WithTransport(transport{patient}), client.WithRetries(-1, 0, 0))
	if err != nil {
		return nil, err
	}
	s := &server{sql.OpenDB(connector), connection}
	s.SetMaxIdleConns(8)
	return warehouse.Connect(ctx, s, link, func(ctx context.Context) error {
		if _, err := signIn.current(ctx); err != nil {
			return err
		}
		session, err := s.Conn(ctx)
		if err != nil {
			return err
		}
		return session.Close()
	})
}

const warehousePaths = "/sql/1.0/warehouses/"

// workspaceOf gives the scheme, the host and any unusual port.
func workspaceOf(params map[string]string) (*url.URL, error) {
	host := params["host"]
	if !strings.Contains(host, "://") {
		host = cmp.Or(params["protocol"], "https") + "://" + host
	}
	given, err := url.Parse(host)
	if err != nil || given.Hostname() == "" || given.Scheme != "https" && given.Scheme != "http" {
		return nil, errors.New("databricks needs the host name of a workspace, or a profile")
	}
	address := net.JoinHostPort(given.Hostname(), cmp.Or(given.Port(), params["port"], "443"))
	return &url.URL{Scheme: given.Scheme, Host: strings.TrimSuffix(address, ":443")}, nil
}

// isBusy leaves a warehouse that is starting to [awaitingStart].
func isBusy(resp *http.Response) bool {
	return warehouse.IsBusy(resp) && resp.StatusCode != http.StatusServiceUnavailable
}

// The SQLSTATEs that the server gives.
const (
	noSuchTable, noSuchSchema, notAllowed = "42P01", "42704", "42501"
	syntaxError, unsupported              = "42601", "0A000"
	viewMustChange                        = "51024"
)

func stateOf(err error) string {
	if answer, ok := errors.AsType[clienterrors.DBExecutionError](err); ok {
		return answer.SqlState()
	}
	return ""
}

func (*server) Classify(err error) *driver.Error {
	state := stateOf(err)
	if state == "" {
		return nil
	}
	// The server's message lies between the client's prefixes and a plan or a Java stack.
	prefixes := regexp.MustCompile(`(?s)^.*?ERROR_STATE: (org\.apache\.\S+: |Error running query: )*`)
	message, _, _ := strings.Cut(strings.TrimSpace(prefixes.ReplaceAllString(err.Error(), "")), "\n")
	err = fmt.Errorf("databricks: %s", message)
	if state == notAllowed {
		return warehouse.Denied(err, "grant USE CATALOG, USE SCHEMA and SELECT")
	}
	return &driver.Error{Err: err}
}
