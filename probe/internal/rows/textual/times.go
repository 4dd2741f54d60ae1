package textual

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"
)

// SpellDate spells the day of t. A year past four digits has a sign.
func SpellDate(t time.Time) string {
	if year := t.Year(); year < 0 || year > 9999 {
		return fmt.Sprintf("%+05d", year) + t.Format("-01-02")
	}
	return t.Format(time.DateOnly)
}

// SpellTime spells a time of day, with a fraction of 3, 6 or 9 digits if it has one.
func SpellTime(nanoseconds int64) string {
	text := fmt.Sprintf("%02d:%02d:%02d.%09d",
		nanoseconds/3600e9, nanoseconds/60e9%60, nanoseconds/1e9%60, nanoseconds%1e9)
	for range 3 {
		text = strings.TrimSuffix(text, "000")
	}
	return strings.TrimSuffix(text, ".")
}

// SpellTimestamp spells t with this many digits of a second, and in its zone if it has one.
func SpellTimestamp(t time.Time, digits int, zone *time.Location) string {
	layout := " 15:04:05.000000000"[:len(" 15:04:05.")+digits]
	if zone == nil {
		zone = time.UTC
	} else {
		layout += "-07:00"
	}
	t = t.In(zone)
	return SpellDate(t) + t.Format(layout)
}

// SpellNanoseconds counts the nanoseconds from 1970 to t, which may not fit 64 bits.
func SpellNanoseconds(t time.Time) string {
	if seconds := t.Unix(); seconds > -9e9 && seconds < 9e9 {
		return strconv.FormatInt(t.UnixNano(), 10)
	}
	count := big.NewInt(t.Unix())
	return count.Mul(count, big.NewInt(1e9)).Add(count, big.NewInt(int64(t.Nanosecond()))).String()
}

// InZone finds the instant at which a zone's clocks show what the UTC clock
// shows at t. It gives false if they skip that reading, or show it twice.
func InZone(t time.Time, zone *time.Location) (time.Time, bool) {
	var found []time.Time
	for _, near := range [...]time.Duration{-24 * time.Hour, 0, 24 * time.Hour} {
		_, offset := t.Add(near).In(zone).Zone()
		instant := t.Add(-time.Duration(offset) * time.Second)
		if _, actual := instant.In(zone).Zone(); actual == offset && (found == nil || !found[0].Equal(instant)) {
			found = append(found, instant)
		}
	}
	if len(found) != 1 {
		return time.Time{}, false
	}
	return found[0], true
}
