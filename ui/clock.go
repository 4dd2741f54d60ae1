package ui

import (
	"time"

	tea "charm.land/bubbletea/v2"
)

// Ages move once a second, and spinners more often.
const idleTick, busyTick = time.Second, 100 * time.Millisecond

// A clock redraws ages, and wakes the watch and the search. Only its latest tick counts.
type clock struct {
	now   func() time.Time
	after func(time.Duration, tea.Msg) tea.Cmd
	due   time.Time
}

type tickMsg struct{ due time.Time }

func after(d time.Duration, msg tea.Msg) tea.Cmd {
	return tea.Tick(d, func(time.Time) tea.Msg { return msg })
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
		e.sweepForWatch()
	}
	e.searchWhenDue()
}
