package driver

import (
	"net/http"
	"strings"

	"driftline/model/redact"
)

// StayOnHost is the CheckRedirect of a client that sends credentials. Go drops only Authorization on the way to
// another host. It passes on other headers and the body, and a transport that signs requests would sign that one too.
func StayOnHost(next *http.Request, via []*http.Request) error {
	const mostRedirects = 10
	if len(via) >= mostRedirects {
		return redact.Errorf("the server redirects in a loop")
	}
	from, to := via[0].URL, next.URL
	if strings.EqualFold(from.Hostname(), to.Hostname()) && (from.Scheme != "https" || to.Scheme == "https") {
		return nil
	}
	return &Error{
		Class: "ConnectionError",
		Err:   redact.Errorf("the server redirects to %s://%s, where its credentials are not sent", to.Scheme, to.Host),
		Hint:  "if that address is right, name it in the source",
	}
}
