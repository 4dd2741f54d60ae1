package quality

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
)

// matches is true of text that holds a match for a pattern, anywhere in it.
func (d dialect) matches(v value, pattern string) (string, error) {
	text, err := d.asText(v)
	if err != nil {
		return "", err
	}
	tree, err := parsePattern(pattern)
	if err != nil {
		return "", err
	}
	if d.isRE2 {
		quoted, _ := d.String(tree.String()) // which spells out a NUL
		return fmt.Sprintf(d.Regex.Finds, text, quoted), nil
	}
	condition, err := d.Finds(text, tree)
	if err != nil {
		return "", refusal("%s", err.Error())
	}
	return condition, nil
}

// What ECMA-262, the standard's dialect, means by a dot, by \s and by \S.
const (
	anyInLine = `[^\n\r\x{2028}\x{2029}]`
	spaces    = `\t-\r \xA0\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF}`
	nonSpaces = `\x00-\x08\x0E-\x1F!-\x9F\xA1-\x{167F}\x{1681}-\x{1FFF}\x{200B}-\x{2027}\x{202A}-\x{202E}` +
		`\x{2030}-\x{205E}\x{2060}-\x{2FFF}\x{3001}-\x{FEFE}\x{FF00}-\x{10FFFF}`
)

var patternToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|\\u[0-9a-f]{4}|\\u\{[0-9a-f]+\}` +
		`|\\.|\[:\^?[a-z]+:\]|\(\?[a-z]*s[a-z]*[:)]|.`)
})

// parsePattern reads a pattern as ECMA-262 does, so that it means the same on every engine.
func parsePattern(pattern string) (*syntax.Regexp, error) {
	var translated strings.Builder
	inClass, dot := false, anyInLine
	for _, token := range patternToken().FindAllString(pattern, -1) {
		switch set := map[string]string{`\s`: spaces, `\S`: nonSpaces}[token]; {
		case set != "" && inClass:
			token = set
		case set != "":
			token = "[" + set + "]"
		case token == "." && !inClass:
			token = dot
		case token == "[", token == "]":
			inClass = token == "["
		case strings.HasPrefix(token, "(?"): // a flag that lets a dot match a line break
			dot = "."
		case strings.HasPrefix(token, `\u`) && len(token) > 2:
			token = codePoint(token)
		}
		translated.WriteString(token)
	}
	tree, err := syntax.Parse(translated.String(), syntax.Perl)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		if regexp.MustCompile(`\(\?<?[=!]|\\[1-9k]`).MatchString(pattern) {
			return nil, refusal("the pattern looks ahead, behind or back, which not every engine can; " +
				"write it without, or as a SQL rule")
		}
		return nil, refusal("the pattern is not valid: %s", fault.Code.String())
	}
	return tree, err
}

// codePoint respells \uXXXX, \u{X} or a pair of surrogates.
func codePoint(escape string) string {
	var units []rune
	for digits := range strings.SplitSeq(strings.ToLower(escape[2:]), `\u`) {
		unit, _ := strconv.ParseInt(strings.Trim(digits, "{}"), 16, 32)
		units = append(units, rune(unit))
	}
	if len(units) == 2 {
		units[0] = utf16.DecodeRune(units[0], units[1])
	}
	return fmt.Sprintf(`\x{%X}`, units[0])
}
