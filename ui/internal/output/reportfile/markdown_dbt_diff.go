package reportfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"driftline/model/compare"
	"driftline/model/report"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
)

// buildTrailer lets a job tell this comment from that of check.
const buildTrailer = "\n<!-- driftline-dbt-diff -->\n"

// buildMarkdown tells a reviewer what a dbt build does to the data: every model in a line,
// then each that changed, then the exposures, and folded away what was not checked.
func buildMarkdown(m *report.Migration, maxValues int) []byte {
	const room = markdownBudget - closingRoom
	signOff := console.SignOffOf(*m)
	head := fmt.Sprintf("### driftline dbt diff: %s\n\n%s\n", prose(signOff.Status), code(console.MigrationSides(*m))) +
		modelsMarkdown(m, signOff, room/5)
	var failures []string
	for _, table := range m.Tables {
		if table.Error != nil {
			failures = append(failures, tableRow(code(table.Path), code(table.Error.Message)))
		}
	}
	tail := exposuresMarkdown(m, room/10) +
		boundedTable("\n#### Errors\n\n| Model | Error |\n| :--- | :--- |\n", failures, room/20)
	if caveats := caveatsMarkdown(signOff.Caveats.Without(caveat.Lost, caveat.Differs), "#####", room/8); caveats != "" {
		tail += "\n<details><summary>What this does not prove</summary>\n" + caveats + "\n</details>\n"
	}
	p := &page{room: room - len(head) - len(tail)}
	leftOut := 0
	for i, table := range m.Tables {
		if table.Summary != nil && report.HasChanged(*table.Summary) && !p.add(modelMarkdown(&m.Tables[i], maxValues)) {
			leftOut++
		}
	}
	if leftOut > 0 {
		fmt.Fprintf(p, "\n_%s left out, to fit in a comment. The HTML and JSON reports have them all._\n",
			plain.Count(leftOut, "more changed model"))
	}
	return []byte(head + p.String() + tail + buildTrailer)
}

func modelsMarkdown(m *report.Migration, signOff console.SignOff, room int) string {
	const header = "\n| Model | Edited | Result | Rows | Added | Removed | Changed |\n" +
		"| :--- | :--- | :--- | ---: | ---: | ---: | ---: |\n"
	var changed, unchanged []string
	for _, line := range signOff.Tables {
		model := m.Build.Model(line.Name)
		result, rows := "**"+line.Result+"**", ""
		if line.State == report.Equal {
			result = line.Result
		}
		if s := line.Summary; s != nil {
			rows = console.RowsWords(s.SourceRows, s.TargetRows)
			if line.State == report.Equal && report.HasChanged(*s) {
				result += ", **with changes**"
			}
		}
		if model.Stale {
			result += " (from an earlier run)"
		}
		cells := []string{code(line.Name), "", result, rows}
		if len(model.Modified) > 0 {
			cells[1] = prose(strings.Join(model.Modified, ", "))
		}
		row := tableRow(append(cells, line.Counts()[2:]...)...)
		if result == line.Result {
			unchanged = append(unchanged, row)
		} else {
			changed = append(changed, row)
		}
	}
	return boundedTable(header, append(changed, unchanged...), room)
}

func modelMarkdown(c *report.Comparison, maxValues int) string {
	const header = "\n| Column | Values changed | Total | NULL share | Range |\n| :--- | ---: | ---: | ---: | :--- |\n"
	s := *c.Summary
	p := &page{room: markdownBudget / 6}
	fmt.Fprintf(p, "\n#### %s\n\nRows: %s", code(c.Path), console.RowsWords(s.SourceRows, s.TargetRows))
	if len(s.Keys) > 0 {
		fmt.Fprintf(p, ", paired by %s.\n\n", code(strings.Join(s.Keys, ", ")))
	} else {
		p.WriteString(". With no key, a changed row counts as one removed and one added.\n\n")
	}
	for _, key := range s.RejectedKeys {
		if key.Refusal == "" {
			fmt.Fprintf(p, "- **The key %s is not unique.** Repeated values: %s before, %s after.\n",
				code(strings.Join(key.Columns, ", ")), humanize.Comma(key.Repeated.Source), humanize.Comma(key.Repeated.Target))
		}
	}
	for _, change := range caveat.Of(compare.Summary{Structure: s.Structure}) {
		p.add(fmt.Sprintf("- **%s:** %s\n", change.Label, code(change.Detail())))
	}
	for _, cause := range s.Causes {
		p.add(fmt.Sprintf("- %s: %s, in %s\n",
			code(cause.Column), prose(console.CauseWords(cause)), plain.Count(cause.Count, "row")))
	}
	var rows []string
	for _, line := range console.ProfileLines(s) {
		rows = append(rows, tableRow(code(line.Column), line.Changed, line.Total, line.Nulls, line.Range))
	}
	for _, column := range console.DriftingColumns(s) { // if the figures could not be worked out
		if !slices.ContainsFunc(s.Profiles, func(p compare.ColumnProfile) bool { return p.Name == column.Name }) {
			rows = append(rows, tableRow(code(column.Name), humanize.Comma(column.Mismatches), "", "", ""))
		}
	}
	const mostInSight = 8
	inSight := min(len(rows), mostInSight)
	p.WriteString(boundedTable(header, rows[:inSight], p.room-p.Len()))
	if rest := rows[inSight:]; len(rest) > 0 {
		fmt.Fprintf(p, "\n<details><summary>%s</summary>\n%s\n</details>\n",
			plain.Count(len(rest), "more column"), boundedTable(header, rest, p.room-p.Len()))
	}
	addChangedValues(p, c, maxValues, "")
	return strings.Replace(p.String(), "\n\n\n", "\n\n", 1)
}

var plainURL = regexp.MustCompile(`^https?://[\w./:%?&=#~+-]+$`)

func exposuresMarkdown(m *report.Migration, room int) string {
	const header = "\n#### Exposures\n\n| Exposure | Type | Owner | Why |\n| :--- | :--- | :--- | :--- |\n"
	var rows []string
	for _, hit := range m.Hits() {
		name, kind, owner := code(hit.Name), "", ""
		if plainURL.MatchString(hit.URL) {
			name = "[" + name + "](" + hit.URL + ")"
		}
		if hit.Type != "" {
			kind = prose(hit.Type)
		}
		if hit.Owner != "" {
			owner = code(hit.Owner)
		}
		rows = append(rows, tableRow(name, kind, owner, console.HitWords(hit, code)))
	}
	return boundedTable(header, rows, room)
}
