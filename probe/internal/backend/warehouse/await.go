package warehouse

import (
	"context"
	"fmt"
	"time"
)

// hangUpAfter is how long a client has to tell the server to stop, or to say goodbye.
const hangUpAfter = time.Second

// awaitValue returns when work does, or soon after ctx ends: the clients make
// some calls that no context reaches. They also panic on some malformed replies.
func awaitValue[T any](ctx context.Context, work func() (T, error)) (none T, _ error) {
	var value T
	done := make(chan error, 1)
	go func() {
		done <- recovered(func() (err error) {
			value, err = work()
			return err
		})
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return value, err
	case <-time.After(hangUpAfter):
		return none, ctx.Err()
	}
}

func await(ctx context.Context, work func() error) error {
	_, err := awaitValue(ctx, func() (struct{}, error) { return struct{}{}, work() })
	return err
}

func recovered(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the client gave up on a malformed reply: %v", cause)
		}
	}()
	return work()
}
