package explain

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/textual"
)

// A reading is a rule that says how one side is written. Unlike a tolerance or a cast, it discards nothing.
type reading struct {
	change compare.Rule
	// yaml spells the change. It comes from this file's lists, and never from a row.
	yaml string
}

// readings proposes the rules under which some of the sample would match.
func (m mismatches) readings() []reading {
	return slices.Concat(m.datetimeFormat(), m.zone(), m.numberNotation(), m.truthWords())
}

// mostFitting returns the first of the options whose test passes the most pairs, unless none passes any.
func mostFitting[T any](options []T, pairs []pair, testOf func(T) test) (best T, found bool) {
	most := 0
	for _, option := range options {
		if most == len(pairs) {
			break
		}
		if count := testOf(option).countIn(pairs); count > most {
			best, most = option, count
		}
	}
	return best, most > 0
}

var datetimeFormats = []string{
	"%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y",
	"%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S.%f", "%Y-%m-%dT%H:%M:%S.%f", "%Y-%m-%d %H:%M",
	"%d/%m/%Y %H:%M:%S", "%m/%d/%Y %H:%M:%S", "%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M",
	"%d.%m.%Y %H:%M:%S", "%Y%m%d", "%d %b %Y", "%Y-%m-%d %H:%M:%S%.f%#z", "%Y-%m-%dT%H:%M:%S%.f%#z",
	"%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%b-%y", "%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M:%S %p", "%m/%d/%Y %I:%M %p",
}

// datetimeFormat proposes the format under which most text equals the date or timestamp that it faces.
func (m mismatches) datetimeFormat() []reading {
	format, found := mostFitting(datetimeFormats, m.textFacing(isInstant), func(format string) test {
		compiled, _ := textual.CompileTimeFormat(format) // each is valid
		return func(p pair) bool {
			parsed, fits := compiled.Parse(p.source)
			if !fits {
				return false
			}
			faced, isTime := readTime(p.target)
			return isTime && parsed.Equal(faced)
		}
	})
	if !found {
		return nil
	}
	return []reading{{compare.Rule{DatetimeFormat: format}, fmt.Sprintf("datetime_format: %q", format)}}
}

// zoneNames has one zone for each set of rules that many people live under. Those with no summer time come
// last, so that a few values from one season suggest a place and not an offset.
var zoneNames = []string{
	"America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles", "America/Anchorage",
	"America/Halifax", "America/St_Johns", "Europe/London", "Europe/Berlin", "Europe/Athens",
	"Australia/Sydney", "Australia/Adelaide", "Pacific/Auckland", "Asia/Jerusalem", "Africa/Cairo", "America/Santiago",
	"America/Sao_Paulo", "America/Mexico_City", "America/Bogota", "America/Phoenix", "America/Caracas",
	"America/Argentina/Buenos_Aires", "Pacific/Honolulu", "Africa/Lagos", "Africa/Johannesburg", "Europe/Moscow",
	"Europe/Istanbul", "Asia/Riyadh", "Asia/Tehran", "Asia/Dubai", "Asia/Karachi", "Asia/Kolkata", "Asia/Kathmandu",
	"Asia/Dhaka", "Asia/Bangkok", "Asia/Shanghai", "Asia/Tokyo", "Australia/Darwin", "Australia/Brisbane",
}

var zones = sync.OnceValue(func() (locations []*time.Location) {
	names := slices.Clone(zoneNames)
	for hours := -12; hours <= 14; hours++ {
		names = append(names, fmt.Sprintf("%+03d:00", hours))
	}
	for _, name := range names {
		if location, err := compare.Location(name); err == nil {
			locations = append(locations, location)
		}
	}
	return locations
})

