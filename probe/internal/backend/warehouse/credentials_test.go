package warehouse_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/youmark/pkcs8"

	"driftline/model"
	"driftline/probe/internal/backend/bigquery"
	"driftline/probe/internal/testkit/drivertest"
)

func newKey(t *testing.T, passphrase string) string {
	key, _ := rsa.GenerateKey(rand.Reader, 2048)
	der, err := pkcs8.MarshalPrivateKey(key, []byte(passphrase), nil)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}

func TestOtherWaysToSignIn(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		// Only a user who has signed in learns that the table is missing.
		check := func(verdict model.Verdict, cause string, settings ...string) {
			t.Helper()
			source := with(with(f.source("absent"), "password", "", "access_token", ""), settings...)
			drivertest.CheckFault(t, drivertest.Answers(t, f.open, model.Request{Source: source})[0].Err, verdict,
				cause)
		}
		if f.engine == model.Databricks {
			check(model.TableMissing, "absent", "client_id", "id", "client_secret", "secret")
			check(model.Unreachable, "AuthenticationError", "client_id", "id", "client_secret", "wrong")
			check(model.Unreachable, "needs an access_token", "auth_type", "azure-msi")
			return
		}
		path := filepath.Join(t.TempDir(), "key.p8")
		if err := os.WriteFile(path, []byte(newKey(t, "phrase")), 0o600); err != nil {
			t.Fatal(err)
		}
		check(model.TableMissing, "absent", "private_key_path", path, "private_key_passphrase", "phrase")
		check(model.TableMissing, "absent", "private_key", newKey(t, ""), "authenticator", "snowflake_jwt")
		check(model.TableMissing, "absent", "token", "t", "authenticator", "programmatic_access_token")
		check(model.Unreachable, "passphrase is wrong", "private_key_path", path, "private_key_passphrase", "other")
		check(model.Unreachable, "no such authenticator", "authenticator", "browser")
		check(model.Unreachable, "needs a way to sign in")
	}, model.Snowflake, model.Databricks)
}

// The stand-in keeps no sizes, modes or partitions, so this table is as the API's reference describes one.
const bigQueryTable = `{"type": "TABLE", "timePartitioning": {"type": "DAY"}, "schema": {"fields": [
	{"name": "a", "type": "NUMERIC", "precision": "10", "scale": "2", "mode": "REQUIRED"}, {"name": "b", "type": "BIGNUMERIC"},
	{"name": "c", "type": "STRING", "maxLength": "5", "mode": "REPEATED"}, {"name": "d", "type": "GEOGRAPHY"},
	{"name": "e", "type": "RANGE", "rangeElementType": {"type": "DATE"}}]}}`

func TestBigQueryWithAServiceAccount(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.URL.Path == "/token":
			_, _ = io.WriteString(w, `{"access_token": "granted", "token_type": "Bearer", "expires_in": 3600}`)
		case r.URL.Path == "/revoked":
			http.Error(w, `{"error": "invalid_grant"}`, http.StatusBadRequest)
		case r.Header.Get("Authorization") != "Bearer granted" || !strings.Contains(r.URL.Path, "/projects/from-key/"):
			w.WriteHeader(http.StatusUnauthorized)
		default:
			_, _ = io.WriteString(w, bigQueryTable)
		}
	}))
	defer server.Close()
	source := func(tokens string) model.Source {
		key, _ := json.Marshal(map[string]string{
			"type":        "service_account",
			"project_id":  "from-key",
			"private_key": newKey(t, ""),
			"token_uri":   server.URL + tokens,
		})
		params := map[string]string{"emulator": server.URL, "service_account_key": string(key)}
		return model.Source{
			Connection: model.Connection{Engine: model.BigQuery, Params: params},
			Table:      model.TableName{"shop", "orders"},
		}
	}
	for reading, want := range map[model.Reading]string{
		model.OwnReading: "a !decimal(10, 2), b decimal(76, 38), c array<!string(5)>, d unknown('GEOGRAPHY'), " +
			"e unknown('RANGE<DATE>')",
		model.XorqReading: "a !decimal(38, 9), b decimal(76, 38), c array<!string>, d geospatial:geography;4326, " +
			"e unknown, _PARTITIONTIME timestamp('UTC')",
	} {
		if got := drivertest.Schema(t, bigquery.Open, source("/token"), reading).String(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	drivertest.CheckFault(t, drivertest.Answers(t, bigquery.Open, model.Request{Source: source("/revoked")})[0].Err,
		model.Unreachable, "AuthenticationError")
}
