package console

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"driftline/model/compare"
)

// A ProfileLine is one changed column in words. A figure that moved is "before → after".
type ProfileLine struct {
	Column string
	// Changed counts the values that differ. It is "added" or "dropped" for a column of one side, and empty with no key.
	Changed string
	// Range counts the distinct values of text.
	Total, Nulls, Range string
}

// surprise is how far a column moved beyond what the rows that came or went would explain.
func surprise(p compare.ColumnProfile, s compare.Summary) float64 {
	if p.Source == nil || p.Target == nil {
		return math.Inf(1)
	}
	before, after := float64(max(1, s.SourceRows)), float64(max(1, s.TargetRows))
	relative := func(a, b float64) float64 { return math.Abs(b-a) / max(math.Abs(a), math.Abs(b), 1e-300) }
	return max(
		relative(asFloat(p.Source.Total)/before, asFloat(p.Target.Total)/after),
		relative(float64(p.Source.Distinct), float64(p.Target.Distinct)),
		math.Abs(float64(p.Target.Nulls)/after-float64(p.Source.Nulls)/before),
	)
}

// ProfileLines words the profiles of a summary, those that moved most first.
func ProfileLines(s compare.Summary) (lines []ProfileLine) {
	mismatches := map[string]int64{}
	for _, column := range s.Columns {
		mismatches[column.Name] = column.Mismatches
	}
	profiles := slices.SortedStableFunc(slices.Values(s.Profiles), func(a, b compare.ColumnProfile) int {
		return cmp.Or(cmp.Compare(min(1, mismatches[b.Name]), min(1, mismatches[a.Name])),
			cmp.Compare(surprise(b, s), surprise(a, s)))
	})
	for _, p := range profiles {
		before, after := spellFigures(p.Source, s.SourceRows), spellFigures(p.Target, s.TargetRows)
		line := before
		line.Nulls, line.Range = moved(before.Nulls, after.Nulls), moved(before.Range, after.Range)
		switch {
		case p.Source == nil:
			line = after
			line.Changed = "added"
		case p.Target == nil:
			line = before
			line.Changed = "dropped"
		case len(s.Keys) > 0:
			line.Changed = humanize.Comma(mismatches[p.Name])
		}
		if p.TotalMoved() {
			line.Total = moved(before.Total, after.Total) + shift(asFloat(p.Source.Total), asFloat(p.Target.Total))
		}
		line.Column = p.Name
		lines = append(lines, line)
	}
	return lines
}

func spellFigures(f *compare.Figures, rows int64) (line ProfileLine) {
	if f == nil || rows == 0 {
		return line
	}
	line.Total, line.Nulls = spellNumber(f.Total, f.IsFloat), share(f.Nulls, rows)
	if f.Min != "" {
		line.Range = spellNumber(f.Min, f.IsFloat) + " to " + spellNumber(f.Max, f.IsFloat)
	} else if f.Distinct > 0 {
		line.Range = humanize.Comma(f.Distinct) + " distinct"
	}
	return line
}

func moved(before, after string) string {
	if before == after {
		return before
	}
	return cmp.Or(before, "none") + " → " + cmp.Or(after, "none")
}

// shift is the change in per cent, in brackets, where there is one.
func shift(before, after float64) string {
	percent := 100 * (after - before) / math.Abs(before)
	if percent == 0 || math.IsNaN(percent) || math.IsInf(percent, 0) {
		return ""
	}
	if percent > 0 {
		return " (+" + spellPercent(percent) + ")"
	}
	return " (-" + spellPercent(-percent) + ")"
}

// share never rounds to none or to all.
func share(part, whole int64) string {
	text := spellPercent(100 * float64(part) / float64(whole))
	if text == "100%" && part < whole {
		return ">99.9%"
	}
	return text
}

// spellPercent has one decimal or, below 1%, two digits.
func spellPercent(percent float64) string {
	rounded := math.Round(10*percent) / 10
	if percent < 1 {
		rounded = asFloat(strconv.FormatFloat(percent, 'g', 2, 64))
	}
	return humanize.Commaf(rounded) + "%"
}

func asFloat(text string) float64 {
	number, _ := strconv.ParseFloat(text, 64)
	return number
}

// spellNumber groups a number's digits and drops its last zeros. It leaves a date as it is.
func spellNumber(text string, isFloat bool) string {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return text
	}
	if isFloat { // the digits past these are the noise of summing
		text = strconv.FormatFloat(number, 'g', 13, 64)
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if strings.ContainsAny(text, "eEnN") { // an exponent, infinity or NaN
		return text
	}
	for i := len(whole) - 3; i > 0 && whole[i-1] != '-'; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	return strings.TrimSuffix(whole+"."+strings.TrimRight(fraction, "0"), ".")
}

// Gist has only the figures that moved, and the range only if no other did.
func (l ProfileLine) Gist() string {
	var parts []string
	for _, figure := range [][2]string{{"total ", l.Total}, {"NULL ", l.Nulls}} {
		if strings.Contains(figure[1], "→") {
			parts = append(parts, figure[0]+figure[1])
		}
	}
	if parts == nil && strings.Contains(l.Range, "→") {
		return l.Range
	}
	if l.Changed == "added" || l.Changed == "dropped" {
		return l.Changed
	}
	return cmp.Or(strings.Join(parts, "; "), l.Changed+" changed")
}
