package warehouse_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/testkit/drivertest"
)

func TestAClosedLinkSendsNothingAndClaimsNoSuccess(t *testing.T) {
	var arrived atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { arrived.Add(1) }))
	defer server.Close()
	link := warehouse.NewLink(model.Trino, nil, "/telemetry")
	status := func(path string) int {
		resp, err := (&http.Client{Transport: link}).Get(server.URL + path)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		return resp.StatusCode
	}
	if status("/query") != http.StatusOK || status("/telemetry") != http.StatusOK {
		t.Error("an open link refuses")
	}
	link.Close()
	if got := status("/query"); got != http.StatusGone || arrived.Load() != 1 {
		t.Errorf("a closed link answers %d, and %d requests arrived", got, arrived.Load())
	}
}

// Each of these clients would sign the request that follows the redirect.
func TestARedirectTakesNoCredentialsToAnotherHost(t *testing.T) {
	var arrived atomic.Int64
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { arrived.Add(1) }))
	defer elsewhere.Close()
	address := strings.Replace(elsewhere.URL, "127.0.0.1", "localhost", 1)
	server := httptest.NewServer(http.RedirectHandler(address+"/?signature=hunter2", http.StatusFound))
	defer server.Close()
	for _, b := range backends {
		if b.engine == model.Trino || b.engine == model.Snowflake { // whose header Go itself takes off
			continue
		}
		connection := model.Connection{Engine: b.engine, Params: b.params(server.Listener.Addr().String(), "secret")}
		_, err := b.open(t.Context(), connection)
		drivertest.CheckFault(t, err, model.Unreachable, "redirects to "+address+", where")
		if arrived.Load() != 0 || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %d requests arrived, and %v", b.engine, arrived.Load(), err)
		}
	}
}
