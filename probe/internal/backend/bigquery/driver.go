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
		emulator := cmp.Or(params["emulator"], os.Getenv("BIGQUERY_EMULATOR_HOST"))
		transport := warehouse.Retrying(link, isTransient)
		credentials, err := credentialsOf(params, emulator != "", transport)
		if err != nil {
			return err
		}
		if credentials != nil {
			transport = &oauth2.Transport{Source: credentials.TokenSource, Base: transport}
			s.project = cmp.Or(s.project, credentials.ProjectID)
		}
		if s.project == "" {
			return errors.New("bigquery needs a project")
		}
		if s.api, err = client.NewService(ctx, option.WithHTTPClient(&http.Client{Transport: transport})); err != nil {
			return err
		}
		s.api.UserAgent = "driftline"
		if emulator != "" {
			if !strings.Contains(emulator, "://") {
				emulator = "http://" + emulator
			}
			s.api.BasePath = strings.TrimSuffix(emulator, "/") + "/bigquery/v2/"
		}
		// This needs no role, and a missing project would otherwise pass for missing tables.
		_, err = s.api.Datasets.List(s.project).MaxResults(1).Context(ctx).Do()
		if statusOf(err) == http.StatusForbidden {
			return nil
		}
		return err
	})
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

func statusOf(err error) int {
	if answer, ok := errors.AsType[*googleapi.Error](err); ok {
		return answer.Code
	}
	return 0
}

func (*server) Classify(err error) *driver.Error {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return warehouse.NotSignedIn(fmt.Errorf("google refused the credentials: %s",
			strings.Join(strings.Fields(string(refusal.Body)), " ")))
	}
	answer, ok := errors.AsType[*googleapi.Error](err)
	if !ok || answer.Message == "" {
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
	case reason == "rateLimitExceeded" || reason == "quotaExceeded" || answer.Code == http.StatusTooManyRequests:
		return warehouse.Throttled(err)
	case reason == "accessDenied":
		return warehouse.Denied(err, "grant BigQuery Data Viewer on the table and, to read rows, "+
			"BigQuery Job User on the project")
	case reason == "bytesBilledLimitExceeded":
		return &driver.Error{Err: err, Hint: "raise maximum_bytes_billed"}
	}
	return &driver.Error{Err: err}
}
