package ui

import (
	"cmp"
	"time"

	tea "charm.land/bubbletea/v2"
)

const (
	defaultWatch = time.Minute
	// Ages move once a second, and spinners more often.
	idleTick, busyTick = time.Second, 100 * time.Millisecond
)

// A clock redraws ages and wakes the watch. Only its latest tick counts.
type clock struct {
	now   func() time.Time
	after func(time.Duration, tea.Msg) tea.Cmd
	due   time.Time
}

type tickMsg struct{ due time.Time }

func after(d time.Duration, msg tea.Msg) tea.Cmd {
	return tea.Tick(d, func(time.Time) tea.Msg { return msg })
}

// A watch starts a sweep some time after the last one ended, so sweeps never overlap.
type watch struct {
	on    bool
	pause time.Duration
	next  time.Time // zero during a sweep
}

func newWatch(pause time.Duration, online bool) watch {
	return watch{on: pause > 0 && online, pause: cmp.Or(max(pause, 0), defaultWatch)}
}

// schedule asks for a tick, unless one is due soon enough.
func (e *explorer) schedule() {
	now, wait := e.clock.now(), idleTick
	if e.busy() {
		wait = busyTick
	}
	switch {
	case !e.watch.on || e.sweeping():
		e.watch.next = time.Time{}
	case e.watch.next.IsZero():
		e.watch.next = now.Add(e.watch.pause)
	}
	if !e.watch.next.IsZero() {
		wait = min(wait, e.watch.next.Sub(now))
	}
	if due := now.Add(wait); e.clock.due.IsZero() || due.Before(e.clock.due) {
		e.clock.due = due
		e.queue(e.clock.after(wait, tickMsg{due}))
	}
}

func (e *explorer) tick(msg tickMsg) {
	if !msg.due.Equal(e.clock.due) {
		return
	}
	e.clock.due = time.Time{}
	if !e.watch.next.IsZero() && !e.clock.now().Before(e.watch.next) {
		e.watch.next = time.Time{}
		e.sweep()
	}
}
