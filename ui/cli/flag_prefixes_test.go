package cli

import (
	"slices"
	"strings"
	"testing"
)

// Each command's long flags in the first release. Those after the bar yielded to the others.
var releasedFlags = map[string]string{
	"diff": "baseline help html html-max-rows json key markdown markdown-max-rows otel otel-send quiet " +
		"save-baseline verbose | github-annotations junit memory-limit no-digest pushdown text",
	"run": "baseline config help html html-max-rows json key markdown markdown-max-rows otel otel-send quiet " +
		"save-baseline verbose | explain github-annotations junit memory-limit no-digest",
	"suggest":   "config help json max-share quiet verbose | memory-limit",
	"validate":  "allow-missing-env config help json quiet schemas verbose |",
	"crosswalk": "config help json min-confidence min-support quiet sample-fraction verbose | memory-limit",
	"mcp":       "allow-queries allow-row-values help max-rows no-history root timeout verbose | jobs",
}

func TestEveryReleasedPrefixKeepsItsMeaning(t *testing.T) {
	for name, listed := range releasedFlags {
		cmd, _, err := newRoot().Find([]string{name})
		if err != nil {
			t.Fatal(err)
		}
		cmd.InitDefaultHelpFlag()
		preferred, others, _ := strings.Cut(listed, "|")
		for flag := range strings.FieldsSeq(preferred + others) {
			for end := range len(flag) {
				prefix := flag[:end+1]
				isOnlyOne := func(flags string) bool {
					return slices.Equal([]string{flag}, slices.DeleteFunc(strings.Fields(flags), func(other string) bool {
						return !strings.HasPrefix(other, prefix)
					}))
				}
				worked := prefix == flag || isOnlyOne(preferred) || isOnlyOne(preferred+others)
				if found := cmd.Flags().Lookup(prefix); worked && (found == nil || found.Name != flag) {
					t.Errorf("%s --%s no longer means --%s", name, prefix, flag)
				}
			}
		}
	}
}
