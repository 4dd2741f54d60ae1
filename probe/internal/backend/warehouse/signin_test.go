package warehouse_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"driftline/model"
	"driftline/probe"
	"driftline/probe/internal/testkit/drivertest"
)

// These tests set variables, and so run one at a time.

func fixtureOf(t *testing.T, engine model.Engine) *fixture {
	for _, b := range backends {
		if b.engine == engine {
			return newFixture(t, b)
		}
	}
	panic(engine)
}

func writeFile(t *testing.T, path, text string, mode os.FileMode) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), mode); err != nil {
		t.Fatal(err)
	}
}

// onlyProgram makes a shell script the one program that can be found.
func onlyProgram(t *testing.T, script, name string) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, name), "#!/bin/sh\n"+script+"\n", 0o700)
	t.Setenv("PATH", dir)
}

// identityProvider adds Snowflake's OAuth to the stand-in, which takes any token.
func identityProvider() meddler {
	return func(w http.ResponseWriter, r *http.Request, body []byte, next http.Handler) {
		var request struct{ Data map[string]any }
		_ = json.Unmarshal(body, &request)
		form, _ := url.ParseQuery(string(body))
		_, secret, _ := r.BasicAuth()
		switch r.URL.Path {
		case "/oauth/token-request":
			w.Header().Set("Content-Type", "application/json")
			if form.Get("refresh_token") != "good" && secret != "good" {
				w.WriteHeader(http.StatusBadRequest)
				fmt.Fprint(w, `{"error": "invalid_grant"}`)
				return
			}
			fmt.Fprint(w, `{"access_token": "granted", "token_type": "Bearer", "expires_in": 600}`)
		case "/session/v1/login-request":
			if token := request.Data["TOKEN"]; token != "granted" {
				fmt.Fprintf(w, `{"code": "390303", "message": "Invalid OAuth access token %s."}`, token)
				return
			}
			next.ServeHTTP(w, r)
		default:
			next.ServeHTTP(w, r)
		}
	}
}

// The person approves a second factor. No test signs in through a browser, for which Snowflake's
// client listens on every interface for a moment, whatever its settings.
func TestAPersonSignsInToSnowflakeOnceAndIsNotHurried(t *testing.T) {
	const timeout = 3 * time.Second
	f, other := fixtureOf(t, model.Snowflake), fixtureOf(t, model.Snowflake)
	f.run(t, "CREATE TABLE "+f.name("T")+" (HERE INT)", "CREATE TABLE "+other.name("T")+" (THERE INT)")
	var asked, notices atomic.Int32
	var expired atomic.Bool
	connection := f.behind(t, func(w http.ResponseWriter, r *http.Request, _ []byte, next http.Handler) {
		if r.URL.Path == "/session/v1/login-request" && asked.Add(1) == 1 {
			time.Sleep(timeout + time.Second)
		} else if expired.Swap(false) { // as it is four hours after the last statement
			fmt.Fprint(w, `{"code": "390114", "message": "Authentication token has expired.", "data": {}}`)
			return
		}
		next.ServeHTTP(w, r)
	})
	here := with(model.Source{Connection: connection, Table: model.TableName{"T"}},
		"authenticator", "username_password_mfa")
	there := with(here, "schema", other.schema)

	ctx := probe.OnWait(t.Context(), func(notice string) func() {
		if strings.HasSuffix(notice, "approve the sign-in to Snowflake account test") {
			notices.Add(1)
		}
		return func() {}
	})
	check := func(source model.Source, column string) {
		seen, _ := probe.New(probe.Options{Timeout: timeout}).Observe(ctx, model.Request{Source: source})
		if seen[0].Fault != nil || seen[0].Schema[0].Name != column {
			t.Errorf("got %s, %v; want %s", seen[0].Schema, seen[0].Fault, column)
		}
	}
	var probes sync.WaitGroup
	for range 3 {
		probes.Go(func() { check(here, "HERE") })
		probes.Go(func() { check(there, "THERE") })
	}
	probes.Wait()
	check(here, "HERE")
	if asked.Load() != 1 || notices.Load() != 1 {
		t.Errorf("the person was asked %d times, with %d notices", asked.Load(), notices.Load())
	}
	expired.Store(true)
	if check(there, "THERE"); asked.Load() != 2 {
		t.Errorf("after the session expired, the person had been asked %d times", asked.Load())
	}
}

