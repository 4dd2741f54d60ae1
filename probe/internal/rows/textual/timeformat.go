package textual

import (
	"errors"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"
)

// A TimeFormat reads text by the directives of datetime_format.
type TimeFormat struct{ items []item }

// An item consumes the start of text into r.
type item func(r *reading, text string) (rest string, ok bool)

// The formats by which text reads as a date, a time or a timestamp when no rule gives one.
const (
	DateFormat      = "%Y-%m-%d"
	ClockFormat     = "%H:%M:%S%.f"
	TimestampFormat = DateFormat + "T" + ClockFormat
)

var shorthands = map[string]string{
	"%F": DateFormat, "%T": "%H:%M:%S", "%X": "%H:%M:%S", "%R": "%H:%M", "%r": "%I:%M:%S %p",
	"%D": "%m/%d/%y", "%x": "%m/%d/%y", "%v": "%e-%b-%Y", "%c": "%a %b %e %H:%M:%S %Y",
	"%h": "%b", "%e": "%d", "%k": "%H", "%l": "%I", "%P": "%p", "%t": " ", "%n": " ",
	".%f": "%.f", "%f": "%6f", "%:z": "%z", "%::z": "%z", "%:::z": "%z",
}

var formatToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\.%f|%[-_0#]?:{0,3}\.?[369]?.?|.`)
})

// TimeTokens splits a format into directives and single characters, with each shorthand spelled out.
func TimeTokens(format string) (tokens []string) {
	for _, token := range formatToken().FindAllString(format, -1) {
		if len(token) == 3 && token[0] == '%' && strings.Contains("-_0", token[1:2]) {
			token = "%" + token[2:] // padding is optional in any case
		}
		if long, ok := shorthands[token]; ok {
			tokens = append(tokens, TimeTokens(long)...)
		} else {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

// CompileTimeFormat compiles a format. One with an unknown directive reads nothing.
func CompileTimeFormat(format string) (*TimeFormat, error) {
	compiled, has := &TimeFormat{}, map[string]bool{}
	for _, token := range TimeTokens(format) {
		has[token] = true
		compiled.items = append(compiled.items, itemFor(token))
	}
	switch hour := has["%H"] || has["%I"]; {
	case hour != has["%M"]:
		return nil, errors.New("it needs both an hour and minutes (%M), or neither")
	case has["%S"] && !hour:
		return nil, errors.New("it has seconds, but no hour and minutes")
	case has["%I"] != has["%p"]:
		return nil, errors.New("it needs both a 12-hour clock (%I) and AM or PM (%p), or neither")
	}
	return compiled, nil
}

// Parse reads the whole of text. Without an offset, the result is that clock in UTC.
func (f *TimeFormat) Parse(text string) (t time.Time, ok bool) {
	r := readings.Get().(*reading)
	defer readings.Put(r)
	*r = reading{}
	for _, consume := range f.items {
		if text, ok = consume(r, text); !ok {
			return t, false
		}
	}
	if text != "" {
		return t, false
	}
	return r.instant()
}

var readings = sync.Pool{New: func() any { return new(reading) }}

func itemFor(token string) item {
	if number, ok := numberDirectives[token]; ok {
		return number.consume
	}
	switch token {
	case "%b", "%B":
		return named(month, 1, 12, func(i int) string { return time.Month(i).String() }, token == "%B")
	case "%a", "%A":
		return named(weekday, 0, 6, func(i int) string { return time.Weekday(i).String() }, token == "%A")
	case "%p":
		return named(afternoon, 0, 1, func(i int) string { return [...]string{"AM", "PM"}[i] }, false)
	case "%.f", "%.3f", "%.6f", "%.9f", "%3f", "%6f", "%9f":
		return fraction(token[1] == '.', strings.IndexByte("   3  6  9", token[len(token)-2]))
	case "%z", "%#z":
		return utcOffset(token == "%#z", token == "%#z")
	case "%+":
		return rfc3339()
	case "%Z":
		return func(_ *reading, text string) (string, bool) {
			return strings.TrimLeftFunc(text, func(c rune) bool { return !unicode.IsSpace(c) }), true
		}
	case "%%":
		token = "%"
	default:
		if token[0] == '%' {
			return func(*reading, string) (string, bool) { return "", false }
		}
	}
	if skipSpace(token) == "" {
		return func(_ *reading, text string) (string, bool) { return skipSpace(text), true }
	}
	return func(_ *reading, text string) (string, bool) { return strings.CutPrefix(text, token) }
}

func rfc3339() item {
	var items []item
	for _, token := range TimeTokens("%Y -%m -%dT%H :%M :%S%.f ") {
		if token != "T" {
			items = append(items, itemFor(token))
			continue
		}
		items = append(items, func(_ *reading, text string) (string, bool) {
			return text[min(1, len(text)):], strings.IndexAny(text, "Tt ") == 0
		})
	}
	offset := utcOffset(true, false)
	return func(r *reading, text string) (rest string, ok bool) {
		for _, consume := range items {
			if text, ok = consume(r, text); !ok {
				return "", false
			}
		}
		if rest, ok = cutFold(text, "UTC"); ok {
			return rest, r.set(offsetSeconds, 0)
		}
		return offset(r, text)
	}
}

func skipSpace(text string) string {
	if text != "" && text[0] > ' ' && text[0] <= '~' {
		return text
	}
	return strings.TrimLeftFunc(text, unicode.IsSpace)
}

func cutFold(text, prefix string) (rest string, ok bool) {
	if len(text) < len(prefix) || !strings.EqualFold(text[:len(prefix)], prefix) {
		return text, false
	}
	return text[len(prefix):], true
}
