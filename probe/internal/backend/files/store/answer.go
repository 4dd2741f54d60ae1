package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"

	"driftline/model/redact"
)

// An answer is a cloud's refusal. It holds only what was parsed, since a proxy's page may repeat the request.
type answer struct {
	status        int
	code, message string
}

// asError classes an answer. signIn is the advice for a reader who has no credentials, and otherwise empty.
func (a answer) asError(isMissing bool, signIn string) error {
	text := strings.TrimSpace(fmt.Sprintf("the store answered %d %s", a.status, a.code))
	if a.message != "" {
		text += ": " + redact.OneLine(a.message)
	}
	isRefusal := a.status == http.StatusUnauthorized || a.status == http.StatusForbidden || a.code == "ExpiredToken"
	switch {
	case isMissing:
		return classed{redact.Errorf("%s", text), fs.ErrNotExist}
	case isRefusal && signIn != "":
		return classed{redact.Errorf("%s; %s", text, signIn), fs.ErrPermission}
	case isRefusal:
		return classed{redact.Errorf("%s", text), fs.ErrPermission}
	}
	return redact.Errorf("%s", text)
}

// Unanswered words the failure of a request or of its login, without the URL, which may be signed.
// It never passes for a missing file, as a missing token file would.
func Unanswered(err error) error {
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		var body struct {
			Code string `json:"error"`
		}
		_ = json.Unmarshal(refused.Body, &body) // without a code, the status must do
		text := strings.TrimSpace(refused.Response.Status + " " + redact.OneLine(body.Code))
		return classed{redact.Errorf("the login was refused with %s, and may have expired", text), fs.ErrPermission}
	}
	if worded, ok := errors.AsType[redact.Error](err); ok {
		err = worded
	} else {
		for withURL := (*url.Error)(nil); errors.As(err, &withURL); {
			err = withoutRedirect(withURL.Err)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return redact.Errorf("%s", err.Error())
	}
	return redact.NoValues(err)
}

// endpointURL checks the address of a store that is not its maker's, and takes HTTPS for granted.
func endpointURL(address string) (string, error) {
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Scheme != "http" && u.Scheme != "https" {
		return "", redact.Errorf("the store's endpoint must be a plain URL, such as https://store.example.com:9000")
	}
	return strings.TrimSuffix(address, "/"), nil
}

// A memo shares a login among the sources of one check. It soon forgets, so that a new sign-in is seen.
type memo[T any] struct {
	mu   sync.Mutex
	kept map[string]remembered[T]
}

type remembered[T any] struct {
	value T
	since time.Time
}

func (m *memo[T]) get(key string, find func() (T, error)) (T, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if kept := m.kept[key]; time.Since(kept.since) < 30*time.Second {
		return kept.value, nil
	}
	value, err := find()
	if err != nil {
		return value, err
	}
	if m.kept == nil {
		m.kept = map[string]remembered[T]{}
	}
	m.kept[key] = remembered[T]{value, time.Now()}
	return value, nil
}