func faultOf(t *testing.T, f *fixture, source model.Source) error {
	source.Table = model.TableName{"ABSENT"} // only a user who has signed in learns that it is missing
	return drivertest.Answers(t, f.open, model.Request{Source: source})[0].Err
}

func TestSnowflakeWithNoPersonThere(t *testing.T) {
	f := fixtureOf(t, model.Snowflake)
	source := with(model.Source{Connection: f.behind(t, identityProvider())}, "password", "")
	tokens := "http://127.0.0.1:" + source.Connection.Params["port"] + "/oauth/token-request"
	for _, c := range []struct {
		verdict         model.Verdict
		cause, settings string
	}{
		{model.TableMissing, "ABSENT", "authenticator oauth token granted"},
		{model.Unreachable, "AuthenticationError", "authenticator oauth token expired"},
		{model.TableMissing, "ABSENT", "authenticator oauth token good oauth_client_id i oauth_client_secret s"},
		{model.Unreachable, "AuthenticationError: snowflake gave no token: invalid_grant",
			"authenticator oauth token revoked oauth_client_id i oauth_client_secret s"},
		{model.TableMissing, "ABSENT", "authenticator oauth_client_credentials oauth_client_id i " +
			"oauth_client_secret good oauth_token_request_url " + tokens},
	} {
		drivertest.CheckFault(t, faultOf(t, f, with(source, strings.Fields(c.settings)...)), c.verdict, c.cause)
	}
}

func TestOneWrongSnowflakePasswordIsTriedOnce(t *testing.T) {
	f := fixtureOf(t, model.Snowflake)
	var logins atomic.Int32
	connection := f.behind(t, func(w http.ResponseWriter, r *http.Request, _ []byte, next http.Handler) {
		logins.Add(1)
		next.ServeHTTP(w, r)
	})
	source := with(model.Source{Connection: connection}, "password", "wrong")
	for _, schema := range []string{"A", "B", "C"} {
		drivertest.CheckFault(t, faultOf(t, f, with(source, "schema", schema)),
			model.Unreachable, "AuthenticationError")
	}
	if logins.Load() != 1 {
		t.Errorf("it was tried %d times", logins.Load())
	}
}

func TestSnowflakesOwnConnectionsFile(t *testing.T) {
	f, home := fixtureOf(t, model.Snowflake), t.TempDir()
	t.Setenv("SNOWFLAKE_HOME", home)
	t.Setenv("SNOWFLAKE_DEFAULT_CONNECTION_NAME", "")
	port := f.behind(t, identityProvider()).Params["port"]
	saved := func(name, token string) string {
		return fmt.Sprintf("[%s]\r\naccount = 'test'\r\nhost = '127.0.0.1'\r\nport = %s\r\nprotocol = 'http'\r\n"+
			"database = 'DB'\r\nschema = 'S'\r\nclient_session_keep_alive = true\r\ntoken = '%s'\r\n",
			name, port, token)
	}
	check := func(verdict model.Verdict, cause string, settings ...string) {
		t.Helper()
		err := faultOf(t, f, with(model.Source{Connection: model.Connection{Params: map[string]string{}}}, settings...))
		if drivertest.CheckFault(t, err, verdict, cause); strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the secret is in %q", err)
		}
	}
	check(model.Unreachable, "needs an account")
	writeFile(t, filepath.Join(home, "config.toml"),
		"default_connection_name = 'dev'\n"+saved("connections.dev", "granted"), 0o600)
	check(model.TableMissing, "ABSENT")

	path := filepath.Join(home, "connections.toml")
	writeFile(t, path, "\ufeff"+saved("prod", "granted")+saved("stale", "hunter2"), 0o600)
	check(model.TableMissing, "ABSENT", "connection_name", "prod", "schema", f.schema)
	check(model.Unreachable, "access token ***", "connection_name", "stale")
	check(model.Unreachable, "it has prod, stale", "connection_name", "prdo")
	check(model.Unreachable, "port differs", "connection_name", "prod", "port", "1")
	writeFile(t, path, "[prod]\ntoken = hunter2\n", 0o600)
	check(model.Unreachable, "connections.toml:2 is not valid", "connection_name", "prod")
	_ = os.Chmod(path, 0o666)
	check(model.Unreachable, "chmod 600", "connection_name", "prod")
}

