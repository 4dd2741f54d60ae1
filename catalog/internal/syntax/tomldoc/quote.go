package tomldoc

import (
	"fmt"
	"regexp"
	"strings"
)

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// Key spells a path as a dotted key.
func Key(path ...string) string {
	parts := make([]string, len(path))
	for i, key := range path {
		parts[i] = key
		if !bareKey.MatchString(key) {
			parts[i] = quote(key)
		}
	}
	return strings.Join(parts, ".")
}

// quote spells a string with as few escapes as TOML allows.
func quote(text string) string {
	isControl := func(r rune) bool { return r < ' ' || r == 0x7f }
	if strings.ContainsAny(text, `"\`) && !strings.Contains(text, "'") && !strings.ContainsFunc(text, isControl) {
		return "'" + text + "'"
	}
	var out strings.Builder
	for _, r := range text {
		switch at := strings.IndexRune("\"\\\n\r\t", r); {
		case at >= 0:
			out.WriteString(`\` + `"\nrt`[at:at+1])
		case isControl(r):
			fmt.Fprintf(&out, `\u%04X`, r)
		default:
			out.WriteRune(r)
		}
	}
	return `"` + out.String() + `"`
}
