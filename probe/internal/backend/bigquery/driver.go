// Package bigquery reads BigQuery through Google's client for its REST API,
// which hands over every value as exact text.
package bigquery

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"

	"golang.org/x/oauth2"
	client "google.golang.org/api/bigquery/v2"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/driver"
)

type server struct {
	api                        *client.Service
	connection                 model.Connection
	project, dataset, location string
	maxBytes                   int64
}

// Open signs in. An emulator, named by BIGQUERY_EMULATOR_HOST, gets no default credentials.
func Open(ctx context.Context, connection model.Connection) (driver.Conn, error) {
	params := connection.Params
	s := &server{
		connection: connection,
		project:    params["project"],
		dataset:    params["schema"],
		location:   params["location"],
	}
	if project, dataset, ok := strings.Cut(s.dataset, "."); ok { // as xorq allows
		s.project, s.dataset = project, dataset
	} else if params["database"] != "" { // as a SQLLoad target does
		s.project = params["database"]
	}
	s.maxBytes, _ = strconv.ParseInt(params["maximum_bytes_billed"], 10, 64)
	link := warehouse.NewLink(model.BigQuery, nil)
	return warehouse.Connect(ctx, s, link, func(ctx context.Context) error {
		if err := s.signIn(ctx, warehouse.Retrying(link, isTransient)); err != nil {
			return err
		}
		// This needs no role, and a missing project would otherwise pass for missing tables.
		_, err := s.api.Datasets.List(s.project).MaxResults(1).Context(ctx).Do()
		if statusOf(err) == http.StatusForbidden {
			return nil
		}
		return err
	})
}

// signIn makes the client, and takes the project from the credentials if none was named.
func (s *server) signIn(ctx context.Context, transport http.RoundTripper) error {
	params := s.connection.Params
	emulator, err := emulatorOf(params)
	if err != nil {
		return err
	}
	credentials, err := credentialsOf(params, emulator != nil, transport)
	if err != nil {
		return err
	}
	if emulator != nil {
		transport = toEmulator{transport, emulator}
	}
	if credentials != nil {
		tokens := credentials.TokenSource
		if accounts := params["impersonate_service_account"]; accounts != "" {
			if tokens, err = impersonating(accounts, tokens, transport); err != nil {
				return err
			}
		}
		transport = &oauth2.Transport{Source: tokens, Base: transport}
		s.project = cmp.Or(s.project, credentials.ProjectID)
	}
	if s.project == "" {
		return errors.New("bigquery needs a project")
	}
	if s.api, err = client.NewService(ctx, option.WithHTTPClient(&http.Client{Transport: transport})); err != nil {
		return err
	}
	s.api.UserAgent = "driftline"
	if emulator != nil {
		s.api.BasePath = strings.TrimSuffix(emulator.String(), "/") + "/bigquery/v2/"
	}
	return nil
}

// emulatorOf gives nil for BigQuery itself.
func emulatorOf(params map[string]string) (*url.URL, error) {
	address := cmp.Or(params["emulator"], os.Getenv("BIGQUERY_EMULATOR_HOST"))
	if address == "" {
		return nil, nil
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	return url.Parse(address)
}

// isTransient follows BigQuery's table of errors, in which a rate limit is a 403.
func isTransient(resp *http.Response) bool {
	if resp.StatusCode != http.StatusForbidden {
		return warehouse.IsBusy(resp) || resp.StatusCode == http.StatusInternalServerError
	}
	body, _ := io.ReadAll(resp.Body)
	resp.Body.Close()
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return bytes.Contains(body, []byte(`"rateLimitExceeded"`))
}

func (*server) Close() error { return nil }

// answerOf is empty for an error that BigQuery did not give.
func answerOf(err error) *googleapi.Error {
	answer, _ := errors.AsType[*googleapi.Error](err)
	return cmp.Or(answer, &googleapi.Error{})
}

func statusOf(err error) int { return answerOf(err).Code }

func (s *server) Classify(err error) *driver.Error {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return warehouse.NotSignedIn(fmt.Errorf("google refused the credentials: %s",
			strings.Join(strings.Fields(string(refusal.Body)), " ")))
	}
	answer := answerOf(err)
	if answer.Message == "" {
		return nil
	}
	var reason string
	if len(answer.Errors) > 0 {
		reason = answer.Errors[0].Reason
	}
	err = fmt.Errorf("bigquery: %s", answer.Message)
	switch {
	case answer.Code == http.StatusUnauthorized:
		return warehouse.NotSignedIn(err)
	case reason == "rateLimitExceeded" || reason == "jobRateLimitExceeded" || reason == "quotaExceeded" ||
		answer.Code == http.StatusTooManyRequests:
		return warehouse.Throttled(err)
	case reason == "accessDenied" && strings.Contains(answer.Message, "Drive credentials"):
		return warehouse.Denied(err, "share the sheet with whoever signs in; a person must also sign in "+
			"with gcloud auth login --enable-gdrive-access --update-adc")
	case reason == "accessDenied":
		return warehouse.Denied(err, "grant BigQuery Data Viewer on the table and, to read rows, "+
			"BigQuery Job User on the project "+s.billed())
	case reason == "bytesBilledLimitExceeded":
		return &driver.Error{Err: err, Hint: "raise maximum_bytes_billed"}
	case strings.Contains(answer.Message, "can be used for partition elimination"):
		return &driver.Error{Err: err, Hint: "give the source a filter on that column, with where or --where"}
	case reason == "responseTooLarge" || reason == "resourcesExceeded":
		return &driver.Error{Err: err, Hint: "compare a part at a time, with where or --where"}
	}
	return &driver.Error{Err: err}
}
