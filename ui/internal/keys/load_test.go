package keys

import (
	"strings"
	"testing"
)

func TestNoDefaultKeyDoesTwoThings(t *testing.T) {
	seen := map[string]Action{}
	for _, binding := range Default() {
		for _, key := range binding.Keys() {
			if other := seen[key]; other != "" || !keySpelling.MatchString(key) {
				t.Errorf("%s of %s is misspelled, or belongs to %q", key, binding.Action, other)
			}
			seen[key] = binding.Action
		}
	}
}

func TestABadFileNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"quit: Q\nrechek: r":       `line 2: no action "rechek"; the nearest is recheck`,
		"quit: Ctrl-Q":             `line 1: "Ctrl-Q" is no key`,
		"quit: [z]\nhelp: [h, z]":  "line 2: z is already the key of quit",
		"quit: []\nforce_quit: []": "no key is left to quit with",
		"quit: shift+q":            "line 1: no terminal sends shift+q",
		"recheck: ctrl+R":          "line 1: no terminal sends ctrl+R",
		"- quit":                   "line 1: expected",
	} {
		if err := Default().apply([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
