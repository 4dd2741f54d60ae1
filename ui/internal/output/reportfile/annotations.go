package reportfile

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"driftline/model/report"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/output/plain"
)

var (
	escapeData     = strings.NewReplacer("%", "%25", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// Annotations spells each finding as a command of GitHub Actions, at the line
// that declares what it is about. Paths start at checkout, unless that is "".
func Annotations(r report.Report, checkout string) []byte {
	a := annotator{policy: r.Policy, checkout: checkout}
	for _, s := range sectionsOf(r) {
		for _, it := range s.Merged() {
			a.addFindings(it)
			if s.Migration == nil {
				a.addCaveats(it.Name, s.Path, it.Caveats)
			}
		}
		for _, warning := range s.Warnings {
			a.add("warning", s.Depth+" / "+s.Title(), warning)
		}
		if s.Migration != nil { // all together, as GitHub shows only ten of each level
			a.addCaveats(s.Title(), s.Path, caveat.OfMigration(*s.Migration))
		}
	}
	return a.out.Bytes()
}

type annotator struct {
	policy   report.Policy
	checkout string
	out      bytes.Buffer
}

func (a *annotator) add(level, title string, f finding) {
	fmt.Fprintf(&a.out, "::%s %stitle=%s::%s\n", level, placeOf(f, a.checkout),
		escapeProperty.Replace(plain.Escape(title)), escapeData.Replace(plain.EscapeLines(f.Message)))
}

func (a *annotator) addFindings(it item) {
	for _, part := range it.Parts {
		title := it.Name
		if part.Heading != "" {
			title += " / " + part.Heading
		}
		for _, f := range part.Findings {
			level := "error"
			if a.policy.ExitCode(f.State) == 0 {
				level = "warning"
			}
			f.Message = strings.TrimSpace(strings.Join(slices.Concat([]string{f.Message}, f.Reach, []string{part.Since}), "\n"))
			a.add(level, title, f)
		}
	}
}

// addCaveats has one warning for what was lost, and one notice for all else that was not proved.
func (a *annotator) addCaveats(title, file string, list caveat.List) {
	const mostOfALabel = 10
	add := func(level, what string, list caveat.List) {
		if lines := caveatLines(list.Abridged(mostOfALabel)); len(lines) > 0 {
			a.add(level, title+" / "+what, finding{Message: strings.Join(lines, "\n"), File: file})
		}
	}
	add("warning", "structure lost", list.Only(caveat.Lost))
	add("notice", "not proved", list.Without(caveat.Lost))
}

func placeOf(f finding, checkout string) string {
	if f.File == "" {
		return ""
	}
	file := filepath.Clean(f.File)
	if absolute, err := filepath.Abs(file); err == nil && checkout != "" {
		if inside, err := filepath.Rel(checkout, absolute); err == nil && filepath.IsLocal(inside) {
			file = inside
		}
	}
	place := "file=" + escapeProperty.Replace(plain.Escape(filepath.ToSlash(file))) + ","
	if f.Line > 0 {
		place += fmt.Sprintf("line=%d,", f.Line)
	}
	return place
}