func TestDatabricksOwnProfiles(t *testing.T) {
	f, path := fixtureOf(t, model.Databricks), filepath.Join(t.TempDir(), "databrickscfg")
	for name := range strings.FieldsSeq("HOST SERVER_HOSTNAME TOKEN CLIENT_SECRET CONFIG_PROFILE") {
		t.Setenv("DATABRICKS_"+name, "")
	}
	t.Setenv("DATABRICKS_CONFIG_FILE", path)
	host, elsewhere := "http://"+f.address, "http://127.0.0.1:1"
	writeFile(t, path, strings.ReplaceAll("\ufeff; mine\r\n[DEFAULT]\r\nhost = "+elsewhere+"\r\ntoken = hunter2\r\n"+
		"[pat]\nhost = HOST/\ntoken = secret\nwarehouse_id = w\n"+
		"[robot]\nhost=HOST\nclient_id=id\nclient_secret=secret\n"+
		"[me]\nhost = HOST\nauth_type = databricks-cli\n[expired]\nhost = HOST\nauth_type = databricks-cli\n",
		"HOST", host), 0o600)
	onlyProgram(t, `[ "$1 $2" = "auth token" -a "$4" != expired ] ||
{ echo "Error: refresh token is invalid" >&2; exit 1; }
echo '{"access_token": "secret", "token_type": "Bearer", "expiry": "2999-01-02T03:04:05.6+01:00"}'`, "databricks")
	check := func(verdict model.Verdict, cause string, settings ...string) {
		t.Helper()
		err := faultOf(t, f, with(model.Source{Connection: model.Connection{Params: map[string]string{}}}, settings...))
		if drivertest.CheckFault(t, err, verdict, cause); strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the secret is in %q", err)
		}
	}
	check(model.TableMissing, "ABSENT", "profile", "pat")
	check(model.TableMissing, "ABSENT", "host", host) // the profile for that workspace, and not the default one
	check(model.TableMissing, "ABSENT", "profile", "robot", "http_path", "/sql")
	check(model.TableMissing, "ABSENT", "profile", "me", "http_path", "/sql")
	check(model.TableMissing, "ABSENT", "host", host, "auth_type", "oauth", "http_path", "/sql")
	check(model.Unreachable, "refresh token is invalid; run `databricks auth login --profile expired`",
		"profile", "expired", "http_path", "/sql")
	check(model.Unreachable, "for another workspace", "profile", "DEFAULT", "host", host)
	check(model.Unreachable, "it has DEFAULT, pat, robot", "profile", "pta")

	writeFile(t, path, "[pat]\nhunter2\n", 0o600)
	check(model.Unreachable, "neither [profile] nor", "profile", "pat")
	writeFile(t, path, "", 0o600)
	t.Setenv("DATABRICKS_TOKEN", "secret")
	check(model.TableMissing, "ABSENT", "host", host, "http_path", "/sql")
	t.Setenv("DATABRICKS_HOST", elsewhere)
	check(model.Unreachable, "needs an access_token", "host", host, "http_path", "/sql")
}
