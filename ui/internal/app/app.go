// Package app holds each use case with no terminal: load, probe, judge.
// The explorer and the commands both call it.
package app

import (
	"sync/atomic"

	"driftline/catalog"
	"driftline/probe"
)

// An App runs use cases. It is safe for concurrent use.
type App struct {
	prober         *probe.Prober
	history        catalog.History
	historyFailure *atomic.Pointer[error]
}

// New returns an App whose probes keep to opts, with no history.
func New(opts probe.Options) *App {
	return &App{prober: probe.New(opts), historyFailure: new(atomic.Pointer[error])}
}

// Sharing returns an App for the tables of one migration, and what to call when they are done.
func (a *App) Sharing() (_ *App, release func()) {
	prober, release := a.prober.Share()
	return &App{prober: prober, history: a.history, historyFailure: a.historyFailure}, release
}
