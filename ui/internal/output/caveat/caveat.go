// Package caveat works out what a comparison's result did not prove: what the target lost, what was left
// out, and what was forgiven. Every format and the explorer show this one value.
package caveat

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Kind sorts caveats.
type Kind string

// The kinds of caveat.
const (
	Lost       Kind = "structure_lost"    // it fails under strict
	Differs    Kind = "structure_differs" // it never fails
	Partial    Kind = "partial_run"
	LeftOut    Kind = "left_out"
	Filter     Kind = "filter"
	NotChecked Kind = "not_checked"
	Rule       Kind = "rule"
	Lossy      Kind = "lossy_match"
	Pairing    Kind = "pairing"
)

// Kinds lists every kind, in the order in which caveats are shown.
var Kinds = []Kind{Lost, Differs, Partial, LeftOut, Filter, NotChecked, Rule, Lossy, Pairing}

// A Caveat is one reason why a match says less than "the two sides are the same".
type Caveat struct {
	Kind Kind
	// Label says what happened, as in "Column lost".
	Label string
	// Subjects say what it happened to. They are the user's text, not yet escaped for any format.
	Subjects []string
	// Tables names the tables of a migration that share the caveat.
	Tables []string
	// forgiven counts the cells that a rule forgave.
	forgiven int64
}

// Detail lists the first few subjects, and counts the others.
func (c Caveat) Detail() string { return Some(c.Subjects, 20) }

// FullDetail lists every subject.
func (c Caveat) FullDetail() string { return strings.Join(c.Subjects, ", ") }

// String words c as in "Column lost: email (text)".
func (c Caveat) String() string { return c.Label + ": " + c.Detail() }

// Where names the tables that share c or, if they are many, counts them and names the first.
func (c Caveat) Where() string {
	const mostTablesNamed = 4
	if len(c.Tables) > mostTablesNamed {
		return fmt.Sprintf("%d tables (%s, ...)", len(c.Tables), strings.Join(c.Tables[:2], ", "))
	}
	return strings.Join(c.Tables, ", ")
}

// Placed is String, after the tables that share c, if any do.
func (c Caveat) Placed() string {
	if len(c.Tables) == 0 {
		return c.String()
	}
	return c.Where() + ": " + c.String()
}

// Some lists at most so many names, and counts the others.
func Some(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s, and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// A List is the caveats of one result, in the order of [Kinds]. Only a result that has none is perfect.
type List []Caveat

// add notes a caveat, if it has any subject.
func (l *List) add(kind Kind, label string, subjects ...string) {
	if len(subjects) > 0 {
		*l = append(*l, Caveat{Kind: kind, Label: label, Subjects: subjects})
	}
}

// sorted puts the kinds in order, and within a kind keeps the caveats of one label together.
// The rule that forgave most comes first, so that an abridged list has it.
func (l List) sorted() List {
	firstSeen := map[string]int{}
	for i, c := range slices.Backward(l) {
		firstSeen[c.Label] = i
	}
	slices.SortStableFunc(l, func(a, b Caveat) int {
		if a.Kind != b.Kind {
			return slices.Index(Kinds, a.Kind) - slices.Index(Kinds, b.Kind)
		}
		return cmp.Or(firstSeen[a.Label]-firstSeen[b.Label], cmp.Compare(b.forgiven, a.forgiven))
	})
	return l
}

// Only returns the caveats of some kinds.
func (l List) Only(kinds ...Kind) List {
	return slices.DeleteFunc(slices.Clone(l), func(c Caveat) bool { return !slices.Contains(kinds, c.Kind) })
}

// Without returns the caveats of the other kinds.
func (l List) Without(kinds ...Kind) List {
	return slices.DeleteFunc(slices.Clone(l), func(c Caveat) bool { return slices.Contains(kinds, c.Kind) })
}

// A Group is the caveats under one heading of a report.
type Group struct {
	Heading string
	List    List
}

// Groups sorts caveats under the headings that every report uses. No group is empty.
func (l List) Groups() []Group {
	groups := []Group{
		{"Structure", l.Only(Lost, Differs)},
		{"Not checked", l.Only(Partial, LeftOut, Filter, NotChecked)},
		{"Rules applied", l.Only(Rule, Lossy, Pairing)},
	}
	return slices.DeleteFunc(groups, func(g Group) bool { return len(g.List) == 0 })
}

// Abridged keeps the first few caveats of each label, and puts a count in place of the others.
// It keeps every loss.
func (l List) Abridged(most int) (kept List) {
	for len(l) > 0 {
		first := l[0]
		n := slices.IndexFunc(l, func(c Caveat) bool { return c.Label != first.Label || c.Kind != first.Kind })
		if n < 0 {
			n = len(l)
		}
		if n <= most+1 || first.Kind == Lost {
			kept = append(kept, l[:n]...)
		} else {
			kept = append(kept, l[:most]...)
			kept.add(first.Kind, first.Label, fmt.Sprintf("%d more, which the HTML and JSON reports list", n-most))
		}
		l = l[n:]
	}
	return kept
}
