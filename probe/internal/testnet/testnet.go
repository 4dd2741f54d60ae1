// Package testnet gives tests servers on loopback that misbehave or keep count.
package testnet

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// Closed returns an address that refuses connections.
func Closed(t testing.TB) string {
	listener := listen(t)
	listener.Close()
	return listener.Addr().String()
}

// A Server accepts connections until its test ends.
type Server struct {
	Address string
	// Accepted counts connections. Sent and Received count a proxy's bytes, as its clients see them.
	Accepted, Sent, Received atomic.Int64

	cutAt atomic.Int64
}

// Silent starts a server that accepts connections and never answers.
func Silent(t testing.TB) *Server {
	return serve(t, func(_ *Server, client net.Conn) { _, _ = io.Copy(io.Discard, client) })
}

// Proxy starts a server that relays each connection to target.
func Proxy(t testing.TB, target string) *Server {
	return serve(t, func(s *Server, client net.Conn) {
		server, err := net.Dial("tcp", target)
		if err != nil {
			return
		}
		defer server.Close()
		go func() {
			defer server.Close()
			relay(server, client, &s.Sent, new(atomic.Int64))
		}()
		relay(client, server, &s.Received, &s.cutAt)
	})
}

// CutAfter makes a proxy hang up, as a killed server does, once its clients have received n more bytes.
func (s *Server) CutAfter(n int64) { s.cutAt.Store(s.Received.Load() + n) }

func relay(to io.Writer, from io.Reader, count, limit *atomic.Int64) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if total, limit := count.Add(int64(n)), limit.Load(); limit > 0 && total > limit {
			n, err = max(0, n-int(total-limit)), io.EOF
		}
		if _, lost := to.Write(buffer[:n]); err != nil || lost != nil {
			return
		}
	}
}

func listen(t testing.TB) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return listener
}

func serve(t testing.TB, handle func(*Server, net.Conn)) *Server {
	listener := listen(t)
	s := &Server{Address: listener.Addr().String()}
	var clients []net.Conn
	var accepting sync.WaitGroup
	accepting.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			s.Accepted.Add(1)
			clients = append(clients, client)
			go func() {
				defer client.Close()
				handle(s, client)
			}()
		}
	})
	t.Cleanup(func() {
		listener.Close()
		accepting.Wait()
		for _, client := range clients {
			client.Close()
		}
	})
	return s
}
