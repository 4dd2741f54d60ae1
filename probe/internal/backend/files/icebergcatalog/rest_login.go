package icebergcatalog

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"driftline/probe/internal/backend/files/store"
	"driftline/probe/internal/driver"
)

// signIn sets up what the source's properties ask for, which have the names that Iceberg's own clients give them.
func (c *rest) signIn(ctx context.Context) (err error) {
	p := c.properties
	id, secret, hasID := strings.Cut(p["credential"], ":")
	if !hasID {
		id, secret = p["user"], cmp.Or(p["credential"], p["password"])
	}
	switch {
	case strings.EqualFold(p["rest.sigv4-enabled"], "true"):
		login := store.AWSLogin(awsOptions(p))
		login.Region = cmp.Or(p["rest.signing-region"], login.Region)
		c.signer, err = newAWSSigner(ctx, login, cmp.Or(p["rest.signing-name"], "execute-api"))
	case secret != "":
		config := clientcredentials.Config{
			ClientID: id, ClientSecret: secret, AuthStyle: oauth2.AuthStyleInParams,
			TokenURL: cmp.Or(p["oauth2-server-uri"], c.base+"oauth/tokens"),
			Scopes:   strings.Fields(cmp.Or(p["scope"], "catalog")), EndpointParams: url.Values{},
		}
		for _, name := range []string{"audience", "resource"} {
			if p[name] != "" {
				config.EndpointParams.Set(name, p[name])
			}
		}
		// The source outlives ctx, since it renews tokens later.
		c.tokens = config.TokenSource(context.WithValue(context.Background(), oauth2.HTTPClient,
			&http.Client{Timeout: time.Minute, CheckRedirect: driver.StayOnHost}))
	case p["token"] != "":
		c.tokens = oauth2.StaticTokenSource(&oauth2.Token{AccessToken: p["token"]})
	}
	return err
}

// authorize returns the token that it gave the request.
func (c *rest) authorize(request *http.Request) (string, error) {
	switch {
	case c.signer != nil:
		return c.signer.sign(request, nil)
	case c.tokens == nil:
		return "", nil
	}
	token, err := c.tokens.Token()
	if err != nil {
		return "", store.Unanswered(err)
	}
	request.Header.Set("Authorization", "Bearer "+token.AccessToken)
	return token.AccessToken, nil
}
