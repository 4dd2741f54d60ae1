package probe

import (
	"context"
	"io"
	"time"

	"driftline/model/redact"
	"driftline/probe/internal/driver"
)

// cancelGrace is how long cancelled work may take to stop its query on the server.
const cancelGrace = 200 * time.Millisecond

// withDeadline returns when work does or its time is up, even if work is stuck
// where no context reaches, as in a read from a dead network mount. If work
// still returns a connection after that, it is closed.
func withDeadline[T any](ctx context.Context, timeout time.Duration, work func(context.Context) (T, error)) (T, error) {
	ctx, cancel := driver.WithTimeout(ctx, timeout, &driver.Error{
		Class: "TimeoutError",
		Err:   redact.Errorf("no answer within %s", timeout),
		Hint:  "check that the source is up, or raise --timeout",
	})
	defer cancel()

	var (
		value, none T
		err         error
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		value, err = recovering(ctx, work)
	}()
	select {
	case <-done:
	case <-ctx.Done():
	}
	if ctx.Err() == nil {
		return value, err
	}

	cleanedUp := make(chan struct{})
	go func() {
		defer close(cleanedUp)
		<-done
		if late, ok := any(value).(io.Closer); ok && err == nil {
			_ = late.Close() // nobody is left to tell
		}
	}()
	select {
	case <-cleanedUp:
	case <-time.After(cancelGrace):
	}
	return none, context.Cause(ctx)
}

// recovering turns a panic in a file's decoder into an error, so that one bad file spoils only itself.
func recovering[T any](ctx context.Context, work func(context.Context) (T, error)) (_ T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = redact.Errorf("the reader gave up on malformed data: %v", redact.Value(cause))
		}
	}()
	return work(ctx)
}
