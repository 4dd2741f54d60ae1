package textual

import "strings"

// A numberDirective reads up to width digits into a field.
type numberDirective struct {
	field              field
	width, least, most int
}

const lastYear = 262142

var numberDirectives = map[string]numberDirective{
	"%Y": {year, 4, -lastYear, lastYear}, "%C": {century, 2, 0, 99}, "%y": {shortYear, 2, 0, 99},
	"%m": {month, 2, 1, 12}, "%d": {day, 2, 1, 31}, "%j": {dayOfYear, 3, 1, 366},
	"%G": {isoYear, 4, -lastYear, lastYear}, "%V": {isoWeek, 2, 1, 53},
	"%U": {sundayWeek, 2, 0, 53}, "%W": {mondayWeek, 2, 0, 53}, "%u": {weekday, 1, 1, 7}, "%w": {weekday, 1, 0, 6},
	"%H": {hour, 2, 0, 23}, "%I": {shortHour, 2, 1, 12}, "%M": {minute, 2, 0, 59}, "%S": {second, 2, 0, 60},
	"%s": {epoch, 18, 0, 8210266876799},
}

func (d numberDirective) consume(r *reading, text string) (string, bool) {
	text = skipSpace(text)
	sign := 1
	if d.least < 0 && text != "" && (text[0] == '-' || text[0] == '+') {
		if text[0] == '-' {
			sign = -1
		}
		text, d.width = text[1:], 18
	}
	n, count := leadingDigits(text, d.width)
	n *= sign
	if count == 0 || n < d.least || n > d.most {
		return "", false
	}
	if d.field == weekday {
		n %= 7
	}
	return text[count:], r.set(d.field, n)
}

func leadingDigits(text string, most int) (value, count int) {
	for ; count < min(len(text), most) && text[count]-'0' <= 9; count++ {
		value = value*10 + int(text[count]-'0')
	}
	return value, count
}

// named reads the first three letters of a name, or if long is set, all of it.
func named(f field, first, last int, name func(int) string, long bool) item {
	return func(r *reading, text string) (string, bool) {
		for i := first; i <= last; i++ {
			whole := name(i)
			if rest, ok := cutFold(text, whole[:min(3, len(whole))]); ok {
				if long {
					rest, _ = cutFold(rest, whole[3:])
				}
				return rest, r.set(f, i)
			}
		}
		return "", false
	}
}

// fraction reads exactly width digits of a second, or any number of them if
// width is negative. A dotted fraction may be absent.
func fraction(dotted bool, width int) item {
	return func(r *reading, text string) (string, bool) {
		if dotted {
			var present bool
			if text, present = strings.CutPrefix(text, "."); !present {
				return text, true
			}
		}
		most := width
		if width < 0 {
			most = 9
		}
		n, count := leadingDigits(text, most)
		if count < max(width, 1) {
			return "", false
		}
		text = text[count:]
		if width < 0 {
			text = strings.TrimLeft(text, "0123456789")
		}
		for range 9 - count {
			n *= 10
		}
		return text, r.set(nanosecond, n)
	}
}

func utcOffset(takesZ, takesHours bool) item {
	return func(r *reading, text string) (string, bool) {
		text = skipSpace(text)
		if rest, ok := cutFold(text, "Z"); ok && takesZ {
			return rest, r.set(offsetSeconds, 0)
		}
		rest, sign := text, -1
		for _, mark := range [...]string{"+", "-", "\u2212"} {
			if after, ok := strings.CutPrefix(text, mark); ok {
				rest = after
			}
		}
		hours, count := leadingDigits(rest, 2)
		if rest == text || count != 2 || hours > 23 {
			return "", false
		}
		if text[0] == '+' {
			sign = 1
		}
		rest = strings.TrimLeft(rest[2:], ":"+Whitespace)
		minutes, count := leadingDigits(rest, 2)
		if minutes > 59 || count != 2 && (rest != "" || !takesHours) {
			return "", false
		}
		return rest[count:], r.set(offsetSeconds, sign*(hours*3600+minutes*60))
	}
}
