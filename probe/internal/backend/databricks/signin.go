package databricks

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/driver"
)

// A bearer signs each request with a token, which it renews. The client's own ways to get one go
// outside the link, and its sign-in through a browser prints on the terminal.
type bearer struct {
	fetch func(context.Context) (*oauth2.Token, error)
	link  *warehouse.Link

	mu    sync.Mutex
	token *oauth2.Token
}

// byPerson are the words of Databricks's tools and of dbt for a person's own sign-in.
var byPerson = []string{"databricks-cli", "external-browser", "databricks-oauth", "oauth"}

func bearerOf(params map[string]string, workspace *url.URL, link *warehouse.Link) (*bearer, error) {
	b := &bearer{link: link}
	switch method := strings.ToLower(params["auth_type"]); {
	case params["access_token"] != "":
		b.token = &oauth2.Token{AccessToken: params["access_token"]}
	case params["client_id"] != "" && params["client_secret"] != "":
		config := clientcredentials.Config{
			ClientID: params["client_id"], ClientSecret: params["client_secret"], Scopes: []string{"all-apis"},
			TokenURL: workspace.String() + "/oidc/v1/token", AuthStyle: oauth2.AuthStyleInHeader,
		}
		b.fetch = func(ctx context.Context) (*oauth2.Token, error) {
			tokens := &http.Client{Transport: warehouse.Retrying(link, warehouse.IsBusy)}
			return config.Token(context.WithValue(ctx, oauth2.HTTPClient, tokens))
		}
	case slices.Contains(byPerson, method):
		choice := []string{"--host", workspace.String()}
		if params["profile"] != "" {
			choice = []string{"--profile", params["profile"]}
		}
		b.fetch = func(ctx context.Context) (*oauth2.Token, error) { return tokenFromCLI(ctx, choice) }
	default:
		return nil, fmt.Errorf("databricks needs an access_token, a client_id and a client_secret, or a profile "+
			"with one of those; to sign in as yourself, run `databricks auth login --host %s`", workspace)
	}
	return b, nil
}

func (b *bearer) current(ctx context.Context) (*oauth2.Token, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.token.Valid() {
		return b.token, nil
	}
	token, err := b.fetch(ctx)
	if err == nil {
		b.token = token
		b.link.Hide(token.AccessToken)
	}
	return token, err
}

// Authenticate implements the client's Authenticator.
func (b *bearer) Authenticate(req *http.Request) error {
	token, err := b.current(req.Context())
	if err == nil {
		token.SetAuthHeader(req)
	}
	return err
}

// cliTurn keeps two runs of the CLI from spending one refresh token.
var cliTurn sync.Mutex

// tokenFromCLI asks Databricks's CLI, which keeps and renews a person's sign-in, as Databricks's SDKs do.
func tokenFromCLI(ctx context.Context, choice []string) (*oauth2.Token, error) {
	cliTurn.Lock()
	defer cliTurn.Unlock()
	var complaint bytes.Buffer
	cli := exec.CommandContext(ctx, "databricks", append([]string{"auth", "token"}, choice...)...)
	cli.Stderr = &complaint
	printed, err := cli.Output()
	var token oauth2.Token
	if err == nil && (json.Unmarshal(printed, &token) != nil || token.AccessToken == "") {
		err = errors.New("it printed something else")
	}
	if err == nil {
		return &token, nil
	}
	if line, _, _ := strings.Cut(strings.TrimSpace(complaint.String()), "\n"); line != "" {
		err = errors.New(line)
	}
	return nil, &driver.Error{
		Class: "AuthenticationError", Err: fmt.Errorf("the Databricks CLI gave no token: %w", err),
		Hint: "run `databricks auth login " + strings.Join(choice, " ") + "`",
	}
}
