package snowflake

import (
	"cmp"
	"context"
	sqldriver "database/sql/driver"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	client "github.com/snowflakedb/gosnowflake/v2"
	"golang.org/x/oauth2"

	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/driver"
)

// longestSignIn is how long a person has to sign in.
const longestSignIn = 5 * time.Minute

// builtInClient is the ID and the secret of the OAuth client that every account has for programs such as this.
const builtInClient = "LOCAL_APPLICATION"

// setAuthenticator chooses how to sign in. A key or a token says so by itself.
func setAuthenticator(config *client.Config, method string) error {
	switch name := strings.ToLower(method); {
	case name == "externalbrowser":
		config.Authenticator = client.AuthTypeExternalBrowser
	case name == "oauth_authorization_code":
		config.Authenticator = client.AuthTypeOAuthAuthorizationCode
		if config.OauthClientID == "" {
			config.OauthClientID, config.OauthClientSecret = builtInClient, builtInClient
		}
	case name == "oauth_client_credentials":
		config.Authenticator = client.AuthTypeOAuthClientCredentials
	case name == "workload_identity":
		config.Authenticator = client.AuthTypeWorkloadIdentityFederation
	case config.PrivateKey != nil:
		config.Authenticator = client.AuthTypeJwt
	case name == "snowflake_jwt":
		return errors.New("the authenticator snowflake_jwt needs private_key_path")
	case name == "oauth":
		config.Authenticator = client.AuthTypeOAuth
	case name == "programmatic_access_token" || name == "pat" || name == "" && config.Token != "":
		config.Authenticator = client.AuthTypePat
		config.Token = cmp.Or(config.Token, config.Password)
	case name == "username_password_mfa":
		config.Authenticator = client.AuthTypeUsernamePasswordMFA
	case name == "" || name == "snowflake" || name == "none":
		if config.Password == "" {
			return errors.New("snowflake needs a way to sign in; give authenticator=externalbrowser, " +
				"a private_key_path, a token, a password or a connection_name")
		}
	default:
		okta, err := url.Parse(method)
		if err != nil || okta.Scheme != "https" {
			return errors.New("snowflake has no such authenticator; use externalbrowser, oauth, " +
				"oauth_authorization_code, oauth_client_credentials, programmatic_access_token, snowflake_jwt, " +
				"username_password_mfa, workload_identity or the https:// address of Okta")
		}
		config.Authenticator, config.OktaURL = client.AuthTypeOkta, okta
	}
	return nil
}

func usesBrowser(config client.Config) bool {
	return config.Authenticator == client.AuthTypeExternalBrowser ||
		config.Authenticator == client.AuthTypeOAuthAuthorizationCode
}

// asksAPerson is also true of a password, which Snowflake takes only with a second factor.
func asksAPerson(config client.Config) bool {
	return usesBrowser(config) || config.Authenticator == client.AuthTypeSnowflake ||
		config.Authenticator == client.AuthTypeUsernamePasswordMFA || config.Authenticator == client.AuthTypeOkta
}

// askPerson signs in, with the timeout stopped from when the server has the request.
func askPerson(ctx context.Context, config client.Config, account string) error {
	notice := "Waiting for you to approve the sign-in to Snowflake account " + account
	if usesBrowser(config) {
		notice = "Waiting for you to sign in to Snowflake account " + account + " in your browser"
	}
	asking, stop := context.WithTimeout(ctx, longestSignIn)
	defer stop()
	beginWait := sync.OnceFunc(func() { context.AfterFunc(asking, driver.Wait(ctx, notice)) })
	switch {
	case config.Authenticator == client.AuthTypeOAuthAuthorizationCode: // the browser comes before any request
		beginWait()
	// With no handshake, nothing tells a dead server from one that awaits a second factor.
	case config.Authenticator != client.AuthTypeSnowflake || config.Protocol != "http":
		asking = httptrace.WithClientTrace(asking,
			&httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { beginWait() }})
	}
	conn, err := client.NewConnector(client.SnowflakeDriver{}, config).Connect(asking)
	_, browserFailed := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return conn.Close()
	case errors.Is(err, exec.ErrNotFound) || browserFailed:
		return &driver.Error{
			Class: "AuthenticationError", Err: fmt.Errorf("cannot open a browser to sign in to snowflake: %w", err),
			Hint: "where there is none, sign in with a private_key_path or a token",
		}
	case ctx.Err() == nil && asking.Err() != nil:
		return &driver.Error{
			Class: "AuthenticationError", Err: fmt.Errorf("nobody signed in to snowflake within %s", longestSignIn),
		}
	}
	return err
}

// A signer makes the client's connections.
type signer struct {
	config client.Config
	link   *warehouse.Link
}

func (signer) Driver() sqldriver.Driver { return client.SnowflakeDriver{} }

func (s signer) Connect(ctx context.Context) (_ sqldriver.Conn, err error) {
	config := s.config
	if config.Authenticator == client.AuthTypeOAuth && config.OauthClientID != "" {
		if config.Token, err = accessToken(ctx, config, s.link); err != nil {
			return nil, err
		}
	}
	return client.NewConnector(client.SnowflakeDriver{}, config).Connect(ctx)
}

// accessToken trades a refresh token, which is what dbt's profiles hold beside an OAuth client.
func accessToken(ctx context.Context, config client.Config, link *warehouse.Link) (string, error) {
	if _, err := client.DSN(&config); err != nil { // which works out the host
		return "", err
	}
	address := config.Protocol + "://" + net.JoinHostPort(config.Host, strconv.Itoa(config.Port))
	oauth := oauth2.Config{
		ClientID: config.OauthClientID, ClientSecret: config.OauthClientSecret,
		Endpoint: oauth2.Endpoint{
			TokenURL:  cmp.Or(config.OauthTokenRequestURL, address+"/oauth/token-request"),
			AuthStyle: oauth2.AuthStyleInHeader,
		},
	}
	ctx = context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: link})
	token, err := oauth.TokenSource(ctx, &oauth2.Token{RefreshToken: config.Token}).Token()
	if err != nil {
		return "", err
	}
	link.Hide(token.AccessToken)
	return token.AccessToken, nil
}
