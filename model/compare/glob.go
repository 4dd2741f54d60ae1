package compare

import (
	"regexp"
	"strings"
)

// MatchesGlob reports whether a glob selects a name, in any letter case and outer spaces aside.
// A * stands for any text and a ? for one character. Brackets, which headers often have, stand for themselves.
func MatchesGlob(glob, name string) bool {
	if !IsGlob(glob) {
		return strings.EqualFold(strings.TrimSpace(glob), strings.TrimSpace(name))
	}
	matched, _ := regexp.MatchString("^"+GlobPattern(glob), name) // only text that is not UTF-8 fails
	return matched
}

// IsGlob reports whether text has a wildcard.
func IsGlob(text string) bool { return strings.ContainsAny(text, "*?") }

// GlobPattern returns the [Rule.Pattern] that selects what a glob does.
func GlobPattern(glob string) string {
	wildcards := strings.NewReplacer(`\\`, `\\`, `\*`, ".*", `\?`, ".")
	return `(?is)\s*` + wildcards.Replace(regexp.QuoteMeta(strings.TrimSpace(glob))) + `\s*$`
}
