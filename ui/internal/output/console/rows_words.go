package console

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"driftline/model/compare"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/output/plain"
)

const perfectStatus = "PASSED (Perfect Match)"

// Status words the verdict of a comparison, with its reasons. It starts with PASSED or FAILED,
// and calls a match perfect only if it has no caveat.
func Status(s compare.Summary) string {
	var reasons []string
	switch n := s.TotalMismatches(); {
	case n > 0 && s.MismatchRatio() <= s.Threshold:
		reasons = append(reasons, counted(n, "row differs", "rows differ")+", within the threshold")
	case n > 0:
		reasons = append(reasons, counted(n, "row differs", "rows differ"))
	case s.IsMatch() && len(caveat.Of(s)) == 0:
		return perfectStatus
	default:
		reasons = append(reasons, noDifferenceWords(s.IsMatch()))
	}
	if s.OnlyKeys > 0 {
		reasons = append(reasons, onlyKeysWords(s))
	}
	return statusOf(s.IsMatch(), reasons, LossWords(Losses(s)))
}

// noDifferenceWords stand first among the reasons where no row differs. Only lost structure can fail then.
func noDifferenceWords(passed bool) string {
	if passed {
		return "what was compared matches"
	}
	return "no row differs"
}

func onlyKeysWords(s compare.Summary) string {
	return "only " + plain.Count(s.OnlyKeys, "key") + " rechecked"
}

func statusOf(passed bool, reasons []string, losses string) string {
	verdict := "FAILED"
	if passed {
		verdict = "PASSED"
	}
	if losses != "" {
		reasons = append(reasons, losses)
	}
	return verdict + " (" + strings.Join(reasons, "; ") + ")"
}

func counted(n int64, one, many string) string {
	return humanize.Comma(n) + " " + english.PluralWord(int(n), one, many)
}

// Losses has the kind of each thing that the target lost. A column that only
// the source has is lost, even where neither side declares a structure.
func Losses(s compare.Summary) (kinds []compare.FindingKind) {
	for _, finding := range s.Structure {
		if finding.IsLoss() {
			kinds = append(kinds, finding.Kind)
		}
	}
	if !slices.Contains(kinds, compare.ColumnLost) {
		kinds = append(slices.Repeat([]compare.FindingKind{compare.ColumnLost}, len(s.SourceOnly)), kinds...)
	}
	return kinds
}

// LossWords counts losses by kind, as in "2 columns lost, 1 type narrowed".
func LossWords(losses []compare.FindingKind) string {
	const mostKinds = 3
	var kinds []compare.FindingKind
	counts := map[compare.FindingKind]int64{}
	for _, kind := range losses {
		if counts[kind] == 0 {
			kinds = append(kinds, kind)
		}
		counts[kind]++
	}
	if len(kinds) > mostKinds {
		return "structure lost in " + plain.Count(len(losses), "place")
	}
	var parts []string
	for _, kind := range kinds {
		words := strings.Fields(caveat.FindingWords(kind))
		last := len(words) - 1
		thing := strings.Join(words[:last], " ")
		parts = append(parts, counted(counts[kind], thing, thing+"s")+" "+words[last])
	}
	return strings.Join(parts, ", ")
}

var keyChoiceWords = map[compare.KeyChoice]string{
	compare.DeclaredPrimaryKey: "the declared primary key",
	compare.DeclaredUniqueKey:  "a declared unique key",
	compare.UniqueColumn:       "unique on both sides",
}

// KeyWords names the key and says how it was chosen, as in "id (the declared primary key)".
func KeyWords(s compare.Summary) string {
	if len(s.Keys) == 0 {
		return "none (rows are compared whole)"
	}
	if how := keyChoiceWords[s.KeyChoice]; how != "" {
		return nameList(s.Keys) + " (" + how + ")"
	}
	return nameList(s.Keys)
}

// RepeatedKeyWords counts the keys that repeat on each side, or is "" if none does.
func RepeatedKeyWords(s compare.Summary) string {
	if s.RepeatedKeys == (compare.RepeatedKeys{}) {
		return ""
	}
	return humanize.Comma(s.RepeatedKeys.Source) + " in the source, " +
		humanize.Comma(s.RepeatedKeys.Target) + " in the target"
}

// CauseWords says how values went wrong, as in "truncated to 100 characters".
func CauseWords(cause compare.Cause) string {
	return strings.TrimSpace(strings.NewReplacer("_null", " NULL", "_", " ").Replace(string(cause.Kind)) +
		" " + cause.Detail)
}

// CauseLine words a cause as in "title: truncated to 100 characters (12 rows)".
func CauseLine(cause compare.Cause) string {
	return plain.Name(cause.Column) + ": " + CauseWords(cause) + " (" + plain.Count(cause.Count, "row") + ")"
}
