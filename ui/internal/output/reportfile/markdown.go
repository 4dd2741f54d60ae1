package reportfile

import (
	"fmt"
	"strings"

	"driftline/model/report"
	"driftline/ui/internal/output/plain"
)

// markdownBudget keeps a file inside what GitHub takes as one comment.
const markdownBudget = 60_000

// A page is Markdown that stops growing when it is full.
type page struct {
	strings.Builder
	room int
}

// add appends text if it fits.
func (p *page) add(text string) bool {
	if p.Len()+len(text) > p.room {
		return false
	}
	p.WriteString(text)
	return true
}

// Markdown sums a report up for a pull request, with at most maxValues differing
// values of each comparison. A report of one comparison has Veridelta's layout.
func Markdown(r report.Report, maxValues int) []byte {
	if len(r.Sources)+len(r.Contracts) == 0 && len(r.Rows) == 1 && r.Rows[0].Summary != nil {
		return runMarkdown(&r.Rows[0], maxValues)
	}
	const closingRoom = 500
	p := &page{room: markdownBudget / 3}
	sections := sectionsOf(r)
	fmt.Fprintf(p, "### driftline: %s\n\n%s\n\n| Depth | Checked | Result |\n| :--- | :--- | :--- |\n", verdictWord(r),
		spellCounts(sections...))
	for _, s := range sections {
		p.add(tableRow(s.Depth, code(s.Title()), spellCounts(s)))
	}
	p.room = markdownBudget - closingRoom
	leftOut := 0
	for _, s := range sections {
		heading := "\n#### " + s.Depth + ": " + code(s.Title()) + "\n"
		for _, item := range s.Items {
			if item.Fine() {
				continue
			}
			if p.add(heading + itemMarkdown(item, maxValues)) {
				heading = ""
			} else {
				leftOut++
			}
		}
	}
	if leftOut > 0 {
		fmt.Fprintf(p, "\n_%s left out, to fit in a comment. The HTML and JSON reports have them all._\n",
			plain.Count(leftOut, "more item"))
	}
	p.WriteString("\n<!-- driftline-check -->\n") // lets a job find its own comment again
	return []byte(p.String())
}

func spellCounts(sections ...section) string {
	var words []string
	for _, c := range countStates(sections...) {
		words = append(words, c.String())
	}
	return strings.Join(words, ", ")
}

func itemMarkdown(it item, maxValues int) string {
	const mostFindings, widestLine = 40, 400
	p := &page{room: markdownBudget / 4}
	fmt.Fprintf(p, "\n**%s** %s\n", stateWord(it.State), code(it.Name))
	if it.Comparison != nil {
		addMetrics(p, it.Comparison)
		addColumnDrift(p, it.Comparison, "")
		addChangedValues(p, it.Comparison, maxValues, "")
		return p.String()
	}
	// In a diff block, GitHub and GitLab colour each line by its first character.
	var lines []string
	for _, part := range it.Parts {
		if part.Heading != "" {
			lines = append(lines, "@@ "+plain.Escape(part.Heading)+" @@")
		}
		for _, f := range part.Findings[:min(len(part.Findings), mostFindings)] {
			mark := "!"
			if f.Mark == "-" || f.Mark == "+" {
				mark = f.Mark
			}
			for line := range strings.SplitSeq(plain.EscapeLines(f.Message), "\n") {
				lines = append(lines, mark+" "+shorten(line, widestLine))
			}
		}
		if more := len(part.Findings) - mostFindings; more > 0 {
			lines = append(lines, fmt.Sprintf("# and %d more", more))
		}
		if part.Since != "" {
			lines = append(lines, "# "+part.Since)
		}
	}
	// An entry of a whole database must not grow so long that it is left out whole.
	room := p.room
	for i, line := range lines {
		room -= len(line) + 1
		if room < 0 {
			lines = append(lines[:i], "# and "+plain.Count(len(lines)-i, "more line"))
			break
		}
	}
	block := strings.Join(lines, "\n")
	fence := fenceFor(block, 3)
	return p.String() + "\n" + fence + "diff\n" + block + "\n" + fence + "\n"
}

// fenceFor returns a run of backticks that text cannot close.
func fenceFor(text string, least int) string {
	run := 0
	for i := range len(text) {
		run++
		if text[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// code keeps a user's text from being read as Markdown, HTML or a mention.
func code(text string) string {
	const widest = 300
	text = shorten(plain.Name(text), widest)
	fence := fenceFor(text, 1)
	if text[0] == '`' || text[len(text)-1] == '`' {
		text = " " + text + " "
	}
	return fence + text + fence
}

func tableRow(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

func shorten(text string, width int) string {
	if cut := fmt.Sprintf("%.*s", width, text); len(cut) < len(text) {
		return cut + "..."
	}
	return text
}
