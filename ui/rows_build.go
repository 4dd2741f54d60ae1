package ui

import (
	"driftline/model/compare"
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
	const mostOfAModel = 6
	var names, gists []screen.Line
	width, counts := 0, map[string]int{}
	for _, p := range signOff.Profiles {
		counts[p.Table]++
		model := screen.Muted(plain.Name(p.Table) + ".")
		switch n := counts[p.Table]; {
		case n <= mostOfAModel:
			names = append(names, screen.Cat(model, screen.Name(themes.Text, p.Column)))
			gists = append(gists, screen.Plain(p.Gist()))
		case n == mostOfAModel+1:
			names = append(names, screen.Cat(model, screen.Muted("*")))
			gists = append(gists, screen.Muted("others moved less; --text lists them"))
		}
		width = max(width, names[len(names)-1].Width())
	}
	for i, name := range names {
		lines = append(lines, screen.Cat(name, screen.Space(width+2-name.Width()), gists[i]))
	}
	return lines
}

// title names the row that sums a migration up.
func (m *migration) title() string {
	if m.scope.Build != nil {
		return "All models"
	}
	return "All tables"
}

// oneSidedWords says briefly that only one side has c.
func (c *comparison) oneSidedWords() string {
	switch {
	case c.partOf.scope.Build == nil:
		return string(c.onlyIn) + " only"
	case c.onlyIn == compare.Source:
		return "removed"
	}
	return "new"
}
