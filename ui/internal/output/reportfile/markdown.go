package reportfile

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"driftline/model/report"
	"driftline/ui/internal/output/console"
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

// closingRoom is kept for the lines that say what was left out.
const closingRoom = 1500

// checkTrailer lets a job find its own comment again.
const checkTrailer = "\n<!-- driftline-check -->\n"

// Markdown sums a report up for a pull request, with at most maxValues differing values of each comparison.
func Markdown(r report.Report, maxValues int) []byte {
	sections := sectionsOf(r)
	if len(sections) == 1 && len(r.Rows) == 1 && r.Rows[0].Summary != nil {
		return comparisonMarkdown(&r.Rows[0], ownTitle(&r.Rows[0]), maxValues)
	}
	if len(sections) == 1 && len(r.Migrations) == 1 {
		m := &r.Migrations[0]
		if m.Build != nil {
			return buildMarkdown(m, maxValues)
		}
		heading := "### driftline: " + prose(console.SignOffOf(*m).Status) + "\n"
		return []byte(heading + signOffMarkdown(m, maxValues, markdownBudget-closingRoom) + checkTrailer)
	}
	p := &page{room: markdownBudget / 3}
	fmt.Fprintf(p, "### driftline: %s\n\n%s\n\n| Depth | Checked | Result |\n| :--- | :--- | :--- |\n", verdictWord(r),
		spellCounts(sections...))
	for _, s := range sections {
		p.add(tableRow(s.Depth, code(s.Title()), spellCounts(s)))
	}
	p.room = markdownBudget - closingRoom
	leftOut := 0
	for _, s := range sections {
		heading := "\n#### " + s.Depth + ": " + code(s.Title()) + "\n"
		for _, block := range blocksOf(s, maxValues) {
			if p.add(heading + block) {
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
	return []byte(p.String() + checkTrailer)
}

// blocksOf has the Markdown of each thing in a section of which there is something to say.
func blocksOf(s section, maxValues int) (blocks []string) {
	if s.Migration != nil {
		return []string{signOffMarkdown(s.Migration, maxValues, markdownBudget/2)}
	}
	for _, it := range s.Merged() {
		if !it.Fine() {
			blocks = append(blocks, itemMarkdown(it, maxValues))
		}
	}
	for _, warning := range s.Warnings {
		blocks = append(blocks, "\n**warning** "+codeUpTo(warningWords(warning), 400)+"\n")
	}
	return blocks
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
	fmt.Fprintf(p, "\n**%s** %s\n", StateWord(it.State), code(it.Name))
	if it.Comparison != nil {
		addComparison(p, it.Comparison, maxValues, "#####")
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
			for _, line := range f.Reach {
				lines = append(lines, "    "+shorten(plain.Escape(line), widestLine))
			}
		}
		if more := len(part.Findings) - mostFindings; more > 0 {
			lines = append(lines, fmt.Sprintf("# and %d more", more))
		}
		if part.Since != "" {
			lines = append(lines, "# "+shorten(plain.Escape(part.Since), widestLine))
		}
	}
	for _, line := range caveatLines(it.Caveats) {
		lines = append(lines, "# "+shorten(plain.Escape(line), widestLine))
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
func code(text string) string { return codeUpTo(text, 300) }

func codeUpTo(text string, widest int) string {
	text = shorten(plain.Name(text), widest)
	fence := fenceFor(text, 1)
	if text[0] == '`' || text[len(text)-1] == '`' {
		text = " " + text + " "
	}
	return fence + text + fence
}

var plainProse = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\pL\pN][\pL\pN ,;()%'+-]*(?:\.\d[\pL\pN ,;()%'+-]*)*$`)
})

// prose is for our own words. They may quote a name, and then they are set as code.
func prose(text string) string {
	if plainProse().MatchString(text) {
		return text
	}
	return code(text)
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
