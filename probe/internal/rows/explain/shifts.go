package explain

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"driftline/model/compare"
)

// shiftKinds lists the shifts that the column's types allow.
func (m mismatches) shiftKinds() (kinds []compare.ShiftKind) {
	if m.both(mayBeNumber) {
		kinds = append(kinds, compare.Offset, compare.Factor)
	}
	if m.both(mayBeTime) {
		kinds = append(kinds, compare.TimeOffset)
	}
	return kinds
}

// amount is what takes a pair's source to its target, or 0 if nothing of the kind does.
func (p pair) amount(kind compare.ShiftKind) float64 {
	if kind == compare.TimeOffset {
		source, target, ok := p.times()
		if !ok {
			return 0
		}
		return float64(target.Unix()-source.Unix()) + float64(target.Nanosecond()-source.Nanosecond())/1e9
	}
	source, sourceErr := strconv.ParseFloat(p.source, 64)
	target, targetErr := strconv.ParseFloat(p.target, 64)
	amount := target - source
	if kind == compare.Factor {
		amount = target / source
	}
	if sourceErr != nil || targetErr != nil || math.IsNaN(amount) || math.IsInf(amount, 0) {
		return 0
	}
	return amount
}

// Numbers are taken to six digits, so that the rounding of either side hides nothing.
const (
	shiftDigits = 6
	shiftSlack  = 5e-6
)

func isShiftedBy(kind compare.ShiftKind, amount float64) test {
	slack := shiftSlack * math.Abs(amount)
	if kind == compare.TimeOffset {
		slack = 0
	}
	return func(p pair) bool { return math.Abs(p.amount(kind)-amount) <= slack }
}

const secondsInHour = 3600

// commonAmounts gives the commonest amount among some pairs, if it is not rare. For time
// it gives the next one too, if the two are the hour of summer time apart.
func commonAmounts(pairs []pair, kind compare.ShiftKind) []float64 {
	counts := map[float64]int{}
	for _, p := range pairs {
		amount := p.amount(kind)
		if kind != compare.TimeOffset {
			amount, _ = strconv.ParseFloat(strconv.FormatFloat(amount, 'g', shiftDigits, 64), 64)
		}
		if amount != 0 && (kind != compare.Factor || amount != 1) {
			counts[amount]++
		}
	}
	amounts := slices.SortedFunc(maps.Keys(counts), func(a, b float64) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
	if len(amounts) > 1 && kind == compare.TimeOffset && math.Abs(amounts[0]-amounts[1]) == secondsInHour {
		amounts = amounts[:2]
	} else if len(amounts) > 1 {
		amounts = amounts[:1]
	}
	sharing := 0
	for _, amount := range amounts {
		sharing += counts[amount]
	}
	if 5*sharing < 2*len(pairs) {
		return nil
	}
	return amounts
}

// shifts finds the constant factor or offset by which most of the mismatches differ.
func (m mismatches) shifts(ctx context.Context) (best []compare.Shift, _ error) {
	// One pair fits any constant, so it takes two, and more than half.
	covered := max(1, m.Count/2)
	for _, kind := range m.shiftKinds() {
		found, rows, err := m.countShifts(ctx, kind)
		if err != nil {
			return nil, err
		}
		if rows > covered {
			best, covered = found, rows
		}
	}
	return best, nil
}

func (m mismatches) countShifts(
	ctx context.Context, kind compare.ShiftKind,
) (found []compare.Shift, rows int64, _ error) {
	amounts := commonAmounts(m.sample, kind)
	if amounts == nil {
		return nil, 0, nil
	}
	var tests []test
	for _, amount := range amounts {
		tests = append(tests, isShiftedBy(kind, amount))
	}
	tallies, err := m.tally(ctx, tests...)
	if err != nil {
		return nil, 0, err
	}
	for i, amount := range amounts {
		if count := tallies[i].count; count > 1 {
			found = append(found, compare.Shift{
				Column: m.column.Name, Kind: kind, Amount: amount, Rows: count, Differing: m.Count,
			})
			rows += count
		}
	}
	return found, rows, nil
}

var causeOfShift = map[compare.ShiftKind]compare.CauseKind{
	compare.Factor:     compare.CauseFactor,
	compare.Offset:     compare.CauseOffset,
	compare.TimeOffset: compare.CauseTimeOffset,
}

// shiftSuspects lists the constants that some pairs share. One pair alone can only suggest another time zone.
func (m mismatches) shiftSuspects(pairs []pair) (suspects []suspect) {
	for _, kind := range m.shiftKinds() {
		amounts := commonAmounts(pairs, kind)
		if amounts == nil {
			continue
		}
		first, last := isShiftedBy(kind, amounts[0]), isShiftedBy(kind, amounts[len(amounts)-1])
		fits := first
		if len(amounts) > 1 {
			fits = func(p pair) bool { return first(p) || last(p) }
		}
		// Copies of one pair, such as 0 against 500, would also put a row's value in the detail.
		sources := map[string]bool{}
		for _, p := range pairs {
			if fits(p) {
				sources[p.source] = true
			}
		}
		if len(sources) > 1 || kind == compare.TimeOffset && isBetweenZones(amounts[0]) {
			count := m.CountShifted(kind, amounts[0], shiftSlack*math.Abs(amounts[0]))
			suspects = append(suspects, suspect{causeOfShift[kind], wordAmounts(kind, amounts), fits, count})
		}
	}
	return suspects
}

func isBetweenZones(seconds float64) bool {
	return math.Abs(seconds) <= 14*secondsInHour && math.Mod(seconds, secondsInHour/4) == 0
}

// wordAmounts gives a cause's detail, as in "of 100" or "of +5h or +6h".
func wordAmounts(kind compare.ShiftKind, amounts []float64) string {
	var words []string
	for _, amount := range slices.Sorted(slices.Values(amounts)) {
		unit := ""
		if kind == compare.TimeOffset {
			amount, unit = inLargestUnit(amount)
		}
		word := strconv.FormatFloat(amount, 'g', 9, 64) + unit
		if amount > 0 && kind != compare.Factor {
			word = "+" + word
		}
		words = append(words, word)
	}
	return "of " + strings.Join(words, " or ")
}

func inLargestUnit(seconds float64) (float64, string) {
	switch {
	case math.Mod(seconds, 24*secondsInHour) == 0:
		return seconds / (24 * secondsInHour), "d"
	case math.Mod(seconds, secondsInHour/4) == 0:
		return seconds / secondsInHour, "h"
	}
	return seconds, "s"
}
