package textual

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

var regexToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(?:\\[pPxuU]\{[^}]*\}|\\[pP].|\\x[[:xdigit:]]{2}|\\u[[:xdigit:]]{4}|\\U[[:xdigit:]]{8}|\\b\{[a-z-]+\}|\\.|.)`)
})

var groupStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\?(?:<?[=!]|P=|([a-zA-Z]*)(?:-([a-zA-Z]*))?([:)]))`)
})

var posixClass = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^:\^?[a-z]+:\]`) })

// A translator rewrites a pattern from Rust's dialect into Go's, which has
// only ASCII in \d, \s and \w, and neither (?x) nor operations on classes.
type translator struct {
	rest string
	regexFlags
	outer []regexFlags
}

type regexFlags struct{ verbose, folds bool }

var errLookAround = errors.New("look-around and backreferences are not supported")

func translateRegex(pattern string) (string, error) {
	t := translator{rest: pattern}
	var out strings.Builder
	for {
		token, err := t.next(), error(nil)
		switch {
		case token == "":
			return out.String(), nil
		case token == "(":
			token, err = t.group()
		case token == ")" && len(t.outer) > 0:
			t.regexFlags, t.outer = t.outer[len(t.outer)-1], t.outer[:len(t.outer)-1]
		case token == "[":
			var set []rune
			set, err = t.class()
			token = "(?-i:" + spellSet(set) + ")"
		case token[0] == '\\':
			token, err = translateEscape(token)
		}
		if err != nil {
			return "", err
		}
		out.WriteString(token)
	}
}

// next takes a character or an escape, passing over what (?x) ignores.
func (t *translator) next() string {
	for t.verbose {
		t.rest = skipSpace(t.rest)
		if !t.take("#") {
			break
		}
		_, t.rest, _ = strings.Cut(t.rest, "\n")
	}
	token := regexToken().FindString(t.rest)
	t.rest = t.rest[len(token):]
	return token
}

func (t *translator) take(prefix string) (ok bool) {
	t.rest, ok = strings.CutPrefix(t.rest, prefix)
	return ok
}

func (t *translator) group() (string, error) {
	m := groupStart().FindStringSubmatch(t.rest)
	if m == nil || m[3] == ":" {
		t.outer = append(t.outer, t.regexFlags)
	}
	if m == nil {
		return "(", nil
	}
	if m[3] == "" {
		return "", errLookAround
	}
	t.rest = t.rest[len(m[0]):]
	on, off := m[1], m[2]
	if strings.Contains(off, "u") {
		return "", errors.New("(?-u) is not supported; write a class such as [0-9]")
	}
	t.verbose = (t.verbose || strings.Contains(on, "x")) && !strings.Contains(off, "x")
	t.folds = (t.folds || strings.Contains(on, "i")) && !strings.Contains(off, "i")
	flags := strings.TrimSuffix(strings.NewReplacer("x", "", "u", "").Replace(on+"-"+off), "-")
	if flags == "" && m[3] == ")" {
		return "", nil
	}
	return "(?" + flags + m[3], nil
}

func translateEscape(token string) (string, error) {
	c, _ := utf8.DecodeRuneInString(token[1:])
	switch set, isClass := perlClasses()[c]; {
	case isClass:
		return "(?-i:" + spellSet(set) + ")", nil
	case c >= '0' && c <= '9':
		return "", errLookAround
	case c == 'u' || c == 'U':
		return `\x{` + strings.Trim(token[2:], "{}") + "}", nil
	case c == 'Q' || c == '<' || c == '>' || c == 'b' && len(token) > 2:
		return "", fmt.Errorf("%s is not supported", token)
	}
	return token, nil
}

// class reads a bracketed class, after its "[".
func (t *translator) class() ([]rune, error) {
	negated := t.take("^")
	var left, right []rune
	combine := Union
	for first := true; ; first = false {
		token := t.next()
		if operation := setOperations[token]; operation != nil && !first && t.take(token) {
			left, right, combine = combine(left, right), nil, operation
			continue
		}
		switch {
		case token == "":
			return nil, errors.New("missing closing ]")
		case token == "]" && !first && negated:
			return complement(combine(left, right)), nil
		case token == "]" && !first:
			return combine(left, right), nil
		}
		set, err := t.member(token)
		if err != nil {
			return nil, err
		}
		right = Union(right, set)
	}
}

var setOperations = map[string]func(a, b []rune) []rune{
	"&": intersection,
	"-": func(a, b []rune) []rune { return intersection(a, complement(b)) },
	"~": func(a, b []rune) []rune { return intersection(Union(a, b), complement(intersection(a, b))) },
}

// member reads the character, range or inner class that starts with token.
func (t *translator) member(token string) ([]rune, error) {
	if name := posixClass().FindString(t.rest); token == "[" && t.take(name) && name != "" {
		return t.parseClass("[" + name)
	}
	if token == "[" {
		return t.class()
	}
	if set, ok := perlClasses()[rune(token[len(token)-1])]; ok && len(token) == 2 && token[0] == '\\' {
		return set, nil
	}
	ends := []string{token}
	if !strings.HasPrefix(t.rest, "-]") && !strings.HasPrefix(t.rest, "--") && t.take("-") {
		ends = append(ends, t.next())
	}
	for i, end := range ends {
		var err error
		if !strings.HasPrefix(end, `\`) {
			c, _ := utf8.DecodeRuneInString(end)
			ends[i] = fmt.Sprintf(`\x{%X}`, min(c, unicode.MaxRune))
		} else if ends[i], err = translateEscape(end); err != nil {
			return nil, err
		}
	}
	return t.parseClass(strings.Join(ends, "-"))
}

func (t *translator) parseClass(members string) ([]rune, error) {
	flags := syntax.Perl
	if t.folds {
		flags |= syntax.FoldCase
	}
	tree, err := syntax.Parse("["+members+"]", flags)
	if err != nil {
		return nil, explainRegex(err)
	}
	set, ok := CharacterSet(tree)
	if !ok {
		return nil, errors.New(syntax.ErrInvalidCharRange.String())
	}
	return set, nil
}
