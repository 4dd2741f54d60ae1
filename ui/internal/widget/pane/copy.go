package pane

import (
	"fmt"
	"strings"

	"driftline/ui/internal/output/plain"
)

var markdownText = strings.NewReplacer(
	`\`, `\\`, "|", `\|`, "`", "\\`", "*", `\*`, "_", `\_`, "~", `\~`, "[", `\[`, "]", `\]`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "$", `\$`, "@", "&#64;",
)

// Cell returns the text under the cursor.
func (p *Pane) Cell() string {
	if i, ok := p.Selected(); ok && p.content.Facts != nil {
		return p.content.Facts(i).Copy
	}
	return ""
}

// Markdown returns the rows shown as a table under the pane's title. Of paged
// content it takes the rows on screen.
func (p *Pane) Markdown() string {
	if p.Len() == 0 || p.content.Facts == nil {
		return ""
	}
	var out strings.Builder
	escape := func(text string) string { return markdownText.Replace(plain.Escape(text)) }
	row := func(cells []string) {
		for _, cell := range cells {
			out.WriteString("| " + escape(cell) + " ")
		}
		out.WriteString("|\n")
	}
	fmt.Fprintf(&out, "### %s\n\n", escape(strings.TrimSpace(p.Title+" "+p.Subtitle.String())))
	if p.content.Prose {
		return out.String() + "    " + strings.ReplaceAll(p.Cell(), "\n", "\n    ") + "\n"
	}
	row(p.content.Headings)
	out.WriteString(strings.Repeat("|---", len(p.content.Headings)) + "|\n")
	from, to := 0, p.Len()
	if p.content.Paged {
		from, to = p.top, min(to, p.top+p.window.Height)
	}
	for at := from; at < to; at++ {
		if cells := p.content.Facts(p.index(at)).Cells; !p.continues(at) && len(cells) > 0 {
			row(cells)
		}
	}
	if len(p.Note) > 0 {
		out.WriteString("\n" + escape(p.Note.String()) + "\n")
	}
	return out.String()
}
