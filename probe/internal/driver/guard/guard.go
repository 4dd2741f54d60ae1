// Package guard keeps the outputs of a run away from its sources. A context
// remembers each source that is read under it, and every output is checked against them all.
package guard

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"driftline/model"
	"driftline/model/redact"
)

type ledgerKey struct{}

// A ledger holds the places that a run's sources read.
type ledger struct {
	mu     sync.Mutex
	places map[place]string // the name of the source that reads it
}

// Start returns a context that remembers the sources read under it, and none from before.
func Start(ctx context.Context) context.Context {
	return context.WithValue(ctx, ledgerKey{}, &ledger{places: map[place]string{}})
}

// Protect adds sources to those that ctx remembers.
func Protect(ctx context.Context, sources ...model.Source) {
	run, ok := ctx.Value(ledgerKey{}).(*ledger)
	if !ok {
		return
	}
	run.mu.Lock()
	defer run.mu.Unlock()
	addPlaces(run.places, sources)
}

// Check returns an error if creating, replacing or removing a file at one of
// paths would change what a source reads: one given here, or one that ctx remembers.
func Check(ctx context.Context, paths []string, sources ...model.Source) error {
	places := map[place]string{}
	if run, ok := ctx.Value(ledgerKey{}).(*ledger); ok {
		run.mu.Lock()
		maps.Copy(places, run.places)
		run.mu.Unlock()
	}
	addPlaces(places, sources)

	var outputs []output
	for _, path := range paths {
		if len(redact.Secrets(path)) > 0 && strings.Contains(path, "://") { // the file's name would keep the password
			return redact.Errorf("%s is a URL, and outputs are files on this machine", redact.Locator(path))
		}
		if isStream(path) {
			continue
		}
		out, err := newOutput(path)
		if err != nil {
			return err
		}
		outputs = append(outputs, out)
	}
	if len(outputs) == 0 {
		return nil
	}
	for _, p := range slices.SortedFunc(maps.Keys(places), comparePlaces) {
		if out, found := p.firstRead(ctx, outputs); found {
			return refusal(out, places[p])
		}
	}
	return ctx.Err()
}

// isStream reports whether path is a device or a pipe, which keeps nothing that could be lost.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

func refusal(out output, source string) error {
	if out.info != nil {
		return redact.Errorf("%s belongs to the source %s, which is never written to; choose another place",
			out.written, source)
	}
	return redact.Errorf("%s would become part of the source %s, which is never written to; choose a place outside it",
		out.written, source)
}
