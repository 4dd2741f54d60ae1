package textual

import (
	"strings"
	"time"

	"driftline/model/compare"
)

// An Instant is what the text of a date or a timestamp says.
type Instant struct {
	// Time is in UTC. Without an offset, it is the text's own clock.
	Time      time.Time
	HasOffset bool
	// Infinite is -1 or 1 for the two infinities, which have no Time.
	Infinite int
}

// ReadInstant reads the spellings of a date or a timestamp that have one meaning: ISO 8601, those with
// the name of a month, and those that engines export. A date such as 02/11/2024 is read in the order
// that the notation gives. With none, it is read only if both orders give the same day.
func ReadInstant(text string, notation compare.Notation) (Instant, bool) {
	switch text {
	case "infinity", "Infinity", "+infinity":
		return Instant{Infinite: 1}, true
	case "-infinity", "-Infinity":
		return Instant{Infinite: -1}, true
	}
	s := scanner{rest: text}
	weekday, hasWeekday := s.weekday()
	y, m, d := s.date(notation)
	isBC := s.take(" (BC)")
	var clock, offset time.Duration
	hasOffset := false
	if s.rest != "" && s.rest != " BC" {
		s.require(s.take("T") || s.take(" ") || s.take("t") || s.take(", "))
		clock = s.clock()
		offset, hasOffset = s.offset()
	}
	if s.take(" BC") || isBC {
		s.require(y > 0)
		y = 1 - y
	}
	date := time.Date(y, time.Month(m), d, 0, 0, 0, 0, time.UTC)
	s.require(s.rest == "" && m >= 1 && m <= 12 && d >= 1 && (d <= 28 || date.Day() == d))
	s.require(!hasWeekday || date.Weekday() == weekday)
	return Instant{Time: date.Add(clock - offset), HasOffset: hasOffset}, !s.failed
}

// A scanner consumes text from its start. Once it has failed, what it gives means nothing.
type scanner struct {
	rest   string
	failed bool
}

func (s *scanner) require(ok bool) { s.failed = s.failed || !ok }

func (s *scanner) take(prefix string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, prefix)
	return found
}

func (s *scanner) takeFold(prefix string) (found bool) {
	s.rest, found = cutFold(s.rest, prefix)
	return found
}

func (s *scanner) atDigit() bool { return s.rest != "" && s.rest[0]-'0' <= 9 }

// number reads from least to most digits.
func (s *scanner) number(least, most int) int {
	value, count := leadingDigits(s.rest, most)
	s.rest = s.rest[count:]
	s.require(count >= least)
	return value
}

// name reads one of some English names, whole or by its first three letters.
func (s *scanner) name(first, last int, name func(int) string) (int, bool) {
	for i := first; i <= last && !s.atDigit(); i++ {
		if s.takeFold(name(i)) || s.takeFold(name(i)[:3]) {
			return i, true
		}
	}
	return 0, false
}

func (s *scanner) weekday() (time.Weekday, bool) {
	day, found := s.name(0, 6, func(i int) string { return time.Weekday(i).String() })
	s.require(!found || s.take(", ") || s.take(" "))
	return time.Weekday(day), found
}

func (s *scanner) month() (int, bool) {
	return s.name(1, 12, func(i int) string { return time.Month(i).String() })
}

// yearDigits is as many as the latest date that an engine holds.
const yearDigits = 7

func (s *scanner) date(notation compare.Notation) (y, m, d int) {
	if m, isNamed := s.month(); isNamed { // Mar 14, 2024
		s.require(s.take(" "))
		d = s.number(1, 2)
		s.require(s.take(", ") || s.take(" "))
		return s.number(4, 4), m, d
	}
	unsigned, negative := cutSign(s.rest)
	digits, after := cutDigits(unsigned)
	switch {
	case len(digits) == len("20240314") && unsigned == s.rest:
		return s.number(4, 4), s.number(2, 2), s.number(2, 2)
	case after == "" || !strings.Contains("-/. ", after[:1]):
		s.failed = true
		return 0, 0, 0
	case len(digits) <= 2:
		return s.dateWithYearLast(after[:1], notation)
	}
	s.rest = unsigned
	y = s.number(4, yearDigits)
	if negative {
		y = -y
	}
	s.require(after[0] != ' ' && s.take(after[:1]))
	m = s.number(1, 2)
	s.require(s.take(after[:1]))
	return y, m, s.number(1, 2)
}

func (s *scanner) dateWithYearLast(separator string, notation compare.Notation) (y, m, d int) {
	d = s.number(1, 2)
	s.take(separator)
	m, isNamed := s.month()
	if !isNamed {
		m = s.number(1, 2)
		s.require(separator != " " && (notation == compare.DayFirst || notation == compare.MonthFirst || m == d))
		if notation == compare.MonthFirst {
			m, d = d, m
		}
	}
	s.require(s.take(separator))
	return s.number(4, 4), m, d
}

func (s *scanner) clock() time.Duration {
	before := len(s.rest)
	hours := s.number(1, 2)
	isPadded := before-len(s.rest) == 2
	hasColons := s.take(":")
	s.require(hasColons || isPadded)
	minutes := s.number(2, 2)
	seconds, nanoseconds := 0, 0
	if hasColons && s.take(":") || !hasColons && s.atDigit() {
		seconds = s.number(2, 2)
		nanoseconds = s.fraction()
	}
	isAfternoon := s.takeFold(" PM")
	if isAfternoon || s.takeFold(" AM") {
		s.require(hours >= 1 && hours <= 12)
		hours %= 12
	}
	if isAfternoon {
		hours += 12
	}
	s.require(hours < 24 && minutes < 60 && seconds < 60)
	return time.Duration(hours*3600+minutes*60+seconds)*time.Second + time.Duration(nanoseconds)
}

// fraction reads the nanoseconds after a point, if there is one. A finer digit fails, unless it is 0.
func (s *scanner) fraction() int {
	if !s.take(".") && !s.take(",") {
		return 0
	}
	nanoseconds, count := leadingDigits(s.rest, 9)
	s.rest = strings.TrimLeft(s.rest[count:], "0")
	s.require(count > 0 && !s.atDigit())
	for range 9 - count {
		nanoseconds *= 10
	}
	return nanoseconds
}

func (s *scanner) offset() (offset time.Duration, found bool) {
	if s.rest == "" || s.rest == " BC" {
		return 0, false
	}
	s.take(" ")
	if s.takeFold("Z") || s.take("UTC") || s.take("GMT") {
		return 0, true
	}
	negative := s.take("-")
	s.require(negative || s.take("+"))
	hours := s.number(2, 2)
	s.require(hours < 24)
	offset = time.Duration(hours) * time.Hour
	for _, unit := range [...]time.Duration{time.Minute, time.Second} {
		if s.take(":") || s.atDigit() {
			count := s.number(2, 2)
			s.require(count < 60)
			offset += time.Duration(count) * unit
		}
	}
	if negative {
		return -offset, true
	}
	return offset, true
}

// AssumeZone finds the instant at which a zone's clocks show what the UTC clock shows at t.
// Where they skip that reading or show it twice, it takes the later of the two candidates, as Postgres does.
func AssumeZone(t time.Time, zone *time.Location) time.Time {
	if instant, ok := InZone(t, zone); ok {
		return instant
	}
	_, before := t.Add(-24 * time.Hour).In(zone).Zone()
	_, after := t.Add(24 * time.Hour).In(zone).Zone()
	return t.Add(-time.Duration(min(before, after)) * time.Second)
}
