package compare

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// An Explanation says why columns differ, as far as their values show.
type Explanation struct {
	// Keys names the parts of each example.
	Keys        []string
	Suggestions []Suggestion
	Shifts      []Shift
}

// A Suggestion is a rule that clears some mismatches of a column and causes none.
type Suggestion struct {
	Column string
	// Change holds only the settings that are proposed.
	Change Rule
	// Rule is Change on top of what governs the column now. It goes first among the rules.
	Rule Rule
	// Governing is the position of the rule that governs the column now, or -1.
	Governing int
	// Explained of the Differing pairs match in a run with Rule.
	Differing, Explained int64
	// LargestGap is the widest gap that a tolerance was sized for, or 0.
	LargestGap float64
	// Examples are the lowest keys among the explained pairs.
	Examples [][]Value
}

// A ShiftKind is a way in which a target's values follow from the source's.
type ShiftKind string

// The kinds of shift.
const (
	Factor     ShiftKind = "factor"
	Offset     ShiftKind = "offset"
	TimeOffset ShiftKind = "time offset" // in seconds
)

// A Shift is a constant by which many of a column's values differ. No rule
// forgives one: it is to be mended where the data is made.
type Shift struct {
	Column string
	Kind   ShiftKind
	// Amount takes a source's value to the target's.
	Amount float64
	// Rows of the Differing pairs show it.
	Rows, Differing int64
}

// String words s as in "the target is the source times 100".
func (s Shift) String() string {
	number := func(n float64) string { return strconv.FormatFloat(n, 'g', 9, 64) }
	size := math.Abs(s.Amount)
	switch {
	case s.Kind == Offset && s.Amount < 0:
		return "the target is the source minus a constant offset of " + number(size)
	case s.Kind == Offset:
		return "the target is the source plus a constant offset of " + number(size)
	case s.Kind == Factor && (s.Amount == 100 || s.Amount == 0.01):
		return "the target is the source times a constant factor of " + number(s.Amount) +
			", as between cents and dollars (1 to 100)"
	case s.Kind == Factor:
		return "the target is the source times a constant factor of " + number(s.Amount)
	}
	direction := "later"
	if s.Amount < 0 {
		direction = "earlier"
	}
	const quarterHour, day = 15 * 60, 24 * 3600
	text := fmt.Sprintf("the target is %s by a constant offset of %s", direction, spellSeconds(size))
	if size < day && math.Mod(size, quarterHour) == 0 {
		text += ", as between two time zones"
	}
	return text
}

func spellSeconds(seconds float64) string {
	for _, unit := range []struct {
		name    string
		seconds float64
	}{{"day", 24 * 3600}, {"hour", 3600}} {
		if n := seconds / unit.seconds; n == 1 {
			return "1 " + unit.name
		} else if n == math.Trunc(n) || unit.name == "hour" && n > 1e6 {
			return fmt.Sprintf("%.0f %ss", n, unit.name)
		}
	}
	return strings.Replace(time.Duration(math.Round(seconds*1e9)).String(), "m0s", "m", 1)
}

// A ValueMapProposal pairs a column's source values with what the target calls them.
type ValueMapProposal struct {
	Column string
	// Entries are the new ones, best supported first.
	Entries []ValueMapEntry
	// ValueMap is the column's present map with the entries added.
	ValueMap []Replacement
	// Governing is the position of the rule that governs the column now, or -1.
	Governing int
}

// A ValueMapEntry says that Agreeing of the paired Rows with a Source value have one Target value.
type ValueMapEntry struct {
	Source, Target string
	Rows, Agreeing int64
}

// Confidence is the share of the rows that agree.
func (e ValueMapEntry) Confidence() float64 { return float64(e.Agreeing) / float64(e.Rows) }
