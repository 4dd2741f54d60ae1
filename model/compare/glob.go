package compare

import (
	"regexp"
	"slices"
	"strings"
)

// Select returns the items that a glob selects by any of their names, in any letter case.
// A * stands for any text and a ? for one character. Brackets, which headers often have, stand for themselves.
//
// A name with no wildcard selects the items that are spelled just so, or else the one
// that is spelled with the same letters. If there are several, the error is a [*ConfigError].
func Select[T any](glob string, items []T, namesOf func(T) []string) ([]T, error) {
	having := func(isSelected func(name string) bool) []T {
		return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
			return !slices.ContainsFunc(namesOf(item), isSelected)
		})
	}
	if IsGlob(glob) {
		return having(regexp.MustCompile("^" + GlobPattern(glob)).MatchString), nil
	}
	if exact := having(func(name string) bool { return name == glob }); len(exact) > 0 {
		return exact, nil
	}
	alike := having(func(name string) bool {
		return strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(glob))
	})
	if len(alike) > 1 {
		return nil, configErrorf("%q is ambiguous: it could be %q or %q; spell it as one of them",
			glob, namesOf(alike[0])[0], namesOf(alike[1])[0])
	}
	return alike, nil
}

// IsGlob reports whether text has a wildcard.
func IsGlob(text string) bool { return strings.ContainsAny(text, "*?") }

// GlobPattern returns the [Rule.Pattern] that selects what a glob does.
func GlobPattern(glob string) string {
	wildcards := strings.NewReplacer(`\\`, `\\`, `\*`, ".*", `\?`, ".")
	return "(?is)" + wildcards.Replace(regexp.QuoteMeta(strings.ToValidUTF8(glob, "?"))) + "$"
}
