package model

import "slices"

// A Verdict says how a source or an entry stands against its recording.
// The zero value means that nothing was compared.
type Verdict string

// The verdicts, best first.
const (
	Equal        Verdict = "equal"
	Unrecorded   Verdict = "unchecked"     // the source answered, and there is no recording to compare it with
	Unreachable  Verdict = "unreachable"   // the probe got no answer
	Unreadable   Verdict = "unreadable"    // the recording itself is defective
	Changed      Verdict = "changed"       // the live schema differs
	TableMissing Verdict = "table-missing" // the back end answered, and has no such table or file
)

var bestFirst = []Verdict{Equal, Unrecorded, Unreachable, Unreadable, Changed, TableMissing}

// Worse returns the worse of v and other. Any verdict outranks none.
func (v Verdict) Worse(other Verdict) Verdict {
	if slices.Index(bestFirst, other) > slices.Index(bestFirst, v) {
		return other
	}
	return v
}

// Drifted reports whether v is evidence that a source moved.
func (v Verdict) Drifted() bool { return v == Changed || v == TableMissing }

// Failed reports whether v means that a comparison was tried and could not be made.
func (v Verdict) Failed() bool { return v == Unreachable || v == Unreadable }

// ExitCode is 3 for drift, 2 for a failure and otherwise 0.
func (v Verdict) ExitCode() int {
	switch {
	case v.Drifted():
		return 3
	case v.Failed():
		return 2
	}
	return 0
}

// A Fault says why there is no schema to compare.
type Fault struct {
	Verdict Verdict // Unreachable, Unreadable, TableMissing, or Changed for a view that cannot run
	Class   string  // one word for the kind of error, such as "TimeoutError"
	Message string  // the cause and what to try, free of secrets
	// ValueFree is Message without what it may quote of the rows. It is empty if Message quotes nothing.
	ValueFree string
}

// WithoutValues returns f as it may be shown where no value from the rows may.
func (f *Fault) WithoutValues() *Fault {
	if f == nil || f.ValueFree == "" {
		return f
	}
	return &Fault{Verdict: f.Verdict, Class: f.Class, Message: f.ValueFree}
}

// Error spells f as "Class: message".
func (f *Fault) Error() string { return f.Class + ": " + f.Message }
