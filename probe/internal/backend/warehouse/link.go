package warehouse

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"driftline/model"
	"driftline/model/redact"
	"driftline/probe/internal/driver"
)

// A Link carries a client's requests. It keeps telemetry from leaving, and
// remembers why the last request failed, which clients lose as they retry.
type Link struct {
	engine    model.Engine
	transport *http.Transport
	withheld  []string

	mu      sync.Mutex
	closed  bool
	failure *driver.Error
	refused func()
	secrets map[string]string // each with its mask
}

// NewLink returns a link that answers requests for the withheld paths itself.
// A nil security means the system's certificates.
func NewLink(engine model.Engine, security *tls.Config, withheld ...string) *Link {
	return &Link{engine: engine, withheld: withheld, secrets: map[string]string{}, transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		TLSClientConfig:     security,
		TLSHandshakeTimeout: 30 * time.Second,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: atOnce,
		IdleConnTimeout:     time.Minute,
	}}
}

// RoundTrip implements [http.RoundTripper].
func (l *Link) RoundTrip(req *http.Request) (*http.Response, error) {
	if slices.ContainsFunc(l.withheld, func(path string) bool { return strings.HasPrefix(req.URL.Path, path) }) {
		return answerHere(req, http.StatusOK, "{}"), nil
	}
	if l.isClosed() { // a client would retry an error for minutes, but gives up on this status
		return answerHere(req, http.StatusGone, "the connection is closed"), nil
	}
	resp, err := l.transport.RoundTrip(req)
	if req.Context().Err() == nil {
		l.note(req, resp, err)
	}
	return resp, err
}

func (l *Link) isClosed() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.closed
}

// answerHere answers a request without sending it.
func answerHere(req *http.Request, status int, body string) *http.Response {
	if req.Body != nil {
		req.Body.Close()
	}
	return &http.Response{
		Status:     fmt.Sprintf("%d %s", status, http.StatusText(status)),
		StatusCode: status,
		Header:     http.Header{},
		Body:       io.NopCloser(strings.NewReader(body)),
		Request:    req,
	}
}

func (l *Link) note(req *http.Request, resp *http.Response, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	where := fmt.Sprintf("%s at %s", l.engine, req.URL.Host)
	if err == nil {
		l.failure = failureOf(resp.StatusCode, fmt.Errorf("%s answered %s", where, resp.Status))
		return
	}
	l.failure = &driver.Error{
		Class: "ConnectionError",
		Err:   fmt.Errorf("cannot connect to %s: %w", where, err),
		Hint:  "check the host and the port, and that the server is up",
	}
	if isTLSFailure(err) {
		l.failure.Class = "TLSError"
		l.failure.Hint = "check that the port speaks TLS, and name a private authority's certificate in SSL_CERT_FILE"
	}
	if l.refused != nil {
		l.refused()
	}
}

func isTLSFailure(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	return untrusted || notTLS
}

func failureOf(status int, err error) *driver.Error {
	switch {
	case status == http.StatusUnauthorized:
		return NotSignedIn(err)
	case status == http.StatusForbidden:
		return Denied(err, "check the credentials, and the rights that they carry")
	case status == http.StatusTooManyRequests:
		return Throttled(err)
	case status >= http.StatusBadRequest:
		return &driver.Error{Class: "ConnectionError", Err: err}
	}
	return nil
}

// NotSignedIn reports credentials that the server refused.
func NotSignedIn(err error) *driver.Error {
	return &driver.Error{Class: "AuthenticationError", Err: err, Hint: "check the user and the password, key or token"}
}

// Denied reports a missing right.
func Denied(err error, hint string) *driver.Error {
	return &driver.Error{Class: "PermissionError", Err: err, Hint: hint}
}

// Throttled reports a server that stayed too busy through every retry.
func Throttled(err error) *driver.Error {
	return &driver.Error{Class: "ThrottledError", Err: err, Hint: "try again when the server is less busy"}
}

func (l *Link) onRefusal(refused func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.refused = refused
}

// classify gives the cause behind a client's error, if it lay in the last request.
func (l *Link) classify(err error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.failure != nil:
		return l.failure
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return &driver.Error{
			Class: "ConnectionError",
			Err:   fmt.Errorf("the reply from %s was cut short", l.engine),
			Hint:  "check that the server is up, and try again",
		}
	}
	message := redact.URLs(err.Error()) // the address of a page in a cloud's store is signed
	if !strings.Contains(message, string(l.engine)) {
		message = string(l.engine) + ": " + message
	}
	return errors.New(message)
}

// Close lets no more requests out.
func (l *Link) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	l.transport.CloseIdleConnections()
}

// Retrying repeats a request whose answer is transient, for a client that would
// not. It backs off, honours Retry-After and hands over the last answer.
func Retrying(next http.RoundTripper, isTransient func(*http.Response) bool) http.RoundTripper {
	return &retryablehttp.RoundTripper{Client: &retryablehttp.Client{
		// Redirects are left to the client above, which signs each request.
		HTTPClient: &http.Client{Transport: onOneHost{next}, CheckRedirect: func(*http.Request, []*http.Request) error {
			return http.ErrUseLastResponse
		}},
		RetryMax: 4, RetryWaitMin: 250 * time.Millisecond, RetryWaitMax: 4 * time.Second,
		Backoff: retryablehttp.DefaultBackoff, ErrorHandler: retryablehttp.PassthroughErrorHandler,
		CheckRetry: func(ctx context.Context, resp *http.Response, err error) (bool, error) {
			return err == nil && isTransient(resp), ctx.Err()
		},
	}}
}

// onOneHost holds a maker's client, whose policy cannot be set, to [driver.StayOnHost].
type onOneHost struct{ next http.RoundTripper }

func (o onOneHost) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := o.next.RoundTrip(req)
	if err != nil || resp.StatusCode/100 != http.StatusMultipleChoices/100 {
		return resp, err
	}
	if to, err := resp.Location(); err == nil {
		if err := driver.StayOnHost(&http.Request{URL: to}, []*http.Request{req}); err != nil {
			resp.Body.Close()
			return nil, err
		}
	}
	return resp, nil
}

// IsBusy reports whether a server, or a gateway before it, asks for the request again later.
func IsBusy(resp *http.Response) bool {
	return resp.StatusCode == http.StatusTooManyRequests ||
		resp.StatusCode >= http.StatusBadGateway && resp.StatusCode <= http.StatusGatewayTimeout
}
