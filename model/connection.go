package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Connection says how to reach one server, database file or store.
// Printing or encoding it shows where it leads and never a secret.
type Connection struct {
	Engine Engine
	// Params holds the settings that are set, with variables expanded. Every
	// engine that has them calls them "host", "port", "user", "password",
	// "database" (a path for SQLite and DuckDB) and "schema"; the rest keep the
	// engine's own names.
	Params map[string]string
	// Hidden maps each text that came from a variable, and may be a secret, to
	// the reference that is shown in its place, such as "${TOKEN}".
	Hidden map[string]string
}

// Server names the machine behind c, or "" for this one's disk. Connections
// to one server share its limit on concurrency.
func (c Connection) Server() string {
	if c.Engine.Traits().IsFile {
		return ""
	}
	host := cmp.Or(c.Params["host"], c.Params["account"], c.Params["project"])
	port := c.Params["port"]
	switch {
	case port != "":
		return net.JoinHostPort(host, port)
	case host == "" && c.Engine != Files:
		return "default"
	}
	return host
}

// String shows where c leads, as in "postgres://db:5432/shop" or "shop.sqlite".
func (c Connection) String() string {
	server, database := c.asWritten(c.Server()), c.asWritten(c.Params["database"])
	if server == "" || c.Engine == Files {
		return server + database
	}
	return strings.TrimSuffix(string(c.Engine)+"://"+server+"/"+database, "/")
}

// GoString keeps secrets out of %#v.
func (c Connection) GoString() string { return c.String() }

// MarshalJSON keeps secrets out of JSON.
func (c Connection) MarshalJSON() ([]byte, error) { return json.Marshal(c.String()) }

// Key is equal for equal connections. It holds secrets: never show or store it.
func (c Connection) Key() string { return fmt.Sprintf("%s %q", c.Engine, c.Params) }

var secretName = regexp.MustCompile(`(?i)pass|pwd|secret|token|key|credential|auth|signature|\bsas|_sas`)

// IsSecret reports whether a connection setting of this name may hold a secret.
func IsSecret(param string) bool { return secretName.MatchString(param) }

// Redact replaces c's secrets in text with "***", and what is Hidden with its reference.
func (c Connection) Redact(text string) string {
	masks := map[string]string{}
	maps.Copy(masks, c.Hidden)
	for name, value := range c.Params {
		if IsSecret(name) {
			masks[value] = "***"
		}
	}
	return replaceSpellings(text, masks)
}

func (c Connection) asWritten(text string) string { return replaceSpellings(text, c.Hidden) }

// replaceSpellings finds each key of masks as it is, percent-encoded or quoted.
func replaceSpellings(text string, masks map[string]string) string {
	if len(masks) == 0 {
		return text
	}
	spelled := map[string]string{}
	for _, value := range slices.Sorted(maps.Keys(masks)) {
		asPassword := strings.TrimPrefix(url.UserPassword("", value).String(), ":")
		asPath, quoted := (&url.URL{Path: value}).EscapedPath(), strconv.Quote(value)
		for _, spelling := range []string{
			value, asPassword, asPath, url.QueryEscape(value), quoted[1 : len(quoted)-1],
		} {
			spelled[spelling] = masks[value]
		}
	}
	delete(spelled, "")
	// Longest first, so that a secret inside another leaves no remainder.
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	for _, spelling := range slices.SortedFunc(maps.Keys(spelled), longestFirst) {
		text = strings.ReplaceAll(text, spelling, spelled[spelling])
	}
	return text
}
