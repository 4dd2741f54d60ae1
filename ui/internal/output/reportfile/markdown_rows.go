package reportfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"driftline/model/compare"
	"driftline/model/report"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
)

// VerideltaMarkdown is [Markdown] for run where it stands in for Veridelta, whose title scripts search for.
func VerideltaMarkdown(c *report.Comparison, maxValues int) []byte {
	return comparisonMarkdown(c, "### Veridelta: "+console.VerideltaStatus(*c.Summary)+"\n", maxValues)
}

func ownTitle(c *report.Comparison) string {
	return fmt.Sprintf("### driftline: %s\n\n%s\n", prose(console.Status(*c.Summary)), code(c.Source+" -> "+c.Target))
}

// comparisonMarkdown keeps Veridelta's headings and its trailer, which scripts parse.
func comparisonMarkdown(c *report.Comparison, title string, maxValues int) []byte {
	trailer := trailerOf(c)
	p := &page{room: markdownBudget - closingRoom - len(trailer)}
	p.WriteString(title)
	addComparison(p, c, maxValues, "####")
	return []byte(p.String() + trailer)
}

// addComparison writes all that follows a comparison's title, under headings of some level.
func addComparison(p *page, c *report.Comparison, maxValues int, level string) {
	s := *c.Summary
	if c.OwnLayout || s.KeyChoice != "" {
		fmt.Fprintf(p, "\nKey: %s\n", code(console.KeyWords(s)))
	}
	addMetrics(p, c)
	var causes []string
	for _, cause := range s.Causes {
		causes = append(causes,
			tableRow(code(cause.Column), prose(console.CauseWords(cause)), humanize.Comma(cause.Count)))
	}
	findings := boundedTable("\n"+level+" Causes\n\n| Column | Cause | Rows |\n| :--- | :--- | ---: |\n", causes, p.room/8) +
		caveatsMarkdown(caveat.Of(s), level, p.room/2)
	p.room -= len(findings) // so that a long list of columns leaves room for them
	addColumnDrift(p, c, "\n"+level+" Column-level drift\n")
	p.room += len(findings)
	p.WriteString(findings)
	addChangedValues(p, c, maxValues, "\n"+level+" Changed values\n")
}

func trailerOf(c *report.Comparison) string {
	doc := console.RowsDocument(*c.Summary, c.TopColumns)
	listed := *c.Summary
	listed.Columns = topColumns(c)
	doc.ColumnMismatches = console.RowsDocument(listed, 0).ColumnMismatches
	doc.Additions = console.Additions{} // they have no bound
	if c.OwnLayout {
		doc.ReportSummary = console.Headline(*c.Summary)
	}
	// escapes <, > and &, so nothing can end the comment
	line, _ := json.Marshal(doc)
	if c.TopColumns == 0 {
		line = bytes.Replace(line, []byte(`"column_mismatches":{},`), nil, 1)
	}
	return "\n<!-- veridelta-summary " + console.RowsSchema("run").ID + "\n" + string(line) + "\n-->\n"
}

func topColumns(c *report.Comparison) []compare.ColumnSummary {
	columns := console.DriftingColumns(*c.Summary)
	return columns[:max(0, min(len(columns), c.TopColumns))]
}

// A metric is one of the figures that head a comparison.
type metric struct{ Label, Value string }

func metricsOf(s *compare.Summary) []metric {
	rate, _ := json.Marshal(console.RowsDocument(*s, 0).MatchRate)
	shift := humanize.Comma(s.VolumeShift())
	if s.VolumeShift() >= 0 {
		shift = "+" + shift
	}
	metrics := []metric{
		{"Match rate", string(rate) + "%"}, {"Source rows", humanize.Comma(s.SourceRows)},
		{"Target rows", humanize.Comma(s.TargetRows)},
		{"Volume shift", shift}, {"Added", humanize.Comma(s.Added)}, {"Removed", humanize.Comma(s.Removed)},
		{"Changed", humanize.Comma(s.Changed)},
	}
	if s.Accepted > 0 {
		metrics = append(metrics, metric{"Accepted by the baseline", humanize.Comma(s.Accepted)})
	}
	if s.Settled > 0 {
		metrics = append(metrics, metric{"Settled", humanize.Comma(s.Settled)})
	}
	if s.RepeatedKeys != (compare.RepeatedKeys{}) {
		metrics = append(metrics,
			metric{"Repeated keys, source", humanize.Comma(s.RepeatedKeys.Source)},
			metric{"Repeated keys, target", humanize.Comma(s.RepeatedKeys.Target)})
	}
	return metrics
}

func addMetrics(p *page, c *report.Comparison) {
	p.WriteString("\n| Metric | Value |\n| :--- | ---: |\n")
	for _, m := range metricsOf(c.Summary) {
		p.WriteString(tableRow(m.Label, m.Value))
	}
}

func addColumnDrift(p *page, c *report.Comparison, heading string) {
	drifting := len(console.DriftingColumns(*c.Summary))
	switch {
	case c.TopColumns == 0 || len(c.Summary.Keys) == 0: // whole rows have no changed columns
		return
	case drifting == 0:
		p.WriteString(heading + "\nNo column-level drift.\n")
		return
	}
	p.WriteString(heading + "\n| Column | Mismatches |\n| :--- | ---: |\n")
	shown := 0
	for _, column := range topColumns(c) {
		if !p.add(tableRow(code(column.Name), humanize.Comma(column.Mismatches))) {
			break
		}
		shown++
	}
	if shown < drifting {
		fmt.Fprintf(p, "\n_Showing the top %d of %d columns with drift._\n", shown, drifting)
	}
}

func addChangedValues(p *page, c *report.Comparison, most int, heading string) {
	var total int64
	for _, column := range c.Summary.Columns {
		total += column.Mismatches
	}
	var header []string
	for _, key := range c.Summary.Keys {
		header = append(header, code(key))
	}
	header = append(header, "Column", "Source", "Target")
	heading += "\n" + tableRow(header...) + strings.Repeat("| :--- ", len(header)) + "|\n"
	shown := 0
rows:
	for _, row := range c.Rows {
		for _, cell := range row.Cells {
			if !cell.Differs {
				continue
			}
			var cells []string
			for _, key := range row.Key {
				cells = append(cells, valueCode(&key))
			}
			cells = append(cells, code(cell.Column), valueCode(cell.Source), valueCode(cell.Target))
			if shown == most || !p.add(heading+tableRow(cells...)) {
				break rows
			}
			heading = ""
			shown++
		}
	}
	if shown == 0 && most > 0 && total > 0 && c.Summary.Pushdown {
		p.WriteString("\n_Pushdown leaves the values in the database. `pushdown_sample_rows` fetches some._\n")
	}
	if shown > 0 && int64(shown) < total {
		fmt.Fprintf(p, "\n_Showing %s of %s._\n", humanize.Comma(int64(shown)), plain.Count(total, "changed value"))
	}
}

// valueCode quotes text as Veridelta does, in single quotes unless it holds one.
func valueCode(v *compare.Value) string {
	const widest = 60
	if v == nil || v.Null {
		return "_null_"
	}
	text := v.Text
	if v.IsText {
		text = strings.ReplaceAll(text, `\`, `\\`)
		if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
			text = `"` + text + `"`
		} else {
			text = "'" + strings.ReplaceAll(text, "'", `\'`) + "'"
		}
	}
	return code(shorten(text, widest))
}
