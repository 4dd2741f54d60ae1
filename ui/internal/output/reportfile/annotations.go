package reportfile

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"driftline/model/report"
	"driftline/ui/internal/output/plain"
)

var (
	escapeData     = strings.NewReplacer("%", "%25", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// Annotations spells each finding as a command of GitHub Actions, at the line
// that declares what it is about. Paths start at checkout, unless that is "".
func Annotations(r report.Report, checkout string) []byte {
	var out bytes.Buffer
	for _, s := range sectionsOf(r) {
		for _, item := range s.Items {
			for _, part := range item.Parts {
				title := item.Name
				if part.Heading != "" {
					title += " / " + part.Heading
				}
				for _, f := range part.Findings {
					level := "error"
					if r.Policy.ExitCode(f.State) == 0 {
						level = "warning"
					}
					fmt.Fprintf(&out, "::%s %stitle=%s::%s\n", level, placeOf(f, checkout),
						escapeProperty.Replace(plain.Escape(title)),
						escapeData.Replace(plain.EscapeLines(strings.TrimSpace(f.Message+"\n"+part.Since))))
				}
			}
		}
	}
	return out.Bytes()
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
