package store

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"driftline/model/redact"
	"driftline/probe/internal/driver"
)

// How a busy server is tried again.
const (
	mostAttempts = 4
	shortestWait = 100 * time.Millisecond
	longestWait  = 4 * time.Second
)

// web reads single files by HTTP. No error of its holds a URL's user or query.
type web struct{}

func (w web) Stat(ctx context.Context, path string) (Entry, error) {
	return fetcher(w.fetch).stat(ctx, path)
}

func (w web) Open(ctx context.Context, path string) (File, error) {
	return fetcher(w.fetch).open(ctx, path)
}

func (w web) LocalPath(ctx context.Context, path, scratch string) (string, error) {
	return fetcher(w.fetch).download(ctx, path, scratch)
}

func (web) List(_ context.Context, folder, _ string) ([]Entry, error) {
	return nil, named(folder, redact.Errorf("HTTP cannot list files; name one file"))
}

func (web) fetch(ctx context.Context, path string, want span) (part, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, path, nil)
	if err != nil {
		return part{}, redact.Errorf("not a valid URL; percent-encode any punctuation in its user or password")
	}
	request.Header.Set("User-Agent", "driftline")
	if want.length > 0 {
		request.Header.Set("Range", want.header())
	}
	response, err := send(request, nil)
	if err != nil {
		return part{}, err
	}
	if response.StatusCode == http.StatusOK || response.StatusCode == http.StatusPartialContent {
		return partOfFile(response)
	}
	defer response.Body.Close()
	answer := redact.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	switch response.StatusCode {
	case http.StatusRequestedRangeNotSatisfiable: // only an empty file lacks the bytes asked for
		return emptyPart(), nil
	case http.StatusNotFound, http.StatusGone:
		return part{}, classed{answer, fs.ErrNotExist}
	case http.StatusUnauthorized, http.StatusForbidden:
		return part{}, classed{answer, fs.ErrPermission}
	}
	return part{}, answer
}

// Client is for requests with credentials and no body. It shares the stores' connections,
// and tries a busy server again.
func Client() *http.Client { return &http.Client{Transport: retrying{}} }

type retrying struct{}

func (retrying) RoundTrip(request *http.Request) (*http.Response, error) {
	return send(request, driver.StayOnHost)
}

// send tries again while the server says that it is busy. With no checkRedirect it follows any redirect.
func send(request *http.Request, checkRedirect func(*http.Request, []*http.Request) error) (*http.Response, error) {
	var busy int // the status of the latest answer, if it was that
	client := retryablehttp.Client{
		HTTPClient:   &http.Client{Transport: transport(), CheckRedirect: checkRedirect},
		RetryMax:     mostAttempts - 1,
		RetryWaitMin: shortestWait,
		RetryWaitMax: longestWait,
		CheckRetry: func(_ context.Context, response *http.Response, _ error) (bool, error) {
			busy = 0
			if response != nil && isBusy(response.StatusCode) {
				busy = response.StatusCode
			}
			return busy != 0, nil
		},
		Backoff: func(least, most time.Duration, attempt int, response *http.Response) time.Duration {
			return min(retryablehttp.DefaultBackoff(least, most, attempt, response), most) // whatever Retry-After asks
		},
		ErrorHandler: retryablehttp.PassthroughErrorHandler, // its own error would hold the URL
	}
	response, err := client.Do(&retryablehttp.Request{Request: request})
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return nil, withoutRedirect(withURL.Err)
	}
	if err != nil && busy != 0 {
		return nil, redact.Errorf("the server kept answering %d: %w", busy, err)
	}
	return response, err
}

func isBusy(status int) bool {
	return status == http.StatusTooManyRequests || status >= http.StatusBadGateway
}

// withoutRedirect keeps a redirect's target, which may be signed, out of an error.
func withoutRedirect(err error) error {
	if strings.Contains(err.Error(), "Location header") {
		return redact.Errorf("the server redirects to a URL that is not valid")
	}
	return err
}

// partOfFile refuses a web page, which is how a login or an error often comes.
func partOfFile(response *http.Response) (part, error) {
	body := bufio.NewReader(response.Body)
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
		if head, _ := body.Peek(512); strings.HasPrefix(http.DetectContentType(head), "text/html") {
			return part{}, errors.Join(redact.Errorf("the server sent a web page, not a file; it may want a login"),
				response.Body.Close())
		}
	}
	return partOf(struct {
		io.Reader
		io.Closer
	}{body, response.Body}, response.Header, response.ContentLength)
}

// classed is an error that also matches one of the errors of [fs].
type classed struct {
	error
	class error
}

func (c classed) Is(target error) bool { return target == c.class }
