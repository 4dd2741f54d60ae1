// Package app holds each use case with no terminal: load, probe, judge.
// The explorer and the commands both call it.
package app

import "driftline/probe"

// An App runs use cases. It is safe for concurrent use.
type App struct {
	prober *probe.Prober
}

// New returns an App whose probes keep to opts.
func New(opts probe.Options) *App { return &App{prober: probe.New(opts)} }
