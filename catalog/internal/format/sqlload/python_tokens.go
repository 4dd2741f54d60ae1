package sqlload

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

type tokenKind int

const (
	wordToken      tokenKind = iota // a name, keyword or number
	stringToken                     // with its value as text
	formattedToken                  // a string whose value is not in the file
	markToken                       // one character of punctuation
)

type token struct {
	kind tokenKind
	text string
	line int
}

// tokens are a statement or a part of one.
type tokens []token

// has reports whether the token at a position is this word or mark.
func (ts tokens) has(at int, text string) bool {
	return at < len(ts) && ts[at].text == text && (ts[at].kind == wordToken || ts[at].kind == markToken)
}

func (t token) nesting() int {
	switch {
	case t.kind != markToken:
	case strings.Contains("([{", t.text):
		return 1
	case strings.Contains(")]}", t.text):
		return -1
	}
	return 0
}

// split parts ts at each mark that stands outside brackets, leaving out empty parts.
func (ts tokens) split(mark string) (parts []tokens) {
	depth, start := 0, 0
	for i := range len(ts) + 1 {
		if i == len(ts) || depth == 0 && ts.has(i, mark) {
			if start < i {
				parts = append(parts, ts[start:i])
			}
			start = i + 1
		} else {
			depth += ts[i].nesting()
		}
	}
	return parts
}

// inside returns what stands between brackets, if ts is one pair that opens with open.
func (ts tokens) inside(open string) (tokens, bool) {
	if !ts.has(0, open) {
		return nil, false
	}
	depth := 0
	for i, t := range ts {
		depth += t.nesting()
		if depth == 0 {
			return ts[1:i], i == len(ts)-1
		}
	}
	return nil, false
}

// dottedName reads a name such as a.b.c from the start of ts.
func (ts tokens) dottedName() (name []string, rest tokens) {
	for len(ts) > 0 && ts[0].kind == wordToken {
		name = append(name, ts[0].text)
		if !ts.has(1, ".") {
			return name, ts[1:]
		}
		ts = ts[2:]
	}
	return name, ts
}

// pythonToken is compiled on use, because it is large enough to slow every start.
var pythonToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?s:([ \t\f]+|#[^\n]*|\\\n)` +
		`|(?i:([rubft]{0,2}))("""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*')` +
		`|(\d[\w.]*(?:[+-]\d+)?|[\pL_][\pL\pN_]*)|.)`)
})

// statements splits Python source into its logical lines. Invalid Python
// is no error. The text after an unclosed bracket is returned separately.
func statements(source string) (all []tokens, unclosed tokens) {
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(source, "\ufeff"))
	var current tokens
	depth, line := 0, 1
	for source += "\n"; source != ""; {
		m := pythonToken().FindStringSubmatch(source)
		switch {
		case m[1] != "" || m[0] == "\n" && depth > 0:
		case m[0] == "\n" || m[0] == ";":
			if len(current) > 0 {
				all = append(all, current)
				current = nil
			}
		case m[3] != "":
			current = append(current, stringOf(strings.ToLower(m[2]), m[3], line))
		case m[4] != "":
			current = append(current, token{wordToken, m[4], line})
		default:
			mark := token{markToken, m[0], line}
			current = append(current, mark)
			depth = max(0, depth+mark.nesting())
		}
		source, line = source[len(m[0]):], line+strings.Count(m[0], "\n")
	}
	return all, current
}

var pythonEscape = regexp.MustCompile(`\\(?:[\n\\'"abfnrtv]|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|[0-3][0-7]{2})`)

func stringOf(prefix, quoted string, line int) token {
	quotes := 1
	if len(quoted) >= 6 && quoted[0] == quoted[1] {
		quotes = 3
	}
	text := quoted[quotes : len(quoted)-quotes]
	if strings.ContainsAny(prefix, "bt") || strings.Contains(prefix, "f") && strings.ContainsAny(text, "{}") {
		return token{formattedToken, text, line}
	}
	if !strings.Contains(prefix, "r") {
		text = pythonEscape.ReplaceAllStringFunc(text, func(escape string) string {
			if escape[1] == '\n' {
				return ""
			}
			r, _, _, _ := strconv.UnquoteChar(escape, escape[1])
			return string(r)
		})
	}
	return token{stringToken, text, line}
}
