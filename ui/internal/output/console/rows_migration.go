package console

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"

	"driftline/model/report"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/output/plain"
)

// MigrationText prints the counts of each table, then causes, structure and caveats, and last the verdict.
func MigrationText(w io.Writer, m report.Migration) error {
	var text bytes.Buffer
	signOff := SignOffOf(m)
	grid := [][]string{{"Table", "Status", "Source", "Target", "Added", "Removed", "Changed", "Findings"}}
	for _, table := range signOff.Tables {
		grid = append(grid, slices.Concat([]string{plain.Name(table.Name), table.Result}, table.Counts(),
			[]string{table.Findings}))
	}
	if len(grid) > 1 {
		writeGrid(&text, "", grid, 2, 6)
		text.WriteByte('\n')
	}
	writeErrors(&text, m.Tables)
	writeBuild(&text, signOff)
	var causes [][]string
	for _, cause := range signOff.Causes {
		causes = append(causes, []string{
			humanize.Comma(cause.Count), plain.Name(cause.Table) + "." + plain.Name(cause.Column), CauseWords(cause.Cause),
		})
	}
	writeSection(&text, "Causes", causes, 0)
	for _, group := range signOff.Caveats.Abridged(mostCaveatsShown).Groups() {
		writeCaveats(&text, group)
	}
	sayLine(&text, "%s", signOff.Tally)
	sayLine(&text, "Status: %s", signOff.Status)
	_, err := text.WriteTo(w)
	return err
}

func writeErrors(text *bytes.Buffer, tables []report.Comparison) {
	before := text.Len()
	for _, table := range tables {
		if table.Error != nil {
			fmt.Fprintf(text, "Error in %s: %s\n", plain.Name(table.Path), plain.EscapeLines(table.Error.Message))
		}
	}
	if text.Len() > before {
		text.WriteByte('\n')
	}
}

// writeCaveats ends each line with the tables that it holds for.
func writeCaveats(text *bytes.Buffer, group caveat.Group) {
	var lines [][]string
	for _, c := range group.List {
		line := underHeading(group, c)
		if len(c.Tables) > 0 {
			line += ", in " + c.Where()
		}
		lines = append(lines, []string{line})
	}
	writeSection(text, group.Heading, lines, -1)
}

func writeSection(text *bytes.Buffer, heading string, grid [][]string, numberAt int) {
	if len(grid) > 0 {
		fmt.Fprintln(text, heading)
		writeGrid(text, "  ", grid, numberAt, numberAt)
		text.WriteByte('\n')
	}
}

// writeGrid lines up cells, those from firstNumber to lastNumber on the right. A row's last cell widens no column.
func writeGrid(text *bytes.Buffer, indent string, grid [][]string, firstNumber, lastNumber int) {
	widths := map[int]int{}
	for _, row := range grid {
		for i, cell := range row[:len(row)-1] {
			widths[i] = max(widths[i], ansi.StringWidth(plain.Escape(cell)))
		}
	}
	for _, row := range grid {
		line := indent
		for i, cell := range row {
			cell = plain.Escape(cell)
			padding := strings.Repeat(" ", max(0, widths[i]-ansi.StringWidth(cell)))
			if i >= firstNumber && i <= lastNumber {
				cell, padding = padding, cell
			}
			line += cell + padding + "  "
		}
		fmt.Fprintln(text, strings.TrimRight(line, " "))
	}
}

// MigrationEvidence prints what [MigrationText] does not say of each table: a few differing rows, hints and notes.
func MigrationEvidence(w io.Writer, m report.Migration) {
	for _, table := range m.Tables {
		var evidence strings.Builder
		if table.Summary != nil {
			writeExamples(&evidence, *table.Summary)
			writeAdvice(&evidence, *table.Summary)
		}
		if evidence.Len() > 0 {
			fmt.Fprintf(w, "\n%s\n", plain.Name(table.Path))
		}
		for line := range strings.Lines(evidence.String()) {
			fmt.Fprint(w, "  ", line)
		}
	}
	for _, note := range caveat.NotesOf(m).Abridged(mostCaveatsShown) {
		sayLine(w, "%s", note.Placed())
	}
}
