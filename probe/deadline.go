package probe

import (
	"context"
	"time"

	"driftline/model/redact"
	"driftline/probe/internal/driver"
)

// cancelGrace is how long cancelled work may take to stop its query on the server.
const cancelGrace = 200 * time.Millisecond

// withDeadline returns when work does or its time is up, even if work is stuck
// where no context reaches, as in a read from a dead network mount. A panic in
// a file's decoder becomes an error, so that one bad file spoils only itself.
func withDeadline[T any](ctx context.Context, timeout time.Duration, work func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, &driver.Error{
		Class: "TimeoutError",
		Err:   redact.Errorf("no answer within %s", timeout),
		Hint:  "check that the source is up, or raise --timeout",
	})
	defer cancel()
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		var out outcome
		defer func() {
			if cause := recover(); cause != nil {
				out.err = redact.Errorf("the reader gave up on malformed data: %v", redact.Value(cause))
			}
			done <- out
		}()
		out.value, out.err = work(ctx)
	}()
	select {
	case out := <-done:
		if ctx.Err() == nil {
			return out.value, out.err
		}
	case <-ctx.Done():
		select {
		case <-done:
		case <-time.After(cancelGrace):
		}
	}
	var none T
	return none, context.Cause(ctx)
}
