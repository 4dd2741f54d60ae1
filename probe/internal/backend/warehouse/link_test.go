package warehouse_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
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
