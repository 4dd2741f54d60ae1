// Package databricks reads a Databricks SQL warehouse or cluster.
package databricks

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"

	client "github.com/databricks/databricks-sql-go"
	clienterrors "github.com/databricks/databricks-sql-go/errors"
	"github.com/databricks/databricks-sql-go/logger"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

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
	params := connection.Params
	host := params["host"]
	if !strings.Contains(host, "://") {
		host = "https://" + host
	}
	workspace, err := url.Parse(host)
	if err != nil || workspace.Hostname() == "" {
		return nil, errors.New("databricks needs the host name of a workspace")
	}
	port, _ := strconv.Atoi(cmp.Or(workspace.Port(), params["port"], "443"))
	path := params["http_path"]
	if path == "" && params["warehouse_id"] == "" {
		return nil, errors.New("databricks needs an http_path or a warehouse_id")
	}
	link := warehouse.NewLink(model.Databricks, nil, "/telemetry", "/api/2.0/connector-service/")
	signIn, err := credentialsOf(params, workspace, link)
	if err != nil {
		return nil, err
	}
	connector, err := client.NewConnector(
		client.WithServerHostname(workspace.Scheme+"://"+workspace.Hostname()), client.WithPort(port),
		client.WithHTTPPath(cmp.Or(path, "/sql/1.0/warehouses/"+params["warehouse_id"])),
		client.WithInitialNamespace(params["database"], params["schema"]),
		client.WithSessionParams(map[string]string{"timezone": "UTC"}),
		client.WithUserAgentEntry("driftline"), signIn,
		client.WithTransport(transport{warehouse.Retrying(link, warehouse.IsBusy)}), client.WithRetries(-1, 0, 0))
	if err != nil {
		return nil, err
	}
	s := &server{sql.OpenDB(connector), connection}
	s.SetMaxIdleConns(8)
	return warehouse.Connect(ctx, s, link, func(ctx context.Context) error {
		session, err := s.Conn(ctx)
		if err != nil {
			return err
		}
		return session.Close()
	})
}

// credentialsOf fetches a service principal's token itself, since the client would do so outside the link.
func credentialsOf(params map[string]string, workspace *url.URL, link *warehouse.Link) (client.ConnOption, error) {
	if token := params["access_token"]; token != "" {
		return client.WithAccessToken(token), nil
	}
	if params["client_id"] == "" || params["client_secret"] == "" {
		return nil, errors.New("databricks needs an access_token, or a client_id and a client_secret")
	}
	config := clientcredentials.Config{
		ClientID: params["client_id"], ClientSecret: params["client_secret"], Scopes: []string{"all-apis"},
		TokenURL: workspace.Scheme + "://" + workspace.Host + "/oidc/v1/token", AuthStyle: oauth2.AuthStyleInHeader,
	}
	return client.WithAuthenticator(bearer{
		config.TokenSource(context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Transport: link})),
	}), nil
}

type bearer struct{ oauth2.TokenSource }

func (b bearer) Authenticate(req *http.Request) error {
	token, err := b.Token()
	if err == nil {
		token.SetAuthHeader(req)
	}
	return err
}

// The SQLSTATEs that the server gives.
const (
	noSuchTable, noSuchSchema, notAllowed = "42P01", "42704", "42501"
	syntaxError, unsupported              = "42601", "0A000"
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
