package databricks

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"driftline/probe/internal/driver"
)

// A stopped warehouse answers 503 until it has started, which takes minutes. It is given
// so many times the timeout, which by default comes to longestStart.
const (
	timeoutsToStart = 40
	longestStart    = 10 * time.Minute
)

// awaitingStart repeats a request for as long as a warehouse may take to start.
type awaitingStart struct {
	next http.RoundTripper
	host string // as it may be shown
}

func (a awaitingStart) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Body == nil {
		return a.next.RoundTrip(req)
	}
	body, err := io.ReadAll(req.Body)
	req.Body.Close()
	if err != nil {
		return nil, err
	}
	ctx := req.Context()
	patience := cmp.Or(timeoutsToStart*driver.Timeout(ctx), longestStart)
	giveUp := time.Now().Add(patience)
	for attempt := 0; ; attempt++ {
		resp, err := a.next.RoundTrip(withBody(ctx, req, body))
		if err != nil || resp.StatusCode != http.StatusServiceUnavailable {
			return resp, err
		}
		resp.Body.Close()
		if attempt == 0 {
			defer driver.Announce(ctx, "Waiting for the Databricks warehouse at "+a.host+" to start")()
		}
		seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After"))
		pause := max(time.Duration(seconds)*time.Second, 250*time.Millisecond<<min(attempt, 5))
		if time.Now().After(giveUp) {
			return nil, &driver.Error{
				Class: "ConnectionError", Err: fmt.Errorf("databricks answered %s for %s", resp.Status, patience),
				Hint: "start the warehouse, or raise --timeout",
			}
		}
		over := driver.Wait(ctx, "") // each request still has the timeout
		select {
		case <-time.After(min(pause, time.Until(giveUp))):
		case <-ctx.Done():
		}
		if over(); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
}
