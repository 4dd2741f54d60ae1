package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"strings"

	"driftline/model/redact"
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
	if host == "" && c.Engine.Traits().IsWarehouse { // a vendor's own file has the address, under this name
		host = cmp.Or(c.Params["connection_name"], c.Params["profile"])
	}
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
	server, database := c.public(c.Server()), c.public(c.Params["database"])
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

// IsSecret reports whether a connection setting of this name may hold a secret.
func IsSecret(param string) bool { return redact.IsSecretName(param) }

// Redact replaces c's secrets in text with "***", and what is Hidden with its reference.
func (c Connection) Redact(text string) string {
	masks := map[string]string{}
	maps.Copy(masks, c.Hidden)
	maps.Copy(masks, redact.Settings(c.Params))
	return redact.Replace(text, masks)
}

// public returns what may be shown of a server, database or path of c.
func (c Connection) public(text string) string { return redact.Replace(redact.Path(text), c.Hidden) }
