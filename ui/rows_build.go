package ui

import (
	"driftline/themes"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/screen"
)

// buildLines are what the sign-off of two dbt builds adds: who sees the change, and how each column moved.
func buildLines(signOff console.SignOff) (lines []screen.Line) {
	if len(signOff.Hits) > 0 {
		lines = append(lines, nil, heading("Exposures"))
	}
	for _, hit := range signOff.Hits {
		role := themes.Retyped
		if len(hit.Changed) == 0 {
			role = themes.Unchecked
		}
		lines = append(lines, screen.Join(screen.Space(2), screen.Name(role, hit.Name),
			screen.Plain(console.HitWords(hit, plain.Name)), screen.Muted(hit.Owner)))
	}
	if len(signOff.Profiles) > 0 {
		lines = append(lines, nil, heading("Changed columns, before → after"))
	}
	width := 0
	names := make([]screen.Line, len(signOff.Profiles))
	for i, p := range signOff.Profiles {
		names[i] = screen.Cat(screen.Muted(plain.Name(p.Table)+"."), screen.Name(themes.Text, p.Column))
		width = max(width, names[i].Width())
	}
	for i, p := range signOff.Profiles {
		lines = append(lines, screen.Cat(names[i], screen.Space(width+2-names[i].Width()), screen.Plain(p.Gist())))
	}
	return lines
}
