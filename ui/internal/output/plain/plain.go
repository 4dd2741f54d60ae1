// Package plain makes users' text safe to show on a terminal.
package plain

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Escape spells out control, bidirectional, zero-width and invalid characters, and those
// that pass for a space, as in \x1b and \u00a0, so that text can neither drive a terminal nor hide.
// It also breaks what a CI runner would take for a command, such as ::error::.
func Escape(text string) string { return disarmCommands(escapeHidden(text)) }

// GitHub's runner obeys "::name::" after any indent, and "##[name]" anywhere in a line. Azure's obeys "##vso[name]".
var (
	startsCommand  = regexp.MustCompile(`^( *):(:[A-Za-z][A-Za-z-]+(?: |::|:?$))`)
	inlineCommands = strings.NewReplacer("##[", `#\x23[`, "##vso[", `#\x23vso[`)
)

func disarmCommands(text string) string {
	if strings.Contains(text, "::") {
		text = startsCommand.ReplaceAllString(text, `$1\x3a$2`)
	}
	if strings.Contains(text, "##") {
		text = inlineCommands.Replace(text)
	}
	return text
}

func escapeHidden(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isHidden) {
		return text
	}
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case isHidden(r):
			out.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		default:
			out.WriteRune(r)
		}
		text = text[size:]
	}
	return out.String()
}

// EscapeLines is Escape for text whose line breaks are meant.
func EscapeLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Escape(line)
	}
	return strings.Join(lines, "\n")
}

// Name is Escape, in quotes if the text is empty or has a space at either edge.
func Name(text string) string {
	if text == "" || text != strings.TrimSpace(text) {
		return `"` + Escape(text) + `"`
	}
	return Escape(text)
}

func isHidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Z, unicode.Other_Default_Ignorable_Code_Point)
}
