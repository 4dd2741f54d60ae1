package probe

import (
	"context"

	"driftline/probe/internal/driver"
)

// OnWait returns a context under which tell hears of each wait that does not count against the timeout: for a person
// to sign in, or for a warehouse to start. The notice is a sentence with no secret in it. What tell returns is called
// when that wait is over. Both may be called from any goroutine.
func OnWait(ctx context.Context, tell func(notice string) (over func())) context.Context {
	return driver.WithHerald(ctx, tell)
}
