package canon

import (
	"cmp"
	"time"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/textual"
)

// location is nil for no zone, and UTC for one that is not known.
func location(zone string) *time.Location {
	if zone == "" {
		return nil
	}
	found, _ := compare.Location(zone)
	return cmp.Or(found, time.UTC)
}

const secondsInDay = 86400

// ticks counts the days of a date from 1970, or the units of a timestamp.
func ticks(t time.Time, of model.Type) int64 {
	switch {
	case of.Kind == model.Date:
		return t.Unix() / secondsInDay
	case of.Scale == 3:
		return t.UnixMilli()
	case of.Scale == 9:
		return t.UnixNano()
	}
	return t.UnixMicro()
}

// fromTicks undoes ticks.
func fromTicks(n int64, of model.Type) time.Time {
	switch {
	case of.Kind == model.Date:
		return time.Unix(n*secondsInDay, 0).UTC()
	case of.Scale == 3:
		return time.UnixMilli(n).UTC()
	case of.Scale == 9:
		return time.Unix(0, n).UTC()
	}
	return time.UnixMicro(n).UTC()
}

// AssumeZone moves the ticks of a timestamp from a zone's clock to that of UTC.
func AssumeZone(zone string, of model.Type) func(int64) int64 {
	assumed := location(zone)
	return func(n int64) int64 { return ticks(textual.AssumeZone(fromTicks(n, of), assumed), of) }
}

func instantForm(instant textual.Instant, isZoned bool) string {
	if instant.Infinite != 0 {
		return map[int]string{-1: "-infinity", 1: "infinity"}[instant.Infinite]
	}
	t := instant.Time.UTC()
	hour, minute, second := t.Clock()
	clock := int64(hour*3600+minute*60+second)*1e9 + int64(t.Nanosecond())
	switch {
	case isZoned:
		return textual.SpellDate(t) + " " + textual.SpellTime(clock) + "+00:00"
	case clock == 0:
		return textual.SpellDate(t)
	}
	return textual.SpellDate(t) + " " + textual.SpellTime(clock)
}

// readInstant reads text with no offset in a zone, if there is one.
func readInstant(text string, zone *time.Location, notation compare.Notation) (textual.Instant, bool) {
	instant, ok := textual.ReadInstant(text, notation)
	if ok && zone != nil && !instant.HasOffset {
		instant.Time = textual.AssumeZone(instant.Time, zone)
	}
	return instant, ok
}

func instants(zone *time.Location, notation compare.Notation, isZoned bool) Converter {
	return func(text string) (string, Outcome) {
		instant, ok := readInstant(text, zone, notation)
		if !ok {
			return "", Failed
		}
		return instantForm(instant, isZoned), Exact
	}
}

// zoneFor is the zone of text that faces a value of type typed. Only an instant has need of one.
func zoneFor(meaning *compare.Meaning, typed model.Type) *time.Location {
	if isInstant(typed) && typed.Zone == "" {
		return nil
	}
	return location(meaning.Zone)
}

// TickReader reads text that faces a date or a timestamp as the ticks of that type.
// It gives false for text that is not a finite value of the type.
func TickReader(meaning *compare.Meaning, typed model.Type) func(text string) (int64, bool) {
	zone, notation := zoneFor(meaning, typed), meaning.Notation
	return func(text string) (int64, bool) {
		instant, ok := readInstant(text, zone, notation)
		n := ticks(instant.Time, typed)
		return n, ok && instant.Infinite == 0 && fromTicks(n, typed).Equal(instant.Time)
	}
}

// storedLength converts the ticks of a time or a duration.
func storedLength(t model.Type) Converter {
	return func(text string) (string, Outcome) {
		length, ok := textual.LengthOf(text, cmp.Or(t.Unit, "ns"))
		return exactIf(length.String(), ok)
	}
}

// writtenLength converts text that faces a length of time. Against a duration, a bare integer is its ticks.
func writtenLength(other model.Type) Converter {
	return func(text string) (string, Outcome) {
		if other.Unit != "" && textual.IsInteger(text) {
			return storedLength(other)(text)
		}
		length, ok := textual.ReadLength(text)
		return exactIf(length.String(), ok)
	}
}
