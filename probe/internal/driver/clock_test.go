package driver

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestATimeoutBoundsSilenceAndNotWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var told []string
		ctx := WithHerald(t.Context(), func(notice string) func() {
			told = append(told, notice)
			return func() { told = append(told, "over") }
		})
		silence := errors.New("silence")
		ctx, cancel := WithTimeout(ctx, 3*time.Second, silence)
		defer cancel()
		for range 5 {
			time.Sleep(2 * time.Second)
			Heard(ctx)
		}
		Wait(ctx, "too short to mention")()
		first, second := Wait(ctx, "a person"), Wait(ctx, "")
		time.Sleep(time.Minute)
		first()
		first()
		Heard(ctx)
		time.Sleep(time.Minute)
		second()
		if ctx.Err() != nil || !slices.Equal(told, []string{"a person", "over"}) {
			t.Fatalf("got %v, and was told %q", ctx.Err(), told)
		}
		start := time.Now()
		<-ctx.Done()
		if time.Since(start) != 3*time.Second || !errors.Is(ctx.Err(), context.DeadlineExceeded) ||
			!errors.Is(context.Cause(ctx), silence) {
			t.Errorf("it ended after %s with %v, because of %v", time.Since(start), ctx.Err(), context.Cause(ctx))
		}
	})
}
