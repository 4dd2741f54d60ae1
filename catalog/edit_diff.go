package catalog

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"driftline/catalog/internal/syntax/secretmask"
)

// Diff spells the edit as a unified diff for people to read, with *** in place of each secret.
func (e Edit) Diff() string {
	var diff strings.Builder
	for _, change := range e {
		if change.alters() {
			change.writeDiff(&diff)
		}
	}
	return diff.String()
}

// writeDiff compares the real lines and prints the masked ones, so that a secret that changes still shows as a change.
func (c Change) writeDiff(diff *strings.Builder) {
	name := func(content []byte) string {
		if content == nil {
			return "/dev/null"
		}
		return filepath.ToSlash(filepath.Clean(c.Path))
	}
	fmt.Fprintf(diff, "--- %s\n+++ %s\n", name(c.Before), name(c.After))
	before, after := secretmask.Lines(c.Path, c.Before), secretmask.Lines(c.Path, c.After)
	edits := udiff.Lines(string(c.Before), string(c.After))
	unified, _ := udiff.ToUnifiedDiff("", "", string(c.Before), edits, udiff.DefaultContextLines) // these always apply

	gained := 0 // lines, by the hunks so far
	for _, hunk := range unified.Hunks {
		var body strings.Builder
		from, to := hunk.FromLine-1, hunk.FromLine-1+gained
		old, now := from, to
		for _, line := range hunk.Lines {
			switch line.Kind {
			case udiff.Delete:
				body.WriteString("-" + before[old] + "\n")
				old++
			case udiff.Insert:
				body.WriteString("+" + after[now] + "\n")
				now++
			default:
				body.WriteString(" " + before[old] + "\n")
				old++
				now++
			}
		}
		gained = now - old
		fmt.Fprintf(diff, "@@ -%d,%d +%d,%d @@\n%s", min(from+1, old), old-from, min(to+1, now), now-to, body.String())
	}
}
