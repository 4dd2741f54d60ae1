package explain

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/workspace"
)

// addHints gives each column of two types the advice that clears most of its mismatches, if any clears
// some, causes none, and lets no two values match through a loss.
func (r *Result) addHints(ctx context.Context, columns []mismatches) error {
	var candidates []candidate
	for _, m := range columns {
		proposed, err := m.hints(ctx)
		if err != nil {
			return err
		}
		candidates = append(candidates, proposed...)
	}
	kept, err := r.try(ctx, candidates)
	if err != nil {
		return err
	}
	kept = slices.DeleteFunc(kept, func(one candidate) bool { return one.losses > 0 })
	for _, m := range columns {
		if best := bestFor(m.position, kept); len(best) > 0 {
			r.Summary.Columns[m.position-len(r.Plan.Keys)].Hint = fmt.Sprintf("%s, which clears %s",
				best[0].advice, wordShare(best[0].Explained, best[0].Differing))
		} else if err := m.noteAmbiguousText(ctx); err != nil {
			return err
		}
	}
	return nil
}

func wordShare(cleared, differing int64) string {
	if differing == 1 {
		return "its 1 mismatch"
	}
	return fmt.Sprintf("%s of its %s mismatches", humanize.Comma(cleared), humanize.Comma(differing))
}

// isWorthATrial weighs one more reading of both sides. Of many rows, two types that disagree spoil more than a few.
func (m mismatches) isWorthATrial() bool {
	const fewRows, mostSorted = 100_000, 1_000_000
	rows := m.Summary.SourceRows
	return rows <= fewRows || m.Count >= rows/100 && (!m.Cancels || rows <= mostSorted)
}

// hints proposes each reading of the column, first alone and then with a setting that lets two types match.
func (m mismatches) hints(ctx context.Context) (proposed []candidate, _ error) {
	if m.column.Match.Method == compare.SameType || !m.isWorthATrial() {
		return nil, nil
	}
	variants := []variant{{Settings: m.Settings}}
	if m.Settings.StrictTypes {
		lenient := variant{m.Settings, []string{"set strict_types: false"}}
		lenient.StrictTypes = false
		variants = append(variants, lenient)
	}
	if meant := variants[len(variants)-1]; !meant.MatchByMeaning {
		meant.MatchByMeaning = true
		meant.steps = append(slices.Clone(meant.steps), "set match_by_meaning: true")
		variants = append(variants, meant)
	}
	readings := append([]reading{{}}, m.readings()...)
	for _, settings := range variants {
		for _, reading := range readings {
			found, err := m.hint(ctx, settings, reading)
			if err != nil {
				return nil, err
			}
			proposed = append(proposed, found...)
		}
	}
	return proposed, nil
}

// A variant is the comparison's settings after some steps of advice.
type variant struct {
	compare.Settings
	steps []string
}

func (m mismatches) hint(ctx context.Context, settings variant, reading reading) ([]candidate, error) {
	steps := settings.steps
	if reading.yaml != "" {
		step := "give it the rule {" + reading.yaml + "}"
		if m.column.Rule >= 0 {
			step = "add {" + reading.yaml + "} to its rule"
		}
		steps = append(slices.Clone(steps), step)
	}
	if steps == nil {
		return nil, nil
	}
	proposed, err := m.proposeUnder(ctx, settings.Settings, reading.change)
	if len(proposed) == 0 || reading.yaml == "" && proposed[0].planned.Match.Method == m.column.Match.Method {
		return nil, err
	}
	proposed[0].advice = strings.Join(steps, " and ")
	return proposed, nil
}

var (
	twoWayDate   = regexp.MustCompile(`^\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?([ T].*)?$`)
	twoWayNumber = regexp.MustCompile(`^[-+]?[\d.]+(,[\d.]+)+$`)
)

// noteAmbiguousText names the setting that says how to read text that faces a date or a number, and reads two ways.
func (m mismatches) noteAmbiguousText(ctx context.Context) error {
	pattern, why := twoWayDate, "a date, since day or month may come first; datetime_format says which"
	pairs := m.textFacing(isInstant)
	if pairs == nil {
		pattern, why = twoWayNumber, "a number, since a comma may mark thousands or decimals; regex_replace can remove it"
		pairs = m.textFacing(model.Kind.IsNumeric)
	}
	isAmbiguous := test(func(p pair) bool { return pattern.MatchString(p.source) || pattern.MatchString(p.target) })
	meaning := m.column.Match.Meaning
	if m.column.Match.Method == compare.Never || meaning != nil && meaning.Notation != "" ||
		isAmbiguous.countIn(pairs) == 0 {
		return nil
	}
	tallies, err := m.tally(ctx, isAmbiguous)
	if err != nil {
		return err
	}
	start := fmt.Sprintf("column %q: the text of ", m.column.Name)
	isEarlier := func(note string) bool { return strings.HasPrefix(note, start) } // as before a baseline
	m.Summary.Notes = append(slices.DeleteFunc(m.Summary.Notes, isEarlier),
		start+workspace.Counted(tallies[0].count, "row")+" is not read as "+why)
	return nil
}
