// Package checkup follows a driver's own connection to its server, so that a failure can be put down to a step.
// It opens no connection itself, and so sees the same proxy, bastion and certificates as every other command does.
package checkup

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http/httptrace"
	"regexp"
	"strings"
	"sync"
)

// A Leg is one part of the way to a server.
type Leg int

// The legs, in order.
const (
	NotStarted Leg = iota
	Resolve
	Connect
	Secure
	Arrived
)

// A Route is how far the latest connection came.
type Route struct {
	// Leg is the one that is under way, or that failed.
	Leg Leg
	// Host is the name that was looked up, if any was, and Address what was dialled.
	Host, Address string
	// TLS is its version, or empty if the connection is not encrypted.
	TLS string
}

// A Tracer keeps a route up to date.
type Tracer struct {
	mu    sync.Mutex
	route Route
}

func (t *Tracer) update(change func(r *Route)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.route)
}

// Follow returns a context whose connections t follows. Go's dialer reports to this trace whatever the protocol is.
func (t *Tracer) Follow(ctx context.Context) context.Context {
	isLookUp := func(network, address string) bool {
		return strings.HasPrefix(network, "udp") || strings.HasSuffix(address, ":53")
	}
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		DNSStart: func(info httptrace.DNSStartInfo) {
			t.update(func(r *Route) { *r = Route{Leg: Resolve, Host: info.Host} })
		},
		ConnectStart: func(network, address string) {
			if !isLookUp(network, address) {
				t.update(func(r *Route) { r.dial(address) })
			}
		},
		ConnectDone: func(network, address string, err error) {
			if err == nil && !isLookUp(network, address) {
				t.update(func(r *Route) { r.Leg, r.Address = Arrived, address })
			}
		},
		TLSHandshakeStart: func() { t.update(func(r *Route) { r.Leg = Secure }) },
		TLSHandshakeDone: func(state tls.ConnectionState, err error) {
			t.update(func(r *Route) { r.secure(state, err) })
		},
		GotConn: func(info httptrace.GotConnInfo) { // which may be one that was open already
			t.update(func(r *Route) {
				r.Leg, r.Address = Arrived, info.Conn.RemoteAddr().String()
				if secured, ok := info.Conn.(*tls.Conn); ok {
					r.secure(secured.ConnectionState(), nil)
				}
			})
		},
	})
}

func (r *Route) dial(address string) {
	if r.Leg == Arrived && address != r.Address { // another server, as after one that hands out tokens
		r.Host = ""
	}
	r.Leg, r.Address, r.TLS = Connect, address, ""
}

func (r *Route) secure(state tls.ConnectionState, err error) {
	if r.Leg = Secure; err == nil {
		r.Leg, r.TLS = Arrived, tls.VersionName(state.Version)
	}
}

// Route says how far the connection came that ended in err, which may be nil.
// The clients of Postgres and MySQL tell some failures only in their errors.
func (t *Tracer) Route(err error) Route {
	t.mu.Lock()
	defer t.mu.Unlock()
	route := t.route
	lookUp, isLookUp := errors.AsType[*net.DNSError](err)
	switch {
	case err == nil && route.Leg != NotStarted:
		route.Leg = Arrived
	case isLookUp:
		route = Route{Leg: Resolve, Host: lookUp.Name}
	case route.Leg == Arrived && regexp.MustCompile(`\b(tls|x509): |refused TLS|support TLS`).MatchString(err.Error()):
		route.Leg = Secure
	}
	return route
}
