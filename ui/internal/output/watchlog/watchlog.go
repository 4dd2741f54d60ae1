// Package watchlog prints a series of checks as the first result, and then each change of verdict.
package watchlog

import (
	"bytes"
	"io"
	"time"

	"driftline/model/report"
	"driftline/ui/internal/output/reportfile"
)

// A Log remembers the last result, so that it can print only what is new.
type Log struct {
	out    io.Writer
	format format

	started   bool
	standings []reportfile.Standing
	failure   string // why the last check could not start
}

// A format spells each thing that can happen in a watch.
type format interface {
	start(w *bytes.Buffer, r report.Report) error
	// changes follows a check that changed a verdict, or that was the first to start again after a failure.
	changes(w *bytes.Buffer, at time.Time, r report.Report, changes []change, resumed bool) error
	failure(w *bytes.Buffer, at time.Time, message string) error
}

// New returns a log for people or, with asJSON, one with a JSON object on each line.
func New(out io.Writer, asJSON bool) *Log {
	if asJSON {
		return &Log{out: out, format: jsonLines{}}
	}
	return &Log{out: out, format: text{}}
}

// Result prints all of the first report. Of a later one, it prints what changed since the one before.
func (l *Log) Result(at time.Time, r report.Report) error {
	standings := reportfile.Standings(r)
	changes, resumed, first := changesBetween(l.standings, standings), l.failure != "", !l.started
	l.started, l.standings, l.failure = true, standings, ""
	switch {
	case first:
		return l.print(func(w *bytes.Buffer) error { return l.format.start(w, r) })
	case len(changes) > 0 || resumed:
		return l.print(func(w *bytes.Buffer) error { return l.format.changes(w, at, r, changes, resumed) })
	}
	return nil
}

// Failure says that a check could not start, unless the one before failed in the same way.
func (l *Log) Failure(at time.Time, message string) error {
	if message == l.failure {
		return nil
	}
	l.failure = message
	return l.print(func(w *bytes.Buffer) error { return l.format.failure(w, at, message) })
}

// print writes once, so that whoever follows the log never sees half an event.
func (l *Log) print(spell func(*bytes.Buffer) error) error {
	var event bytes.Buffer
	if err := spell(&event); err != nil {
		return err
	}
	_, err := event.WriteTo(l.out)
	return err
}

// A change is a new verdict. What is new has no state before, and what is gone has none now.
type change struct {
	reportfile.Standing
	before report.State
}

// An identity finds the same thing in the next report. Problems of a contract may share a name, so they are numbered.
type identity struct {
	depth, path, name string
	repeat            int
}

func identify(standings []reportfile.Standing) []identity {
	identities := make([]identity, len(standings))
	seen := map[identity]int{}
	for i, s := range standings {
		id := identity{depth: s.Depth, path: s.Path, name: s.Name}
		identities[i] = identity{id.depth, id.path, id.name, seen[id]}
		seen[id]++
	}
	return identities
}

func changesBetween(before, now []reportfile.Standing) (changes []change) {
	earlier := identify(before)
	unmet := map[identity]reportfile.Standing{}
	for i, id := range earlier {
		unmet[id] = before[i]
	}
	for i, id := range identify(now) {
		if was := unmet[id]; was.Verdict != now[i].Verdict {
			changes = append(changes, change{now[i], was.State})
		}
		delete(unmet, id)
	}
	for _, id := range earlier {
		if was, isGone := unmet[id]; isGone {
			changes = append(changes, change{reportfile.Standing{Depth: id.depth, Path: id.path, Name: id.name}, was.State})
		}
	}
	return changes
}

func stamp(at time.Time) string { return at.UTC().Format(time.RFC3339) }
