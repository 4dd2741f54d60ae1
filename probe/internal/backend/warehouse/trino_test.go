package warehouse_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"driftline/model"
	"driftline/probe/internal/testkit/drivertest"
)

func TestAStaleViewOfTrinosIsDrift(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		f.run(t, "CREATE TABLE "+f.name("base")+" (id bigint)",
			"CREATE VIEW "+f.name("whole")+" AS SELECT * FROM "+f.name("base"),
			"DROP TABLE "+f.name("base"), "CREATE TABLE "+f.name("base")+" (id varchar)")
		answers := drivertest.Answers(t, f.open,
			model.Request{Source: f.source("whole")},
			model.Request{Source: f.source("whole"), Reading: model.XorqReading})
		drivertest.CheckFault(t, answers[0].Err, model.Changed, "VIEW_IS_STALE")
		if got := answers[1]; got.Err != nil || got.Schema.String() != "id int64" {
			t.Errorf("xorq, which takes what is listed, has %s, %v", got.Schema, got.Err)
		}
	}, model.Trino)
}

func TestTrinosRowsComeOnlyInItsOwnPages(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		spoil := spoilingRows(func(w http.ResponseWriter, _ *httptest.ResponseRecorder) {
			_, _ = io.WriteString(w, `{"id": "request-7", "message": "Sign in again"}`) // as a gateway may
		})
		connection := f.behind(t, func(w http.ResponseWriter, r *http.Request, body []byte, next http.Handler) {
			if r.Header.Get("X-Trino-Query-Data-Encoding") != "" {
				t.Error("the client offered to fetch rows from an object store")
			}
			spoil(w, r, body, next)
		})
		_, err := drivertest.Read(t, f.open, model.Source{Connection: connection, Query: f.numbers(5000)})
		drivertest.CheckFault(t, err, model.Unreachable, "empty page")
	}, model.Trino)
}
