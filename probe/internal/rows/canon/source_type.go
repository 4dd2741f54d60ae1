package canon

import (
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/textual"
)

// bySourceType reads the target as the source's type, as a comparison does without a [compare.Meaning].
func (c *compiler) bySourceType(source, target model.Type) (s, t Converter) {
	switch {
	case source.Kind == model.String:
		return keep, spelling(target)
	case source.Kind == model.Binary && target.Kind == model.Binary:
		return storedBytes, storedBytes
	case source.Kind == model.Binary:
		return storedBytes, spelling(target).then(textBytes)
	case source.Kind == model.Boolean:
		return keep, c.asBoolean(target)
	case source.Kind.IsNumeric() && target.Kind == model.String:
		return c.number(compare.Source, source, source.Kind.IsFloat()), c.textAsNumber(source)
	case source.Kind.IsNumeric(), target.Kind.IsNumeric(), target.Kind == model.Boolean:
		return c.numbers(source, target)
	case isInstant(source):
		return c.asInstant(source, target)
	}
	return storedLength(source), c.asLength(source, target)
}

func textBytes(text string) (string, Outcome) { return hex.EncodeToString([]byte(text)), Exact }

func storedBytes(text string) (string, Outcome) {
	decoded, ok := textual.ReadEscapedBytes(text)
	return exactIf(hex.EncodeToString(decoded), ok)
}

func (c *compiler) asBoolean(target model.Type) Converter {
	if !target.Kind.IsNumeric() {
		return func(text string) (string, Outcome) {
			word := strings.ToLower(text)
			return exactIf(word, word == "true" || word == "false")
		}
	}
	c.mayLose(compare.Target, LostNumber)
	return Converter(digits).then(func(number string) (string, Outcome) {
		return lossyIf(strconv.FormatBool(number != "0"), number != "0" && number != "1")
	})
}

// pastNanoseconds finds a fraction of a second that has more than nine significant digits.
var pastNanoseconds = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(PastNanoseconds) })

// PastNanoseconds is a pattern that finds the text which [LostNanoseconds] is about.
const PastNanoseconds = `[.][0-9]{9}0*[1-9]`

func (c *compiler) asInstant(source, target model.Type) (s, t Converter) {
	isZoned := source.Kind == model.Timestamp && source.Zone+target.Zone != ""
	stored := instants(nil, "", isZoned)
	switch {
	case source.Kind == model.Date && target.Kind == model.Timestamp:
		c.mayLose(compare.Target, LostTimeOfDay)
		return stored, stored.then(func(form string) (string, Outcome) {
			date, _, hasTime := strings.Cut(form, " ")
			return lossyIf(date, hasTime)
		})
	case target.Kind != model.String:
		return stored, stored
	case source.Kind == model.Date:
		format, _ := textual.CompileTimeFormat(textual.DateFormat)
		return stored, func(text string) (string, Outcome) {
			date, ok := format.Parse(text)
			return exactIf(textual.SpellDate(date), ok)
		}
	}
	c.mayLose(compare.Target, LostNanoseconds)
	format, _ := textual.CompileTimeFormat(textual.TimestampFormat)
	zone := location(source.Zone)
	return stored, func(text string) (string, Outcome) {
		instant, ok := format.Parse(text)
		if ok && zone != nil {
			instant, ok = textual.InZone(instant, zone)
		}
		if !ok {
			return "", Failed
		}
		return lossyIf(instantForm(textual.Instant{Time: instant}, isZoned), pastNanoseconds().MatchString(text))
	}
}

// asLength reads a target as the source's time or duration.
func (c *compiler) asLength(source, target model.Type) Converter {
	timeOfDay := func(t time.Time) string {
		hour, minute, second := t.Clock()
		return strconv.Itoa((hour*3600+minute*60+second)*1e9 + t.Nanosecond())
	}
	switch {
	case target.Kind == model.Timestamp:
		c.mayLose(compare.Target, LostDate)
		zone := location(target.Zone)
		return Converter(func(text string) (string, Outcome) {
			instant, ok := textual.ReadInstant(text, "")
			if !ok || instant.Infinite != 0 {
				return "", Failed
			}
			if zone != nil {
				instant.Time = instant.Time.In(zone)
			}
			return timeOfDay(instant.Time), Lossy
		}).then(storedLength(source))
	case target.Kind != model.String:
		return storedLength(target)
	case source.Kind == model.Interval:
		return storedLength(source)
	}
	c.mayLose(compare.Target, LostNanoseconds)
	format, _ := textual.CompileTimeFormat("%Y " + textual.ClockFormat)
	return Converter(func(text string) (string, Outcome) {
		clock, ok := format.Parse("1970 " + text)
		if !ok {
			return "", Failed
		}
		return lossyIf(strconv.FormatInt(clock.UnixNano(), 10), pastNanoseconds().MatchString(text))
	}).then(storedLength(source))
}
