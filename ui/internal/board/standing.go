package board

import (
	"driftline/model"
	"driftline/themes"
)

// A Standing is a verdict as the explorer lists it. Worse ones sort first.
type Standing int

// The standings.
const (
	Missing Standing = iota
	Changed
	Unreachable
	Unreadable
	Unchecked
	Pending
	Equal
	NoSources
)

var standings = [...]struct {
	mark, word string
	role       themes.Role
}{
	Missing:     {"x", string(model.TableMissing), themes.Missing},
	Changed:     {"~", string(model.Changed), themes.Retyped},
	Unreachable: {"?", string(model.Unreachable), themes.Failed},
	Unreadable:  {"!", string(model.Unreadable), themes.Failed},
	Unchecked:   {"*", "unchecked", themes.Unchecked},
	Pending:     {".", "pending", themes.Muted},
	Equal:       {"=", string(model.Equal), themes.Equal},
	NoSources:   {"o", "no sources", themes.Muted},
}

// StandingOf returns the standing of a verdict. No verdict is pending.
func StandingOf(verdict model.Verdict) Standing {
	switch verdict {
	case model.TableMissing:
		return Missing
	case model.Changed:
		return Changed
	case model.Unreachable:
		return Unreachable
	case model.Unreadable:
		return Unreadable
	case model.Unrecorded:
		return Unchecked
	case model.Equal:
		return Equal
	}
	return Pending
}

// Mark is the standing's one character.
func (s Standing) Mark() string { return standings[s].mark }

// Role is the standing's colour.
func (s Standing) Role() themes.Role { return standings[s].role }

func (s Standing) String() string { return standings[s].word }

// Drifted reports whether s is evidence that a source moved.
func (s Standing) Drifted() bool { return s <= Changed }

// Failed reports whether a check was tried and could not be made.
func (s Standing) Failed() bool { return s == Unreachable || s == Unreadable }

// Differs reports whether s is anything short of known to be fine.
func (s Standing) Differs() bool { return s < Equal }

// States lists the words by which a filter finds s.
func (s Standing) States() []string {
	switch {
	case s == Missing:
		return []string{s.String(), "missing", "drifted"}
	case s.Drifted():
		return []string{s.String(), "drifted"}
	case s.Failed():
		return []string{s.String(), "failed"}
	}
	return []string{s.String()}
}
