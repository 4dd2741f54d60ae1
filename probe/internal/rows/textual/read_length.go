package textual

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A Length is a length of time. A day is 24 hours, but a month equals only a month.
type Length struct {
	months, nanoseconds big.Int
}

// A lengthUnit is a number of months or of nanoseconds.
type lengthUnit struct{ months, nanoseconds int64 }

var lengthUnits = map[string]lengthUnit{
	"year": {months: 12}, "month": {months: 1}, "mon": {months: 1},
	"week": {nanoseconds: 7 * 86400e9}, "day": {nanoseconds: 86400e9}, "hour": {nanoseconds: 3600e9},
	"minute": {nanoseconds: 60e9}, "min": {nanoseconds: 60e9}, "second": {nanoseconds: 1e9}, "sec": {nanoseconds: 1e9},
	"millisecond": {nanoseconds: 1e6}, "microsecond": {nanoseconds: 1e3}, "nanosecond": {nanoseconds: 1},
	"ms": {nanoseconds: 1e6}, "us": {nanoseconds: 1e3}, "ns": {nanoseconds: 1}, "s": {nanoseconds: 1e9},
}

// LengthOf counts some ticks, given as digits, of the unit "s", "ms", "us" or "ns".
func LengthOf(ticks, unit string) (*Length, bool) {
	length := new(Length)
	return length, IsInteger(ticks) && length.add(ticks, unit)
}

// ReadLength reads a time or an interval as Postgres, MySQL, DuckDB, Spark and Python write one, or in ISO 8601.
func ReadLength(text string) (*Length, bool) {
	const longest = 200
	length := new(Length)
	unsigned, negative := cutSign(text)
	var ok bool
	switch {
	case len(text) > longest:
	case strings.HasPrefix(unsigned, "P"):
		ok = length.addISO(unsigned[1:])
		length.negateIf(negative)
	case strings.HasPrefix(text, "INTERVAL '"):
		value, fields, _ := strings.Cut(strings.TrimPrefix(text, "INTERVAL '"), "' ")
		ok = length.addStandard(value, strings.ToLower(fields))
	case yearsAndMonths().MatchString(text):
		ok = length.addStandard(text, "year to month")
	default:
		words, isAgo := strings.CutSuffix(strings.TrimPrefix(text, "@ "), " ago")
		ok = length.addWords(strings.Split(strings.ReplaceAll(words, ", ", " "), " "))
		length.negateIf(isAgo)
	}
	return length, ok
}

var yearsAndMonths = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-?\d+-(\d|1[01])$`) })

// String gives every spelling of one length the same text, as in "14 months 49:00:00.5".
func (l *Length) String() string {
	var hours, rest big.Int
	hours.QuoRem(new(big.Int).Abs(&l.nanoseconds), big.NewInt(3600e9), &rest)
	text := fmt.Sprintf("%02d", &hours) + SpellTime(rest.Int64())[len("00"):]
	if l.nanoseconds.Sign() < 0 {
		text = "-" + text
	}
	if l.months.Sign() != 0 {
		return l.months.String() + " months " + text
	}
	return text
}

func (l *Length) negateIf(negative bool) {
	if negative {
		l.months.Neg(&l.months)
		l.nanoseconds.Neg(&l.nanoseconds)
	}
}

// add adds an amount of a unit, if that is a whole number of months or nanoseconds.
func (l *Length) add(amount, word string) bool {
	unit, isUnit := lengthUnits[word]
	if !isUnit {
		unit, isUnit = lengthUnits[strings.TrimSuffix(word, "s")]
	}
	if _, isNumber := readDecimal(amount); !isUnit || !isNumber || strings.ContainsAny(amount, "eE") {
		return false
	}
	total := &l.nanoseconds
	if unit.months != 0 {
		total = &l.months
	}
	whole, fraction, _ := strings.Cut(amount, ".")
	var product, remainder big.Int
	product.SetString(whole+fraction, 10)
	product.Mul(&product, big.NewInt(unit.months+unit.nanoseconds))
	for range fraction {
		product.QuoRem(&product, big.NewInt(10), &remainder)
		if remainder.Sign() != 0 {
			return false
		}
	}
	total.Add(total, &product)
	return true
}

// addWords reads amounts with their units, and then perhaps a clock, as in "1 year -2 days 03:04:05".
func (l *Length) addWords(words []string) bool {
	for ; len(words) >= 2; words = words[2:] {
		if !l.add(words[0], words[1]) {
			return false
		}
	}
	return len(words) == 0 || l.addClock(words[0], "hour", "minute", "second")
}

// addClock reads parts between colons, of which the first may be of any size. Seconds may be left out.
func (l *Length) addClock(text string, units ...string) bool {
	text, negative := cutSign(text)
	parts := strings.Split(text, ":")
	if len(parts) < 2 || len(parts) > len(units) {
		return false
	}
	for i, part := range parts {
		whole, fraction := cutDigits(part)
		size, _ := strconv.Atoi(whole)
		if whole == "" || i > 0 && (len(whole) != 2 || size > 59) || fraction != "" && units[i] != "second" {
			return false
		}
		if negative {
			part = "-" + part
		}
		if !l.add(part, units[i]) {
			return false
		}
	}
	return true
}

// addStandard reads the value of an SQL interval literal, whose one sign is that of every part.
func (l *Length) addStandard(value, fields string) (ok bool) {
	value, negative := cutSign(value)
	first, _, isRange := strings.Cut(fields, " to ")
	switch {
	case !isRange:
		ok = l.add(value, first)
	case first == "year":
		years, months, _ := strings.Cut(value, "-")
		ok = l.add(years, "year") && l.add(months, "month")
	case first == "day":
		days, clock, _ := strings.Cut(value, " ")
		ok = l.add(days, "day") && (l.add(clock, "hour") || l.addClock(clock, "hour", "minute", "second"))
	case first == "hour":
		ok = l.addClock(value, "hour", "minute", "second")
	case first == "minute":
		ok = l.addClock(value, "minute", "second")
	}
	l.negateIf(negative)
	return ok
}

// addISO reads what follows the P of a duration such as P1Y2M3DT4H5M6.5S.
func (l *Length) addISO(text string) bool {
	date, clock, _ := strings.Cut(text, "T")
	return date+clock != "" &&
		l.addDesignated(date, "YMWD", "year", "month", "week", "day") &&
		l.addDesignated(clock, "HMS", "hour", "minute", "second")
}

func (l *Length) addDesignated(text, letters string, units ...string) bool {
	for i, unit := range units {
		if amount, rest, found := strings.Cut(text, letters[i:i+1]); found {
			if !l.add(amount, unit) {
				return false
			}
			text = rest
		}
	}
	return text == ""
}
