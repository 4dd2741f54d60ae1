package screen

import (
	"strings"

	"charm.land/lipgloss/v2"

	"driftline/themes"
)

// Every ASCII form is as wide as its glyph.
var asciiForms = strings.NewReplacer(
	"╭", "+", "╮", "+", "╰", "+", "╯", "+", "─", "-", "│", "|",
	"┏", "+", "┓", "+", "┗", "+", "┛", "+", "━", "=", "┃", "|", "█", "#",
	"├", "|", "└", "`", "■", "#", "·", ".", "…", "~", "→", ">", "‹", "<", "›", ">",
	"▁", "_", "▂", ".", "▃", ":", "▄", "-", "▅", "=", "▆", "+", "▇", "*",
	"⠋", "|", "⠙", "/", "⠹", "-", "⠸", `\`, "⠼", "|", "⠴", "/", "⠦", "-", "⠧", `\`, "⠇", "|", "⠏", "/",
)

// A Painter turns lines into terminal output in one theme.
type Painter struct {
	theme themes.Theme
	codes map[look][2]string
}

// NewPainter returns a painter for theme.
func NewPainter(theme themes.Theme) *Painter {
	return &Painter{theme: theme, codes: map[look][2]string{}}
}

// Paint renders a frame.
func (p *Painter) Paint(lines []Line) string {
	var out strings.Builder
	for y, line := range lines {
		if y > 0 {
			out.WriteByte('\n')
		}
		var open [2]string
		for _, s := range line {
			if codes := p.codesOf(s.look); codes != open {
				out.WriteString(open[1])
				out.WriteString(codes[0])
				open = codes
			}
			if s.look.glyph && p.theme.ASCII {
				s.text = asciiForms.Replace(s.text)
			}
			out.WriteString(s.text)
		}
		out.WriteString(open[1])
	}
	return out.String()
}

// codesOf returns what goes before and after text of one look. Lip Gloss works
// it out once, since a frame has too many spans to render each.
func (p *Painter) codesOf(k look) [2]string {
	codes, ok := p.codes[k]
	if !ok {
		style := lipgloss.NewStyle()
		if k.bold {
			style = style.Bold(true)
		}
		if k.reverse {
			style = style.Reverse(true)
		}
		if k.selected {
			style = style.Inherit(p.theme.Style(themes.Selected))
		}
		style = style.Inherit(p.theme.Style(k.role)).Inherit(p.theme.Style(themes.Text))
		codes[0], codes[1], _ = strings.Cut(style.Render("@"), "@")
		p.codes[k] = codes
	}
	return codes
}
