package explain

import (
	"strconv"
	"strings"
	"time"

	"driftline/model/compare"
	"driftline/probe/internal/rows/textual"
	"driftline/probe/internal/rows/workspace"
)

// roundings lists the ways in which the targets may have lost precision. The finest come first, since a
// value that fits several is then taken to have lost the least.
func (m mismatches) roundings(pairs []pair) (suspects []suspect) {
	if m.both(mayBeNumber) {
		suspects = append(suspects, numberRoundings(pairs)...)
	}
	if m.both(mayBeTime) {
		suspects = append(suspects, timeRoundings()...)
	}
	return suspects
}

func numberRoundings(pairs []pair) (suspects []suspect) {
	most := -1
	for _, p := range pairs {
		if target, ok := readDecimal(p.target); ok {
			most = max(most, len(target.fraction))
		}
	}
	if most < 0 {
		return nil
	}
	const mostPlaces = 18
	for places := min(most, mostPlaces); places >= 0; places-- {
		detail := "to " + workspace.Counted(int64(places), "decimal place")
		if places == 0 {
			detail = "to whole numbers"
		}
		shortened := func(toNearest bool) test { return func(p pair) bool { return isShortened(p, places, toNearest) } }
		suspects = append(suspects,
			suspect{kind: compare.CauseRounded, detail: detail, fits: shortened(true)},
			suspect{kind: compare.CauseTruncated, detail: detail, fits: shortened(false)})
	}
	return append(suspects,
		suspect{kind: compare.CauseRounded, detail: "to float64", fits: func(p pair) bool { return isNearestFloat(p, 64) }},
		suspect{kind: compare.CauseRounded, detail: "to float32", fits: func(p pair) bool { return isNearestFloat(p, 32) }})
}

// A decimal is a finite number's exact digits.
type decimal struct {
	text            string
	whole, fraction string
}

func (d decimal) isNegative() bool { return strings.HasPrefix(d.text, "-") }

func readDecimal(text string) (decimal, bool) {
	canonical, ok := textual.CanonicalNumber(text)
	whole, fraction, _ := strings.Cut(canonical, ".")
	return decimal{canonical, whole, fraction}, ok && canonical != "NaN" && !strings.HasSuffix(canonical, "inf")
}

// isShortened reports whether the target is the source with fewer places: the nearest, or else with the rest cut off.
func isShortened(p pair, places int, toNearest bool) bool {
	source, isNumber := readDecimal(p.source)
	if !isNumber || len(source.fraction) <= places {
		return false
	}
	target, isNumber := readDecimal(p.target)
	if !isNumber || len(target.fraction) > places {
		return false
	}
	kept := strings.TrimPrefix(source.whole, "-") + source.fraction[:places]
	dropped := source.fraction[places:]
	is := func(digits string) bool {
		size := strings.TrimPrefix(target.whole, "-") + target.fraction + strings.Repeat("0", places-len(target.fraction))
		return digits == size && (target.text == "0" || target.isNegative() == source.isNegative())
	}
	if !toNearest {
		return is(kept)
	}
	return dropped <= "5" && is(kept) || dropped >= "5" && is(plusOne(kept)) // a half may go either way
}

func plusOne(digits string) string {
	rest := strings.TrimRight(digits, "9")
	zeros := strings.Repeat("0", len(digits)-len(rest))
	if rest == "" {
		return "1" + zeros
	}
	last := len(rest) - 1
	return rest[:last] + string(rest[last]+1) + zeros
}

// isNearestFloat reports whether the target spells the float that is nearest to the source.
func isNearestFloat(p pair, bits int) bool {
	nearest, err := strconv.ParseFloat(p.source, bits)
	source, _ := readDecimal(p.source)
	target, isNumber := readDecimal(p.target)
	if err != nil || !isNumber || source.text == target.text {
		return false
	}
	return target.text == textual.FloatDigits(nearest, 0, bits) || target.text == textual.FloatDigits(nearest, 0, 64) ||
		target.text == textual.ExactFloatDigits(nearest)
}

var timeUnits = []struct {
	length time.Duration
	name   string
}{
	{time.Microsecond, "microsecond"}, {time.Millisecond, "millisecond"}, {time.Second, "second"},
	{time.Minute, "minute"}, {time.Hour, "hour"}, {24 * time.Hour, "day"},
}

func timeRoundings() (suspects []suspect) {
	for _, unit := range timeUnits {
		by := func(shorten func(time.Time, time.Duration) time.Time) test {
			return func(p pair) bool {
				source, target, ok := p.times()
				return ok && !source.Equal(target) && shorten(source, unit.length).Equal(target)
			}
		}
		suspects = append(suspects,
			suspect{kind: compare.CauseTruncated, detail: "to the " + unit.name, fits: by(time.Time.Truncate)},
			suspect{kind: compare.CauseRounded, detail: "to the " + unit.name, fits: by(time.Time.Round)})
	}
	return suspects
}

func (p pair) times() (source, target time.Time, ok bool) {
	if source, ok = readTime(p.source); ok {
		target, ok = readTime(p.target)
	}
	return source, target, ok
}

func readTime(text string) (time.Time, bool) {
	instant, ok := textual.ReadInstant(text, "")
	return instant.Time, ok && instant.Infinite == 0
}
