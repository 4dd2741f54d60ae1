// Package trino reads any catalog of a Trino cluster.
package trino

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	client "github.com/trinodb/trino-go-client/trino"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/driver"
)

type server struct {
	*sql.DB
	catalog, schema string
}

// Open connects. Settings that it does not know go to the client, as in its own DSN.
func Open(ctx context.Context, connection model.Connection) (driver.Conn, error) {
	config, err := configOf(connection.Params)
	if err != nil {
		return nil, err
	}
	security, err := config.TLSConfig()
	if err != nil {
		return nil, err
	}
	link := warehouse.NewLink(model.Trino, security)
	config.HTTPClient = &http.Client{Transport: wholePages{link}}
	config.SSLCert, config.SSLCertPath, config.SSLVerification = "", "", ""
	config.SSLClientCert = ""
	config.SSLClientCertPath = ""
	config.SSLClientKey = ""
	config.SSLClientKeyPath = ""
	connector, err := client.NewConnector(config)
	if err != nil {
		return nil, err
	}
	s := &server{sql.OpenDB(connector), strings.ToLower(config.Catalog), strings.ToLower(config.Schema)}
	return warehouse.Connect(ctx, s, link, func(ctx context.Context) error {
		_, err := warehouse.Texts(ctx, s, "SELECT 1", 1)
		return err
	})
}

// noTimeout takes the place of the ten hours after which the client would end a query.
const noTimeout = 365 * 24 * time.Hour

func configOf(params map[string]string) (*client.Config, error) {
	settings := url.Values{"source": {"driftline"}}
	for name, value := range params {
		switch name {
		case "host", "port", "user", "password", "http_scheme", "SSL", "timezone":
		case "database":
			settings.Set("catalog", value)
		case "verify": // the Python client's
			if strings.EqualFold(value, "false") {
				settings.Set("SSLVerification", "NONE")
			} else if !strings.EqualFold(value, "true") {
				settings.Set("SSLCertPath", value)
			}
		default:
			settings.Set(name, value)
		}
	}
	hasSecret := params["password"] != "" || settings.Has("accessToken")
	scheme, port := "http", "8080"
	if params["http_scheme"] == "https" || params["http_scheme"] == "" &&
		(hasSecret || params["port"] == "443" || strings.EqualFold(params["SSL"], "true")) {
		scheme, port = "https", "443"
	} else if hasSecret {
		return nil, errors.New("trino takes a password or a token only over TLS; leave out http_scheme")
	}
	address := url.URL{
		Scheme: scheme, User: url.User(cmp.Or(params["user"], "driftline")), RawQuery: settings.Encode(),
		Host: net.JoinHostPort(cmp.Or(params["host"], "localhost"), cmp.Or(params["port"], port)),
	}
	if params["password"] != "" {
		address.User = url.UserPassword(address.User.Username(), params["password"])
	}
	config, err := client.ParseDSN(address.String())
	if invalid, ok := errors.AsType[*url.Error](err); ok { // which quotes the password
		return nil, fmt.Errorf("trino's host or port is not valid: %w", invalid.Err)
	} else if err != nil {
		return nil, err
	}
	config.TimeZone = "UTC"
	config.QueryTimeout = cmp.Or(config.QueryTimeout, new(noTimeout))
	config.RequestRetryMaxAttempts = cmp.Or(config.RequestRetryMaxAttempts, new(6))
	return config, nil
}

// wholePages fails a page that is not Trino's, which the client would take for the last.
//
// It also keeps the rows in the pages. The client always offers to fetch them from the cluster's
// object store instead, which a user's network, or the authority in SSLCertPath, need not cover.
type wholePages struct{ http.RoundTripper }

func (w wholePages) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Del("X-Trino-Query-Data-Encoding")
	resp, err := w.RoundTripper.RoundTrip(req)
	isPage := (req.Method == http.MethodGet || req.Method == http.MethodPost) &&
		strings.HasPrefix(req.URL.Path, "/v1/statement")
	if err != nil || !isPage || resp.StatusCode != http.StatusOK {
		return resp, err
	}
	defer resp.Body.Close()
	page, err := io.ReadAll(resp.Body) // so that the client retries a page that is cut short
	if err == nil && (!bytes.Contains(page, []byte(`"id"`)) || !bytes.Contains(page, []byte(`"stats"`))) {
		err = errors.New("trino sent an empty page")
	}
	if err != nil {
		return nil, err
	}
	resp.Body = io.NopCloser(bytes.NewReader(page))
	return resp, nil
}

func (s *server) Query(ctx context.Context, statement string, yield func([]any) error) error {
	return warehouse.Query(ctx, s.DB, statement, yield)
}

func errorName(err error) string {
	if answer, ok := errors.AsType[*client.ErrTrino](err); ok {
		return answer.ErrorName
	}
	return ""
}

func (*server) Classify(err error) *driver.Error {
	answer, ok := errors.AsType[*client.ErrTrino](err)
	if !ok {
		return nil
	}
	err = fmt.Errorf("trino: %s (%s)", answer.Message, answer.ErrorName)
	switch answer.ErrorName {
	case "PERMISSION_DENIED":
		return warehouse.Denied(err, "grant the user SELECT on the table")
	case "QUERY_QUEUE_FULL", "SERVER_STARTING_UP":
		return warehouse.Throttled(err)
	}
	return &driver.Error{Err: err}
}
