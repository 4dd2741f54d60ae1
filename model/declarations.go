package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Declarations are what an entry keeps of a source besides its columns, one thing to a line: a table's
// constraints, as in "primary key (id)", or a database's tables, as in "table public.orders".
// They are nil if the entry keeps none.
type Declarations []string

// notRead starts the line for a kind of constraint of which nothing is known.
const notRead = "not read: "

// Declarations spells the constraints of s, and says which kinds could not be read.
func (s Structure) Declarations() Declarations {
	lines := Declarations{}
	if s.Kind == View {
		return lines
	}
	for _, constraint := range s.Constraints {
		lines = append(lines, constraint.String())
	}
	for _, kind := range ConstraintKinds() {
		if s.Unread[kind] != "" {
			lines = append(lines, notRead+string(kind))
		}
	}
	return slices.Compact(lines)
}

// Declaration is the line that lists t among its database's tables.
func (t Table) Declaration() string { return string(t.Kind) + " " + t.Name.String() }

// Unread lists the kinds of constraint that could not be read.
func (d Declarations) Unread() (kinds []string) {
	for _, line := range d {
		if kind, isUnread := strings.CutPrefix(line, notRead); isUnread {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// A DeclarationPair is one line of two lists side by side. The side that lacks it is empty.
type DeclarationPair struct{ Recorded, Live string }

// Split gives the line's kind, such as "primary key", and what follows that.
func (p DeclarationPair) Split() (kind, rest string) {
	kind, rest, _ = strings.Cut(cmp.Or(p.Recorded, p.Live), " ")
	if second, after, found := strings.Cut(rest, " "); found && slices.Contains(kindsOfTwoWords, kind+" "+second) {
		return kind + " " + second, after
	}
	return kind, rest
}

var kindsOfTwoWords = []string{string(PrimaryKey), string(UniqueKey), string(ForeignKey), string(MaterializedView)}

// Align pairs d's lines with those seen now, which it lists last if they are new. It leaves out the
// kinds that either could not read, since silence is never drift.
func (d Declarations) Align(live Declarations) (pairs []DeclarationPair) {
	if d == nil {
		return nil
	}
	unread := slices.Concat(d.Unread(), live.Unread())
	isKnown := func(line string) bool {
		word, _, _ := strings.Cut(line, " ")
		isOfKind := func(kind string) bool { return strings.HasPrefix(kind, word) }
		return !strings.HasPrefix(line, notRead) && !slices.ContainsFunc(unread, isOfKind)
	}
	isLive, isRecorded := setOf(live), setOf(d)
	for _, line := range d {
		if isLive[line] && isKnown(line) {
			pairs = append(pairs, DeclarationPair{line, line})
		} else if isKnown(line) {
			pairs = append(pairs, DeclarationPair{Recorded: line})
		}
	}
	for _, line := range live {
		if !isRecorded[line] && isKnown(line) {
			pairs = append(pairs, DeclarationPair{Live: line})
		}
	}
	return pairs
}

func setOf(lines []string) map[string]bool {
	set := make(map[string]bool, len(lines))
	for _, line := range lines {
		set[line] = true
	}
	return set
}

// Changes lists the lines of d that have gone, and those that are new.
func (d Declarations) Changes(live Declarations) (lost, added []string) {
	for _, pair := range d.Align(live) {
		if pair.Live == "" {
			lost = append(lost, pair.Recorded)
		} else if pair.Recorded == "" {
			added = append(added, pair.Live)
		}
	}
	return lost, added
}

// judge gives the verdict on a source whose columns are as they were recorded.
func (d Declarations) judge(live Observation) Judgement {
	if lost, added := d.Changes(live.Declarations); len(lost)+len(added) > 0 {
		return Judgement{Verdict: Changed, Live: live}
	}
	hidden := slices.DeleteFunc(live.Declarations.Unread(), func(kind string) bool {
		return d == nil || slices.Contains(d.Unread(), kind)
	})
	if len(hidden) == 0 {
		return Judgement{Verdict: Equal, Live: live}
	}
	fault := &Fault{Verdict: Unreachable, Class: "PermissionError", Message: fmt.Sprintf(
		"these kinds of constraint were recorded, and this user cannot read them: %s; "+
			"grant the right, or run record --update as this user", strings.Join(hidden, ", "))}
	return Judgement{Verdict: Unreachable, Live: Observation{Fault: fault, At: live.At}}
}
