package driver

import (
	"context"
	"sync"
	"time"
)

// A clock is a context that ends after too long a silence. Its driver may start it again, or stop it for a while.
type clock struct {
	context.Context
	timeout  time.Duration
	deadline time.Time
	expired  error

	mu     sync.Mutex
	timer  *time.Timer
	pauses int
}

type clockKey struct{}

// WithTimeout is [context.WithTimeoutCause], but that [Heard] and [Wait] put the timeout off. Its Deadline
// stays the first one, so a driver that calls them hides it from its client with [WithoutDeadline].
func WithTimeout(ctx context.Context, timeout time.Duration, cause error) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	c := &clock{Context: ctx, timeout: timeout, deadline: time.Now().Add(timeout), expired: cause}
	c.timer = time.AfterFunc(timeout, func() { cancel(cause) })
	return c, func() {
		c.timer.Stop()
		cancel(nil)
	}
}

func (c *clock) Deadline() (time.Time, bool) {
	if outer, ok := c.Context.Deadline(); ok && outer.Before(c.deadline) {
		return outer, true
	}
	return c.deadline, true
}

func (c *clock) Err() error {
	err := c.Context.Err()
	if err != nil && context.Cause(c.Context) == c.expired { //nolint:errorlint // this very value
		return context.DeadlineExceeded
	}
	return err
}

func (c *clock) Value(key any) any {
	if key == (clockKey{}) {
		return c
	}
	return c.Context.Value(key)
}

// restart gives the clock its whole timeout again, once nothing holds it.
func (c *clock) restart(morePauses int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.timer.Stop()
	if c.pauses += morePauses; c.pauses == 0 && c.Context.Err() == nil {
		c.timer.Reset(c.timeout)
	}
}

func restart(ctx context.Context, morePauses int) {
	if c, ok := ctx.Value(clockKey{}).(*clock); ok {
		c.restart(morePauses)
	}
}

// Timeout is the silence that ctx allows, or 0 if it has no such bound.
func Timeout(ctx context.Context) time.Duration {
	if c, ok := ctx.Value(clockKey{}).(*clock); ok {
		return c.timeout
	}
	return 0
}

// Heard says that the server has answered, so that the timeout starts again.
func Heard(ctx context.Context) { restart(ctx, 0) }

// A Herald is told what a probe waits for. It returns what to call when the wait is over.
type Herald func(notice string) (over func())

type heraldKey struct{}

// WithHerald has the waits under ctx announced to herald.
func WithHerald(ctx context.Context, herald Herald) context.Context {
	return context.WithValue(ctx, heraldKey{}, herald)
}

// announceAfter keeps a short wait from being announced at all.
const announceAfter = time.Second

// Announce tells the user why nothing happens, until over is called.
func Announce(ctx context.Context, notice string) (over func()) {
	herald, _ := ctx.Value(heraldKey{}).(Herald)
	if herald == nil || notice == "" {
		return func() {}
	}
	announced := make(chan func(), 1)
	timer := time.AfterFunc(announceAfter, func() { announced <- herald(notice) })
	return sync.OnceFunc(func() {
		if !timer.Stop() {
			(<-announced)()
		}
	})
}

// Wait stops the timeout until over is called, as while a person signs in, and announces
// the notice if there is one. The caller must bound the wait itself.
func Wait(ctx context.Context, notice string) (over func()) {
	restart(ctx, +1)
	retract := Announce(ctx, notice)
	return sync.OnceFunc(func() {
		restart(ctx, -1)
		retract()
	})
}

// WithoutDeadline returns a context that ends with ctx, and does not say when.
func WithoutDeadline(ctx context.Context) context.Context { return undated{ctx} }

type undated struct{ context.Context }

func (undated) Deadline() (time.Time, bool) { return time.Time{}, false }
