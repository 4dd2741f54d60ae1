package rowsql

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"driftline/probe/internal/rows/textual"
)

// A timePart is a directive that any server can read, by rearranging the text into ISO 8601.
type timePart struct {
	// padded and bare are the valid spellings, with and without their zeros.
	padded, bare string
	// loose covers all that the local engine might accept.
	loose string
}

const (
	anySpace    = "[^!-~]*" // and more, which is harmless in a loose pattern
	looseNumber = anySpace + "[0-9]{1,2}"
)

var timeParts = map[string]timePart{
	"%Y":  {"[0-9]{4}", "[0-9]{4}", anySpace + "([0-9]{1,4}|[+-][0-9]+)"},
	"%m":  {"0[1-9]|1[0-2]", "0?[1-9]|1[0-2]", looseNumber},
	"%d":  {"0[1-9]|[12][0-9]|3[01]", "0?[1-9]|[12][0-9]|3[01]", looseNumber},
	"%H":  {"[01][0-9]|2[0-3]", "[01]?[0-9]|2[0-3]", looseNumber},
	"%M":  {"[0-5][0-9]", "[0-5][0-9]", looseNumber},
	"%S":  {"[0-5][0-9]", "[0-5][0-9]", looseNumber},
	"%.f": {loose: "([.][0-9]+)?"},
	"%z":  {loose: anySpace + "[^0-9][0-9]{2}[^0-9]*[0-9]{2}"},
}

// The ISO texts that name no day, and the 29ths of February that are real all the same.
const (
	noSuchDay = "[0-9]{4}-(0?2-(29|30|31)|(0?[469]|11)-31) .*"
	leapDay   = "([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)-0?2-29 .*"
)

// timePatterns gives a pattern for the values that are plainly valid, the same with
// groups to rearrange and nothing else in brackets, and one for all that may be valid.
func (s *Server) timePatterns(tokens []string) (plain, grouped, loose string, groups map[string]int, err error) {
	groups = map[string]int{}
	for i, token := range tokens {
		part, isPart := timeParts[token]
		isNumber := func(i int) bool { return i >= 0 && i < len(tokens) && timeParts[tokens[i]].padded != "" }
		if isPart && groups[token] == 0 {
			groups[token] = len(groups) + 1
		} else if token = strings.Replace(token, "%%", "%", 1); isPart || len(token) > 1 ||
			unicode.IsDigit(rune(token[0])) {
			return "", "", "", nil, fmt.Errorf(" with %s there", token)
		}
		switch {
		case token == "%.f":
			part.padded, grouped = "([.][0-9]{1,6})?", grouped+"([.]?[0-9]*)"
		case token == "%z":
			part.padded = "[+-](0[0-9]|1[0-3]):?[0-5][0-9]"
			grouped = grouped + "([+-][0-9]{2}):?([0-9]{2})"
			groups["minutes"] = len(groups) + 1
		case isPart && token != "%Y" && !isNumber(i-1) && !isNumber(i+1):
			part.padded, grouped = part.bare, grouped+"([0-9]{1,2})"
		case isPart:
			grouped += map[bool]string{true: "([0-9]{4})", false: "([0-9]{2})"}[token == "%Y"]
		default:
			part.padded = s.Regex.Character(rune(token[0]))
			part.loose, grouped = part.padded, grouped+part.padded
			if strings.TrimSpace(token) == "" {
				part.loose = anySpace
			}
		}
		if isNumber(i) && i > 0 && tokens[i-1] == "%.f" {
			return "", "", "", nil, errUnable
		}
		plain, loose = plain+"("+part.padded+")", loose+part.loose
	}
	return plain, grouped, loose, groups, nil
}

var isoPlace = regexp.MustCompile(`\{([^:]+):([^}]*)\}`)

func (s *Server) parseTime(text, format string) (Transform, error) {
	if _, err := textual.CompileTimeFormat(format); err != nil {
		return Transform{}, fmt.Errorf(", since %w", err)
	}
	if s.Regex.ReplaceAll == "" {
		return Transform{}, errUnable
	}
	plain, grouped, loose, groups, err := s.timePatterns(textual.TimeTokens(format))
	if err != nil {
		return Transform{}, err
	}
	layout, as := "{%Y:0001}-{%m:01}-{%d:01} {%H:00}:{%M:00}:{%S:00}{%.f:}", s.TimestampType
	if groups["%z"] > 0 {
		layout, as = layout+"{%z:}:{minutes:}", s.ZonedTimestampType
	}
	layout = isoPlace.ReplaceAllStringFunc(layout, func(place string) string {
		m := isoPlace.FindStringSubmatch(place)
		if groups[m[1]] == 0 {
			return m[2]
		}
		return fmt.Sprintf(s.Regex.Group, groups[m[1]])
	})
	iso := fmt.Sprintf(s.Regex.ReplaceAll, text, s.literal(s.Regex.Start+grouped+s.Regex.End), s.literal(layout))
	t, err := s.readIf(text, plain, loose,
		fmt.Sprintf("CASE WHEN %s THEN NULL WHEN NOT %s OR %s THEN CAST(%s AS %s) END",
			s.fits(iso, "0000.*"), s.fits(iso, noSuchDay), s.fits(iso, leapDay), iso, as))
	t.Inexact = fmt.Sprintf("(%s OR %s AND %s)", t.Inexact, s.fits(text, plain), s.fits(iso, "0000.*"))
	return t, err
}
