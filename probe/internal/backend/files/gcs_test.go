package files_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
	storage "google.golang.org/api/storage/v1"

	"driftline/model"
	"driftline/probe/internal/testkit/drivertest"
	"driftline/probe/internal/testkit/testenv"
)

func TestGCS(t *testing.T) {
	address, name := testenv.Need(t, "DRIFTLINE_TEST_GCS"), strings.ToLower(rand.Text())
	t.Setenv("STORAGE_EMULATOR_HOST", address) // so no default credentials are looked for
	service, err := storage.NewService(t.Context(), option.WithHTTPClient(http.DefaultClient),
		option.WithEndpoint("http://"+address+"/storage/v1/"))
	must(t, err)
	_, err = service.Buckets.Insert("test", &storage.Bucket{Name: name}).Do()
	must(t, err)
	put := func(t *testing.T, key string, content []byte) {
		_, err := service.Objects.Insert(name, &storage.Object{Name: key}).
			Media(bytes.NewReader(content), googleapi.ChunkSize(0)).Do()
		must(t, err)
	}
	source := func(format model.Format, key string) model.Source {
		source := sourceOf(format, "gs://"+name+"/"+key, nil)
		source.Connection.Params = map[string]string{"host": "gs://" + name}
		return source
	}
	checkCloud(t, put, source, func(address string) model.Connection {
		connection := source("", "").Connection
		connection.Params["gcs.service.host"], connection.Params["gcs.oauth2.token"] = "http://"+address, "hunter2"
		return connection
	})
	t.Run("a missing bucket proves nothing", func(t *testing.T) {
		for _, key := range []string{"a.csv", "a/*.csv", "a/metadata/v1.metadata.json"} {
			absent := source(model.FormatCSV, "")
			if absent.Paths[0] = "gs://absent/" + key; strings.HasSuffix(key, ".json") {
				absent.Format = model.FormatIceberg
			}
			checkFault(t, absent, model.Unreachable, "the bucket does not exist")
		}
	})
	t.Run("signing in", func(t *testing.T) {
		put(t, "private/a.csv", []byte("id\n1\n"))
		checkGoogleLogin(t, address, source(model.FormatCSV, "private/"))
	})
}

// checkGoogleLogin puts before the emulator what it lacks: tokens, and throttling.
func checkGoogleLogin(t *testing.T, emulator string, source model.Source) {
	var throttled atomic.Bool
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: emulator})
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.URL.Path == "/token" && r.FormValue("refresh_token") == "live":
			fmt.Fprint(w, `{"access_token": "granted", "token_type": "Bearer", "expires_in": 3600}`)
		case r.URL.Path == "/token":
			http.Error(w, `{"error": "invalid_grant"}`, http.StatusBadRequest)
		case r.Header.Get("Authorization") != "Bearer granted":
			http.Error(w, `{"error": {"code": 401, "message": "Invalid Credentials"}}`, http.StatusUnauthorized)
		case !throttled.Swap(true):
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			w.Header().Del("Content-Type")
			proxy.ServeHTTP(w, r)
		}
	})
	source.Connection.Params["google_base_url"] = server
	checkFault(t, source, model.Unreachable, "no Google credentials were found")

	signIn := func(refreshToken string) {
		t.Setenv("STORAGE_EMULATOR_HOST", "")
		t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", write(t, t.TempDir()+"/key.json", fmt.Sprintf(
			`{"type": "authorized_user", "client_id": "c", "client_secret": %q, "refresh_token": %q, "token_uri": %q}`,
			drivertest.Secret, refreshToken, server+"/token")))
	}
	signIn("live")
	readCase{want: "id int64 | 1"}.checkSource(t, source)
	signIn("revoked")
	checkFault(t, source, model.Unreachable, "400 Bad Request invalid_grant, and may have expired")
}
