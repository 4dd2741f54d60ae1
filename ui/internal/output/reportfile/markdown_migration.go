package reportfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"driftline/model/report"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
)

// signOffMarkdown tells a migration in about so many bytes: the counts,
// then causes and structure, then what was not checked and which rules applied.
func signOffMarkdown(m *report.Migration, maxValues, room int) string {
	signOff := console.SignOffOf(*m)
	var text strings.Builder
	fmt.Fprintf(&text, "\n%s\n\n%s\n", code(console.MigrationSides(*m)), signOff.Tally)
	text.WriteString(countsMarkdown(signOff, room*2/5))
	var failures, causes []string
	for _, table := range m.Tables {
		if table.Error != nil {
			failures = append(failures, tableRow(code(table.Path), code(table.Error.Message)))
		}
	}
	for _, cause := range signOff.Causes {
		causes = append(causes, tableRow(code(cause.Table), code(cause.Column), prose(console.CauseWords(cause.Cause)),
			humanize.Comma(cause.Count)))
	}
	text.WriteString(boundedTable("\n#### Errors\n\n| Table | Error |\n| :--- | :--- |\n", failures, room/20))
	text.WriteString(boundedTable("\n#### Causes\n\n| Table | Column | Cause | Rows |\n| :--- | :--- | :--- | ---: |\n",
		causes, room/10))
	text.WriteString(caveatsMarkdown(signOff.Caveats, "####", room*2/5))
	values := &page{room: room - text.Len()}
	for i, table := range m.Tables {
		if table.Summary != nil && values.Len() < values.room {
			addChangedValues(values, &m.Tables[i], maxValues, "\n#### Changed values in "+code(table.Path)+"\n")
		}
	}
	return text.String() + values.String()
}

func countsMarkdown(signOff console.SignOff, room int) string {
	const header = "\n| Table | Result | Source rows | Target rows | Added | Removed | Changed | Findings |\n" +
		"| :--- | :--- | ---: | ---: | ---: | ---: | ---: | :--- |\n"
	rows := []string{tableRow(slices.Concat([]string{"**Total**", ""}, signOff.Total.Counts(), []string{""})...)}
	for _, table := range worstTablesFirst(signOff.Tables) {
		result, findings := table.Result, ""
		if table.State != report.Equal {
			result = "**" + result + "**"
		}
		if table.Findings != "" {
			findings = code(table.Findings)
		}
		rows = append(rows,
			tableRow(slices.Concat([]string{code(table.Name), result}, table.Counts(), []string{findings})...))
	}
	return boundedTable(header, rows, room)
}

// caveatsMarkdown has a table for each group of caveats, under a heading of some level.
func caveatsMarkdown(list caveat.List, level string, room int) string {
	const mostOfALabel, mostTables, widestDetail = 25, 8, 1000
	ofTables := slices.ContainsFunc(list, func(c caveat.Caveat) bool { return len(c.Tables) > 0 })
	header := "| What | Detail |\n| :--- | :--- |\n"
	if ofTables {
		header = "| What | Where | Detail |\n| :--- | :--- | :--- |\n"
	}
	var text strings.Builder
	groups := list.Abridged(mostOfALabel).Groups()
	for i, group := range groups {
		var rows []string
		for _, c := range group.List {
			cells := []string{prose(c.Label)}
			if c.Kind == caveat.Lost {
				cells[0] = "**" + cells[0] + "**"
			}
			if len(c.Tables) > 0 {
				cells = append(cells, code(caveat.Some(c.Tables, mostTables)))
			} else if ofTables {
				cells = append(cells, "")
			}
			rows = append(rows, tableRow(append(cells, codeUpTo(c.Detail(), widestDetail))...))
		}
		share := (room - text.Len()) / (len(groups) - i)
		text.WriteString(boundedTable("\n"+level+" "+group.Heading+"\n\n"+header, rows, share))
	}
	return text.String()
}

// boundedTable has as many rows as fit in so many bytes, and counts the others. Without rows it is "".
func boundedTable(header string, rows []string, room int) string {
	if len(rows) == 0 {
		return ""
	}
	p := &page{room: room}
	p.WriteString(header)
	for i, row := range rows {
		if !p.add(row) {
			fmt.Fprintf(p, "\n_%s left out, to fit in a comment. The HTML and JSON reports have them all._\n",
				plain.Count(len(rows)-i, "more line"))
			break
		}
	}
	return p.String()
}
