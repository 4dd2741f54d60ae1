package store

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const mostAttempts = 4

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
	return nil, named(folder, errors.New("HTTP cannot list files; name one file"))
}

func (web) fetch(ctx context.Context, path string, want span) (part, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, path, nil)
	if err != nil {
		return part{}, errors.New("not a valid URL; percent-encode any punctuation in its user or password")
	}
	request.Header.Set("User-Agent", "driftline")
	if want.length > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", want.offset, want.offset+want.length-1))
	}
	response, err := send(request)
	if err != nil {
		return part{}, err
	}
	if response.StatusCode == http.StatusOK || response.StatusCode == http.StatusPartialContent {
		return partOfFile(response)
	}
	defer response.Body.Close()
	answer := fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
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

// send tries again while the server says that it is busy.
func send(request *http.Request) (*http.Response, error) {
	client := http.Client{Transport: transport()}
	for attempt := 1; ; attempt++ {
		response, err := client.Do(request)
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			return nil, withoutRedirect(withURL.Err)
		} else if err != nil {
			return nil, err
		}
		isBusy := response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusBadGateway
		if !isBusy || attempt == mostAttempts {
			return response, nil
		}
		response.Body.Close()
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		select {
		case <-time.After(cmp.Or(time.Duration(min(max(seconds, 0), 4))*time.Second, 50*time.Millisecond<<attempt)):
		case <-request.Context().Done():
			return nil, fmt.Errorf("the server kept answering %d: %w", response.StatusCode, request.Context().Err())
		}
	}
}

// withoutRedirect keeps a redirect's target, which may be signed, out of an error.
func withoutRedirect(err error) error {
	if strings.Contains(err.Error(), "Location header") {
		return errors.New("the server redirects to a URL that is not valid")
	}
	return err
}

// partOfFile refuses a web page, which is how a login or an error often comes.
func partOfFile(response *http.Response) (part, error) {
	body := bufio.NewReader(response.Body)
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
		if head, _ := body.Peek(512); strings.HasPrefix(http.DetectContentType(head), "text/html") {
			return part{}, errors.Join(errors.New("the server sent a web page, not a file; it may want a login"),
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
