package databricks

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"driftline/probe/internal/backend/warehouse"
)

// The client cancels a statement only between two answers, for each of which the
// server may keep it waiting many seconds, and never before the first. Closing
// the session cancels it at once. The request for that needs only the session's
// handle, with which the request that started the statement also begins.
const (
	executeCall = "\x00\x00\x00\x10ExecuteStatement"
	closeCall   = "\x00\x00\x00\x0cCloseSession"
)

// closerKey finds, in the context of a request, where to leave the function that closes its session.
type closerKey struct{}

func (s *server) Query(ctx context.Context, statement string, yield func([]any) error) error {
	var closer atomic.Pointer[func()]
	closed := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(closed)
		if closeSession := closer.Load(); closeSession != nil {
			(*closeSession)()
		}
	})
	err := warehouse.Query(context.WithValue(ctx, closerKey{}, &closer), s.DB, statement, yield)
	if !stop() {
		<-closed
	}
	return err
}

type transport struct{ next http.RoundTripper }

// RoundTrip also makes a refusal an error, for which the client would print a line on the terminal.
func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if closer, ok := req.Context().Value(closerKey{}).(*atomic.Pointer[func()]); ok && req.Body != nil {
		body, err := io.ReadAll(req.Body)
		req.Body.Close()
		if err != nil {
			return nil, err
		}
		req = withBody(req.Context(), req, body)
		if bytes.Index(body, []byte(executeCall)) == 4 { // after the protocol's version
			closer.Store(new(func() { t.send(req, bytes.Replace(body, []byte(executeCall), []byte(closeCall), 1)) }))
		}
	}
	resp, err := t.next.RoundTrip(req)
	if err == nil && resp.StatusCode >= http.StatusBadRequest {
		resp.Body.Close()
		return nil, fmt.Errorf("databricks answered %s", resp.Status)
	}
	return resp, err
}

func (t transport) send(like *http.Request, body []byte) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if resp, err := t.next.RoundTrip(withBody(ctx, like, body)); err == nil { // the cancellation is the error to report
		resp.Body.Close()
	}
}

func withBody(ctx context.Context, like *http.Request, body []byte) *http.Request {
	req := like.Clone(ctx)
	req.Body = io.NopCloser(bytes.NewReader(body))
	req.ContentLength = int64(len(body))
	req.GetBody = nil
	return req
}
