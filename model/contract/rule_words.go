package contract

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// Spell words a measured number, as in "1,204 rows", "2.5%" or "3d 4h".
func (u Unit) Spell(value float64) string {
	switch u {
	case InRows, InValues:
		word := string(u)
		if value == 1 {
			word = strings.TrimSuffix(word, "s")
		}
		return humanize.Commaf(value) + " " + word
	case InPercent:
		return strconv.FormatFloat(toDigits(value, 6), 'f', -1, 64) + "%"
	case InSeconds:
		return spellSeconds(value)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

func toDigits(value float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	return rounded
}

// spellSeconds gives the two largest units.
func spellSeconds(seconds float64) string {
	if seconds < 0 {
		return "-" + spellSeconds(-seconds)
	}
	sizes, marks := []float64{86400, 3600, 60, 1}, "dhms"
	for i, size := range sizes[:3] {
		if seconds < size {
			continue
		}
		text := fmt.Sprintf("%.0f%c", math.Floor(seconds/size), marks[i])
		if rest := math.Floor(math.Mod(seconds, size) / sizes[i+1]); rest > 0 {
			text += fmt.Sprintf(" %.0f%c", rest, marks[i+1])
		}
		return text
	}
	return fmt.Sprintf("%.0fs", math.Floor(seconds))
}

// Measurement words what was measured, or is "" if nothing was.
func (r Rule) Measurement() string {
	if r.Value == nil {
		return ""
	}
	return r.Unit.Spell(*r.Value)
}

// String words a rule and how it stands, as in "email: required: 3 rows, and must be = 0".
func (r Rule) String() string {
	switch {
	case r.Outcome == Broken && r.Value == nil, r.Outcome == Warned && r.Value == nil:
		return fmt.Sprintf("%s: %s, and must be %s", r.Title(), r.Reason, r.Bound)
	case r.Outcome == Broken, r.Outcome == Warned:
		return fmt.Sprintf("%s: %s, and must be %s", r.Title(), r.Measurement(), r.Bound)
	case r.Outcome == Holds:
		return fmt.Sprintf("%s: %s (%s)", r.Title(), r.Measurement(), r.Bound)
	case r.Outcome == Measured:
		return r.Title() + ": " + r.Measurement()
	case r.Reason != "":
		return r.Title() + ": " + r.Reason
	}
	return fmt.Sprintf("%s (%s)", r.Title(), r.Bound)
}
