// Package textual reads, changes and spells single values as the rules of a
// comparison define it, where no SQL engine's own function does the same.
package textual

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"driftline/model/compare"
)

// Whitespace lists the characters that [Trim] strips.
const Whitespace = "\t\n\v\f\r \u0085\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000"

// Trim strips whitespace from one end of text, or both.
func Trim(text string, mode compare.WhitespaceMode) string {
	switch mode {
	case compare.TrimLeft:
		return strings.TrimLeftFunc(text, unicode.IsSpace)
	case compare.TrimRight:
		return strings.TrimRightFunc(text, unicode.IsSpace)
	}
	return strings.TrimSpace(text)
}

// Lower applies Unicode's full lowercase mapping.
func Lower(text string) string {
	if !isASCII(text) && strings.ContainsAny(text, "İΣ") { // no other letter maps to several, or by context
		return cases.Lower(language.Und).String(text)
	}
	return strings.ToLower(text)
}

// PadZeros pads text to width characters, after its sign.
func PadZeros(text string, width int) string {
	missing := width - utf8.RuneCountInString(text)
	if missing <= 0 {
		return text
	}
	if strings.HasPrefix(text, "-") || strings.HasPrefix(text, "+") {
		return text[:1] + strings.Repeat("0", missing) + text[1:]
	}
	return strings.Repeat("0", missing) + text
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