// zone proposes the zone in which most clocks of a side that has none show the instant that they face.
func (m mismatches) zone() []reading {
	hasClock := func(kind model.Kind) bool { return isText(kind) || kind == model.Timestamp }
	if !m.both(hasClock) || m.both(isText) || m.column.Match.Method == compare.SameType {
		return nil
	}
	var pairs []pair
	if m.Source.Type.Zone == "" {
		pairs = m.sample
	}
	if m.Target.Type.Zone == "" {
		pairs = slices.Concat(pairs, swapped(m.sample))
	}
	pairs = slices.DeleteFunc(slices.Clone(pairs), func(p pair) bool {
		offset := p.amount(compare.TimeOffset)
		return offset == 0 || !isBetweenZones(offset)
	})
	zone, found := mostFitting(zones(), pairs, func(zone *time.Location) test {
		return func(p pair) bool {
			clock, instant, _ := p.times()
			return textual.AssumeZone(clock, zone).Equal(instant)
		}
	})
	if !found {
		return nil
	}
	name := zone.String()
	if !strings.Contains(name, "/") {
		name = `"` + name + `"`
	}
	return []reading{{compare.Rule{AssumeTimezone: zone.String()}, "assume_timezone: " + name}}
}

// unitSigns may stand beside a number, with a space or without.
const unitSigns = "$€£¥%"

// numberNotations lists the ways to rewrite a number that people would read, the simplest first.
func numberNotations() [][]compare.Replacement {
	type marks = []compare.Replacement
	point := compare.Replacement{From: ",", To: "."}
	groups := []marks{
		{{From: ","}}, {{From: "."}, point}, {{From: " "}, point}, {{From: "\u00a0"}, point}, {{From: "\u202f"}, point},
	}
	var signs []marks
	for _, sign := range unitSigns {
		signs = append(signs, marks{{From: string(sign)}})
	}
	negatives := []marks{{{From: "\u2212", To: "-"}}, {{From: "(", To: "-"}, {From: ")"}}}
	notations := []marks{nil}
	for _, choices := range [][]marks{groups, signs, negatives} {
		for _, earlier := range slices.Clone(notations) {
			for _, choice := range choices {
				notations = append(notations, slices.Concat(earlier, choice))
			}
		}
	}
	return notations
}

// numberNotation proposes to take out what text has between thousands and beside its digits.
func (m mismatches) numberNotation() []reading {
	const enough = 200 // pairs, since there are many notations to try
	var pairs []pair
	all := m.textFacing(model.Kind.IsNumeric)
	for run := range slices.Chunk(all, 1+len(all)/enough) {
		pairs = append(pairs, run[0])
	}
	best, found := mostFitting(numberNotations(), pairs, func(marks []compare.Replacement) test {
		return func(p pair) bool {
			for _, mark := range marks {
				p.source = strings.ReplaceAll(p.source, mark.From, mark.To)
			}
			text, isNumber := readDecimal(strings.TrimSpace(p.source))
			number, _ := readDecimal(p.target)
			return isNumber && text == number
		}
	})
	if !found || best == nil {
		return nil
	}
	for i, mark := range best {
		best[i].From = "[" + mark.From + "]"
		if strings.Contains(unitSigns, mark.From) {
			best[i].From = " ?" + best[i].From + " ?"
		}
	}
	return []reading{replacing(best)}
}

// truthWords proposes the two words that text has for the booleans that it faces.
func (m mismatches) truthWords() []reading {
	choices := [][2]string{{"y", "n"}, {"yes", "no"}, {"t", "f"}, {"1", "0"}, {"on", "off"}}
	words, found := mostFitting(choices, m.textFacing(isBoolean), func(words [2]string) test {
		return func(p pair) bool {
			return p.target == "true" && strings.EqualFold(p.source, words[0]) ||
				p.target == "false" && strings.EqualFold(p.source, words[1])
		}
	})
	if !found {
		return nil
	}
	return []reading{replacing([]compare.Replacement{
		{From: "(?i)^" + words[0] + "$", To: "true"}, {From: "(?i)^" + words[1] + "$", To: "false"},
	})}
}

func replacing(replacements []compare.Replacement) reading {
	var entries []string
	for _, one := range replacements {
		entries = append(entries, fmt.Sprintf("%q: %q", one.From, one.To))
	}
	return reading{compare.Rule{RegexReplace: replacements}, "regex_replace: {" + strings.Join(entries, ", ") + "}"}
}
