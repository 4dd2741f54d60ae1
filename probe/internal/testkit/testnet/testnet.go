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
	// Trips counts the times that a proxy's target spoke after a client had.
	Trips atomic.Int64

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
		var asked atomic.Bool
		go func() {
			defer server.Close()
			relay(server, client, func(n int64) int64 {
				asked.Store(true)
				s.Sent.Add(n)
				return n
			})
		}()
		relay(client, server, func(n int64) int64 {
			if asked.Swap(false) {
				s.Trips.Add(1)
			}
			if total, limit := s.Received.Add(n), s.cutAt.Load(); limit > 0 && total > limit {
				return max(0, n-(total-limit))
			}
			return n
		})
	})
}

// CutAfter makes a proxy hang up, as a killed server does, once its clients have received n more bytes.
func (s *Server) CutAfter(n int64) { s.cutAt.Store(s.Received.Load() + n) }

// relay copies until either end hangs up, or pass lets fewer bytes through than came.
func relay(to io.Writer, from io.Reader, pass func(n int64) int64) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if written, _ := to.Write(buffer[:pass(int64(n))]); written < n {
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
