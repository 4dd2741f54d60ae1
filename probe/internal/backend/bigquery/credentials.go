package bigquery

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
	client "google.golang.org/api/bigquery/v2"

	"driftline/probe/internal/driver"
)

// scopes include Drive's, which a table on Google Sheets needs.
var scopes = []string{client.BigqueryScope, "https://www.googleapis.com/auth/drive.readonly"}

// credentialsOf returns nil for an emulator with no key of its own.
func credentialsOf(
	params map[string]string, isEmulator bool, transport http.RoundTripper,
) (_ *google.Credentials, err error) {
	// The token source outlives ctx, since it renews tokens later.
	ctx := context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Transport: transport})
	scopes := scopes
	if params["impersonate_service_account"] != "" {
		scopes = []string{client.CloudPlatformScope}
	}
	key := []byte(params["service_account_key"])
	switch path := params["credentials_path"]; {
	case path != "":
		if key, err = os.ReadFile(path); err != nil {
			return nil, fmt.Errorf("cannot read the file that credentials_path names: %w", errors.Unwrap(err))
		}
	case len(key) > 0:
	case isEmulator:
		return nil, nil
	default:
		credentials, err := google.FindDefaultCredentials(ctx, scopes...)
		if err != nil {
			return nil, &driver.Error{
				Class: "AuthenticationError",
				Err:   err,
				Hint:  "set credentials_path, or run gcloud auth application-default login",
			}
		}
		return credentials, nil
	}
	// The other kinds of file name programs to run, or addresses to fetch.
	var file struct{ Type google.CredentialsType }
	if json.Unmarshal(key, &file) != nil || file.Type != google.ServiceAccount && file.Type != google.AuthorizedUser {
		return nil, errors.New("bigquery's key is not the JSON of a service account or a user; " +
			"name any other kind in GOOGLE_APPLICATION_CREDENTIALS")
	}
	return google.CredentialsFromJSONWithType(ctx, key, file.Type, scopes...)
}
