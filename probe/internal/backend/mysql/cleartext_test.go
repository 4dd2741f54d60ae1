package mysql

import (
	"crypto/tls"
	"io"
	"net"
	"net/http/httptest"
	"strings"
	"testing"

	"driftline/model"
	"driftline/probe/internal/testkit/drivertest"
)

// askForClearText plays a server whose account is under PAM or IAM, as far as to hear the password, which it refuses.
func askForClearText(conn net.Conn, security *tls.Config) (heard string) {
	var sequence byte
	send := func(payload string) {
		_, _ = conn.Write(append([]byte{byte(len(payload)), 0, 0, sequence}, payload...))
		sequence++
	}
	receive := func() string {
		var header [4]byte
		_, _ = io.ReadFull(conn, header[:])
		payload := make([]byte, int(header[0])|int(header[1])<<8)
		_, _ = io.ReadFull(conn, payload)
		sequence++
		return string(payload)
	}
	capabilities := "\x01\x82" // of protocol 4.1
	if security != nil {
		capabilities = "\x01\x8a"
	}
	send("\x0a8.0.33\x00\x01\x00\x00\x00scramble\x00" + capabilities + "\x2d\x02\x00\x08\x00\x15" +
		strings.Repeat("\x00", 10) + "twelve bytes\x00mysql_native_password\x00")
	if wantsTLS := len(receive()) == 32; wantsTLS {
		conn = tls.Server(conn, security)
		receive()
	}
	send("\xfemysql_clear_password\x00")
	heard = strings.TrimSuffix(receive(), "\x00")
	send("\xff\x15\x04#28000Access denied")
	return heard
}

func TestAClearTextPasswordIsSentOnlyWhereTLSIsCertain(t *testing.T) {
	certified := httptest.NewTLSServer(nil)
	certified.Close()
	for _, c := range []struct {
		mode         string
		security     *tls.Config
		heard, cause string
	}{
		{"required", certified.TLS, drivertest.Secret, "Access denied"},
		{"required", nil, "", "does not support TLS"},
		{"preferred", certified.TLS, "", "set ssl-mode to"},
		{"preferred", nil, "", "set ssl-mode to"},
		{"disabled", certified.TLS, "", "set ssl-mode to"},
	} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		heard := make(chan string)
		go func() {
			conn, _ := listener.Accept()
			listener.Close()
			defer conn.Close()
			heard <- askForClearText(conn, c.security)
		}()
		host, port, _ := net.SplitHostPort(listener.Addr().String())
		_, err = Open(t.Context(), model.Connection{Params: map[string]string{
			"host": host, "port": port, "user": "app", "password": drivertest.Secret, "ssl-mode": c.mode,
		}})
		drivertest.CheckFault(t, err, model.Unreachable, c.cause)
		if got := <-heard; got != c.heard {
			t.Errorf("under %s the server heard %q", c.mode, got)
		}
	}
}
