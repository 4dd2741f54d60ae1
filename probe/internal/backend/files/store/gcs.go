package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
	storage "google.golang.org/api/storage/v1"

	"driftline/model/redact"
)

var gcsOptions = vocabulary{
	prefixes: []string{"google_", "gcs_"},
	logins: []string{
		"service_account_path service_account application_credentials", "service_account_key",
		"bearer_token token oauth2_token", "skip_signature anonymous anon no_auth",
	},
	others: []string{"endpoint endpoint_url base_url service_host", "user_project", "project_id project"},
}

type gcsBucket struct {
	name     string
	objects  *storage.ObjectsService
	settings settings
	signIn   string
	payer    []googleapi.CallOption
}

func openGCS(ctx context.Context, name string, own, vended map[string]string) (bucket, error) {
	s := gcsOptions.settingsOf(own, vended)
	b := gcsBucket{name: name, settings: s}
	emulator := os.Getenv("STORAGE_EMULATOR_HOST")
	if emulator != "" && !strings.Contains(emulator, "://") {
		emulator = "http://" + emulator
	}
	endpoint, err := endpointURL(cmp.Or(s["endpoint"], emulator, "storage.googleapis.com"))
	if err != nil {
		return nil, err
	}
	tokens, err := s.googleTokens(emulator != "")
	if err != nil {
		return nil, err
	}
	client := &http.Client{Transport: asStored{}}
	if tokens != nil {
		client.Transport = &oauth2.Transport{Source: tokens, Base: client.Transport}
	} else {
		b.signIn = "no Google credentials were found, so run gcloud auth application-default login, " +
			"or set them in storage_options"
	}
	if project := s["user_project"]; project != "" {
		b.payer = append(b.payer, googleapi.QueryParameter("userProject", project))
	}
	service, err := storage.NewService(ctx, option.WithHTTPClient(client),
		option.WithLogger(slog.New(slog.DiscardHandler)),
		option.WithEndpoint(strings.TrimSuffix(endpoint, "/storage/v1")+"/storage/v1/"))
	if err != nil {
		return nil, err
	}
	b.objects = service.Objects
	return b, nil
}

// asStored asks for an object's own bytes. Google would unpack one that is marked as gzip, and ignore its ranges.
type asStored struct{}

func (asStored) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Query().Get("alt") == "media" {
		request = request.Clone(request.Context())
		request.Header.Set("Accept-Encoding", "gzip")
	}
	return send(request, nil) // which takes the token off a redirect to another host
}

var googleLogins memo[oauth2.TokenSource]

// googleTokens returns nil if no login is set up. An emulator gets no default credentials.
func (s settings) googleTokens(isEmulator bool) (_ oauth2.TokenSource, err error) {
	key := []byte(s["service_account_key"])
	switch path := s["service_account_path"]; {
	case s.isOn("skip_signature") || s["bearer_token"] == "anon": // the second is how gcsfs spells it
		return nil, nil
	case s["bearer_token"] != "":
		return oauth2.StaticTokenSource(&oauth2.Token{AccessToken: s["bearer_token"]}), nil
	case path != "":
		if key, err = os.ReadFile(path); err != nil {
			return nil, redact.Errorf("cannot read the file of the Google key: %s", errors.Unwrap(err).Error())
		}
	case len(key) == 0 && isEmulator:
		return nil, nil
	}
	named := os.Getenv("GOOGLE_APPLICATION_CREDENTIALS")
	return googleLogins.get(fmt.Sprintf("%q %q", key, named), func() (oauth2.TokenSource, error) {
		// The source outlives any one probe, since it renews tokens later.
		ctx := context.WithValue(context.Background(), oauth2.HTTPClient,
			&http.Client{Transport: transport(), Timeout: longestPause})
		found, err := googleCredentials(ctx, key)
		switch {
		case err == nil:
			return found.TokenSource, nil
		case strings.Contains(err.Error(), "could not find default credentials"):
			return nil, nil
		}
		return nil, redact.Errorf("the Google login: %s", err.Error())
	})
}

func googleCredentials(ctx context.Context, key []byte) (*google.Credentials, error) {
	if len(key) == 0 {
		return google.FindDefaultCredentials(ctx, storage.DevstorageReadOnlyScope)
	}
	// The other kinds of file name programs to run, or addresses to fetch.
	var file struct{ Type google.CredentialsType }
	if json.Unmarshal(key, &file) != nil || file.Type != google.ServiceAccount && file.Type != google.AuthorizedUser {
		return nil, errors.New("the key is not the JSON of a service account or a user; " +
			"name any other kind in GOOGLE_APPLICATION_CREDENTIALS")
	}
	return google.CredentialsFromJSONWithType(ctx, key, file.Type, storage.DevstorageReadOnlyScope)
}

func (b gcsBucket) fetch(ctx context.Context, key string, want span) (part, error) {
	call := b.objects.Get(b.name, key).Context(ctx)
	if want.length > 0 {
		call.Header().Set("Range", want.header())
	}
	response, err := call.Download(b.payer...) //nolint:bodyclose // whoever reads the part closes it
	refused, _ := errors.AsType[*googleapi.Error](err)
	switch {
	case err == nil:
		return partOf(response.Body, response.Header, response.ContentLength)
	case refused != nil && refused.Code == http.StatusRequestedRangeNotSatisfiable:
		return emptyPart(), nil
	case refused == nil || refused.Code != http.StatusNotFound:
		return part{}, b.classify(err)
	}
	// A missing bucket has the same status, and a download's refusal is not JSON. A listing tells them apart.
	if _, _, err := b.list(ctx, listing{prefix: key, size: 1}); err != nil {
		return part{}, err
	}
	return part{}, answer{status: refused.Code, code: "notFound"}.asError(true, "")
}

func (b gcsBucket) list(ctx context.Context, want listing) (objects []Entry, next string, _ error) {
	call := b.objects.List(b.name).Context(ctx).Prefix(want.prefix).MaxResults(int64(want.size)).
		Fields("kind", "nextPageToken", "items(name,size,updated)")
	if want.token != "" {
		call.PageToken(want.token)
	}
	if want.after != "" {
		call.StartOffset(want.after)
	}
	page, err := call.Do(b.payer...)
	switch {
	case errors.Is(err, io.EOF), err == nil && (page == nil || page.Kind != "storage#objects"):
		return nil, "", errBlankPage
	case err != nil:
		return nil, "", b.classify(err)
	}
	for _, object := range page.Items {
		modified, _ := time.Parse(time.RFC3339, object.Updated) // zero if not given
		objects = append(objects, Entry{Key: object.Name, Size: int64(object.Size), Modified: modified})
	}
	return objects, page.NextPageToken, nil
}

func (b gcsBucket) classify(err error) error {
	refused, ok := errors.AsType[*googleapi.Error](err)
	if !ok {
		return Unanswered(err)
	}
	a := answer{refused.Code, http.StatusText(refused.Code), b.settings.hide(refused.Message)}
	if refused.Code == http.StatusNotFound {
		a.message = "the bucket does not exist"
	}
	return a.asError(false, b.signIn)
}
