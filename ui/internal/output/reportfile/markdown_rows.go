package reportfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"driftline/model/compare"
	"driftline/model/report"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
)

// runMarkdown keeps Veridelta's headings and its trailer, which scripts parse.
func runMarkdown(c *report.Comparison, maxValues int) []byte {
	const closingRoom = 500
	trailer := trailerOf(c)
	p := &page{room: markdownBudget - closingRoom - len(trailer)}
	fmt.Fprintf(p, "### Veridelta: %s\n", console.RowsStatus(*c.Summary))
	addMetrics(p, c)
	addColumnDrift(p, c, "\n#### Column-level drift\n")
	addChangedValues(p, c, maxValues, "\n#### Changed values\n")
	return []byte(p.String() + trailer)
}

func trailerOf(c *report.Comparison) string {
	doc := console.RowsDocument(*c.Summary, c.TopColumns)
	listed := *c.Summary
	listed.Columns = topColumns(c)
	doc.ColumnMismatches = console.RowsDocument(listed, 0).ColumnMismatches
	doc.SourceOnly, doc.TargetOnly, doc.Ignored, doc.Warnings = nil, nil, nil, nil // they have no bound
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
	return metrics
}

func addMetrics(p *page, c *report.Comparison) {
	p.WriteString("\n| Metric | Value |\n| :--- | ---: |\n")
	for _, m := range metricsOf(c.Summary) {
		p.WriteString(tableRow(m.Label, m.Value))
	}
}

func addColumnDrift(p *page, c *report.Comparison, heading string) {
	drifting, shown := len(console.DriftingColumns(*c.Summary)), 0
	switch {
	case c.TopColumns == 0:
		return
	case drifting == 0:
		p.WriteString(heading + "\nNo column-level drift.\n")
		return
	}
	p.WriteString(heading + "\n| Column | Mismatches |\n| :--- | ---: |\n")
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
			if shown == most || !p.add(heading+tableRow(append(cells, code(cell.Column), valueCode(cell.Source),
				valueCode(cell.Target))...)) {
				break rows
			}
			heading, shown = "", shown+1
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
		if text = strings.ReplaceAll(text, `\`, `\\`); strings.Contains(text, "'") && !strings.Contains(text, `"`) {
			text = `"` + text + `"`
		} else {
			text = "'" + strings.ReplaceAll(text, "'", `\'`) + "'"
		}
	}
	return code(shorten(text, widest))
}
