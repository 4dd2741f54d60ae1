package textual

import (
	"math"
	"strconv"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// The expectations in this file are what Polars 2.2 gives.

var timeCases = [][3]string{
	{"%Y", "2031", "2031-01-01 00:00:00"},
	{"%H:%M", "10:20", "0001-01-01 10:20:00"},
	{"%F", "12345-01-05", ""},
	{"%F", "2031- 1- 5", "2031-01-05 00:00:00"},
	{"%F", "2031-02-30", ""},
	{"%F", "2031-01-05 ", ""},
	{"%y%m%d", "690105", "2069-01-05 00:00:00"},
	{"%y%m%d", "700105", "1970-01-05 00:00:00"},
	{"%F %R %z", "2031-01-05 10:20 +02 00", "2031-01-05 08:20:00"},
	{"%F %R%:z", "2031-01-05 10:20  +02:00", "2031-01-05 08:20:00"},
	{"%F %R%z", "2031-01-05 10:20Z", ""},
	{"%F %R%#z", "2031-01-05 10:20-02", "2031-01-05 12:20:00"},
	{"%F %R %z", "2031-01-05 10:20 +25:00", ""},
	{"%F %R %Z", "2031-01-05 10:20 CET", "2031-01-05 10:20:00"},
	{"%+", "2031-01-05 10:20:00.5 +02:00", "2031-01-05 08:20:00.5"},
	{"%s%.f", "5.25", "1970-01-01 00:00:05.25"},
	{"%s", "-5", ""},
	{"%A %e %h %Y", "Sunday 5 Jan 2031", "2031-01-05 00:00:00"},
	{"%a %F", "Mon 2031-01-05", ""},
	{"%d %B %Y", "5 Sept 2031", ""},
	{"%d %b %Y", "5 March 2031", ""},
	{"%Y %j", "2031 366", ""},
	{"%G-W%V-%u", "2031-W02-1", "2031-01-06 00:00:00"},
	{"%F %T.%f", "2031-01-05 10:20:30.", ""},
	{"%F %T%.3f", "2031-01-05 10:20:30", "2031-01-05 10:20:30"},
	{"%F %T%3f", "2031-01-05 10:20:30123", "2031-01-05 10:20:30.123"},
	{"%F %T", "2031-01-05 10:20:60", "2031-01-05 10:21:00"},
	{"%F %r", "2031-01-05 12:20:30 am", "2031-01-05 00:20:30"},
	{"%c", "Sun Jan  5 10:20:30 2031", "2031-01-05 10:20:30"},
	{"%Q", "1", ""},
}

func TestTimeFormats(t *testing.T) {
	for _, c := range timeCases {
		format, err := CompileTimeFormat(c[0])
		if err != nil {
			t.Fatal(c, err)
		}
		got := ""
		if instant, ok := format.Parse(c[1]); ok {
			got = instant.Format("2006-01-02 15:04:05.999999999")
		}
		if got != c[2] {
			t.Errorf("%q: got %q", c, got)
		}
	}
	for _, format := range []string{"%F %H", "%M", "%F %S", "%I:%M", "%H:%M %p"} {
		if _, err := CompileTimeFormat(format); err == nil {
			t.Errorf("%q was accepted", format)
		}
	}
}

func TestWeeksReadBackAsTheirDay(t *testing.T) {
	format, _ := CompileTimeFormat("%G %V %u")
	for day := time.Date(2019, 12, 1, 0, 0, 0, 0, time.UTC); day.Year() < 2028; day = day.AddDate(0, 0, 1) {
		year, week := day.ISOWeek()
		text := strconv.Itoa(year) + " " + strconv.Itoa(week) + " " + strconv.Itoa((int(day.Weekday())+6)%7+1)
		if got, ok := format.Parse(text); !ok || !got.Equal(day) {
			t.Fatalf("%s: got %v, want %v", text, got, day)
		}
	}
}

func FuzzTimeFormat(f *testing.F) {
	for _, c := range timeCases {
		f.Add(c[0], c[1])
	}
	f.Fuzz(func(t *testing.T, spelled, text string) {
		format, err := CompileTimeFormat(spelled)
		if err != nil {
			return
		}
		if instant, ok := format.Parse(text); ok && time.UnixMicro(instant.UnixMicro()).Unix() != instant.Unix() {
			t.Errorf("%v does not fit a count of microseconds", instant)
		}
	})
}

var regexCases = [][4]string{
	{`\d`, "", "a1٣", "a"},
	{`[^\d\s]`, "", "a1\u00a0٣", "1\u00a0٣"},
	{`\W`, "", "é-e\u0301_", "ée\u0301_"},
	{`\bé`, "e", "é café é", "e café e"},
	{`(?P<first>\w)\B(\w*)`, "$2$first", "été à", "téé à"},
	{`\b`, "|", "é a", "|é| |a|"},
	{`(?i)[^é]`, "", "Éxé", "Éé"},
	{"(?x) a \\  b # comment\n +", "", "a bb!", "!"},
	{`[a-z&&[^aeiou]]`, "", "driftline", "iie"},
	{`[\w--\d]`, "", "a1", "1"},
	{`[]a-]`, "", "]a-b", "b"},
	{`[[:alpha:]]`, "", "aé", "é"},
	{`\u00e9|\x41`, "", "éAb", "b"},
	{`a$`, "", "a\n", "a\n"},
	{`x*`, "-", "axb", "-a-b-"},
	{`(a)`, `$1x|${1}x|$$|\1|$9`, "a", `|ax|$|\1|`},
}

func TestRegexes(t *testing.T) {
	for _, c := range regexCases {
		if regex, err := CompileRegex(c[0], c[1]); err != nil {
			t.Errorf("%q: %v", c, err)
		} else if got := regex.ReplaceAll(c[2]); got != c[3] {
			t.Errorf("%q: got %q", c, got)
		}
	}
	for _, pattern := range []string{`(?=a)`, `(?<!a)b`, `(a)\1`, `[a`, `(`, `[z-a]`, `\`} {
		if _, err := CompileRegex(pattern, ""); err == nil {
			t.Errorf("%q was accepted", pattern)
		}
	}
}

func FuzzRegex(f *testing.F) {
	for _, c := range regexCases {
		f.Add(c[0], c[2])
	}
	f.Fuzz(func(t *testing.T, pattern, text string) {
		if regex, err := CompileRegex(pattern, "${0}"); err == nil && utf8.ValidString(text) && len(text) < 20 &&
			regex.ReplaceAll(text) != text {
			t.Errorf("replacing each match with itself gave %q", regex.ReplaceAll(text))
		}
	})
}

func TestFloatsAreSpelledShortAndReadBack(t *testing.T) {
	for number, want := range map[float64]string{
		1:            "1.0",
		1e-5:         "0.00001",
		1e-6:         "1e-6",
		1.5e-10:      "1.5e-10",
		1e15:         "1000000000000000.0",
		1e16:         "1e+16",
		math.Inf(-1): "-inf",
	} {
		if got := SpellFloat(number, 64); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		number := rapid.Float64().Draw(t, "number")
		if back, err := strconv.ParseFloat(SpellFloat(number, 64), 64); err != nil ||
			math.Float64bits(back) != math.Float64bits(number) {
			t.Fatalf("%s reads back as %v", SpellFloat(number, 64), back)
		}
	})
}
