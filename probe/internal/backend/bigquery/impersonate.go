package bigquery

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/oauth2"
	"google.golang.org/api/impersonate"
	"google.golang.org/api/option"

	"driftline/probe/internal/driver"
)

// impersonating trades the tokens of whoever signed in for those of a service account, and renews them.
// As for gcloud, accounts is one address, or a chain of them with commas that ends in the one to act as.
func impersonating(
	accounts string, signedIn oauth2.TokenSource, transport http.RoundTripper,
) (oauth2.TokenSource, error) {
	chain := strings.FieldsFunc(accounts, func(c rune) bool { return c == ',' || c == ' ' })
	if len(chain) == 0 {
		return nil, errors.New("impersonate_service_account names no account")
	}
	last := len(chain) - 1
	tokens, err := impersonate.CredentialsTokenSource(context.Background(),
		impersonate.CredentialsConfig{TargetPrincipal: chain[last], Delegates: chain[:last], Scopes: scopes},
		option.WithHTTPClient(&http.Client{Transport: &oauth2.Transport{Source: signedIn, Base: transport}}))
	return impersonated{tokens, signedIn, chain[last]}, err
}

type impersonated struct {
	tokens, signedIn oauth2.TokenSource
	account          string
}

// Token tells a refused sign-in from a refused impersonation, which the client reports alike.
func (i impersonated) Token() (*oauth2.Token, error) {
	token, err := i.tokens.Token()
	if err == nil {
		return token, nil
	}
	if _, err := i.signedIn.Token(); err != nil {
		return nil, err
	}
	return nil, &driver.Error{
		Class: "AuthenticationError",
		Err:   fmt.Errorf("cannot act as %s: %s", i.account, strings.Join(strings.Fields(err.Error()), " ")),
		Hint:  "check its address, and grant whoever signs in Service Account Token Creator on it",
	}
}

// toEmulator sends every request to an emulator, since the client for impersonation takes no other address.
type toEmulator struct {
	http.RoundTripper
	address *url.URL
}

func (e toEmulator) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.URL.Scheme, req.URL.Host, req.Host = e.address.Scheme, e.address.Host, ""
	return e.RoundTripper.RoundTrip(req)
}
