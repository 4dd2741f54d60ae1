package driver

import (
	"context"
	"crypto/tls"
	"net/http/httptrace"
)

// TraceTLS tells a trace in ctx of each handshake under config, as a client of HTTP would by itself.
func TraceTLS(ctx context.Context, config *tls.Config) {
	trace := httptrace.ContextClientTrace(ctx)
	if config == nil || trace == nil || trace.TLSHandshakeDone == nil {
		return
	}
	verify := config.VerifyConnection
	config.VerifyConnection = func(state tls.ConnectionState) (err error) {
		if verify != nil {
			err = verify(state)
		}
		trace.TLSHandshakeDone(state, err)
		return err
	}
}
