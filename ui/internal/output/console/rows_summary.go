package console

import (
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"driftline/model/compare"
	"driftline/model/report"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/output/plain"
)

// A terminal is shown so many caveats of one label.
const mostCaveatsShown = 10

// ComparisonText prints the summary of a finished comparison, in its own layout or in Veridelta's.
func ComparisonText(w io.Writer, c report.Comparison) error {
	if !c.OwnLayout {
		return RowsText(w, *c.Summary, c.TopColumns)
	}
	_, err := fmt.Fprintf(w, "\n%s\n", ownSummary(*c.Summary, c.TopColumns))
	return err
}

// ownSummary is the summary of diff: the verdict and counts, then what differs and why, then the caveats.
func ownSummary(s compare.Summary, topColumns int) string {
	var text strings.Builder
	text.WriteString(Headline(s))
	var columns, causes []string
	drifting := DriftingColumns(s)
	for _, column := range drifting[:min(len(drifting), topColumns)] {
		columns = append(columns, plain.Name(column.Name)+": "+plain.Count(column.Mismatches, "mismatch"))
	}
	if more := len(drifting) - len(columns); more > 0 && len(columns) > 0 {
		columns = append(columns, "and "+plain.Count(more, "more column"))
	}
	for _, cause := range s.Causes {
		causes = append(causes, CauseLine(cause))
	}
	writeList(&text, "Columns that differ", columns)
	writeList(&text, "Causes", causes)
	for _, group := range caveat.Of(s).Abridged(mostCaveatsShown).Groups() {
		var lines []string
		for _, c := range group.List {
			lines = append(lines, underHeading(group, c))
		}
		writeList(&text, group.Heading, lines)
	}
	return text.String()
}

// Headline is the top of diff's summary. Its labels are those of run, which scripts search for.
func Headline(s compare.Summary) string {
	var text strings.Builder
	field := func(label, value string) {
		if value != "" {
			sayLine(&text, "%-15s%s", label+":", value)
		}
	}
	field("Status", Status(s))
	field("Key", KeyWords(s))
	field("Repeated Keys", RepeatedKeyWords(s))
	field("Source Rows", humanize.Comma(s.SourceRows))
	field("Target Rows", humanize.Comma(s.TargetRows))
	field("Added", humanize.Comma(s.Added))
	field("Removed", humanize.Comma(s.Removed))
	field("Changed", humanize.Comma(s.Changed))
	if s.Accepted > 0 {
		field("Accepted", humanize.Comma(s.Accepted))
	}
	if s.Settled > 0 {
		field("Settled", humanize.Comma(s.Settled))
	}
	field("Match Rate", pointed(s.MatchRate()).String()+"%")
	return text.String()
}

// underHeading words a caveat without saying its heading again.
func underHeading(group caveat.Group, c caveat.Caveat) string {
	if c.Label == group.Heading || c.Label == "Rule" {
		return c.Detail()
	}
	return c.String()
}

func writeList(w io.Writer, heading string, lines []string) {
	if len(lines) > 0 {
		fmt.Fprintf(w, "\n%s\n", heading)
	}
	for _, line := range lines {
		sayLine(w, "- %s", line)
	}
}
