package console

import (
	"fmt"
	"io"
	"slices"

	"driftline/model"
	"driftline/model/contract"
	"driftline/model/report"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/output/plain"
)

// dbtSourcesText lists the tables of a dbt project that are not as recorded. Those that share a reason share a line.
func dbtSourcesText(out io.Writer, c report.Catalog) {
	var reasons []string
	sharing := map[string][]string{}
	drifted := 0
	for _, entry := range c.Entries {
		for i, recording := range entry.Recordings {
			judgement := entry.Judgements[i]
			if judgement.Verdict.Drifted() {
				drifted++
				writeDBTDrift(out, entry, recording, judgement)
			} else if reason := whyNotCompared(recording, judgement); reason != "" {
				if sharing[reason] == nil {
					reasons = append(reasons, reason)
				}
				sharing[reason] = append(sharing[reason], entry.Name)
			}
		}
	}
	for _, reason := range reasons {
		sayLine(out, "%s", caveat.Some(sharing[reason], 8))
		sayLine(out, "  %s", reason)
	}
	for _, note := range c.Notes {
		sayLine(out, "Note: %s", note)
	}
	if drifted+len(reasons)+len(c.Notes) > 0 {
		fmt.Fprintln(out)
	}
	fmt.Fprintf(out, "%s, %d drifted\n", plain.Count(len(c.Entries), "table"), drifted)
}

func whyNotCompared(recording model.Recording, judgement model.Judgement) string {
	switch {
	case judgement.Verdict == model.Unrecorded:
		return "unchecked: " + UnrecordedWords(recording, judgement)
	case judgement.Live.Fault != nil:
		return string(judgement.Verdict) + ": " + oneLine(plain.Reason(judgement.Live.Fault))
	}
	return ""
}

// UnrecordedWords says what is known of a source that has no recording, and how to get one.
func UnrecordedWords(recording model.Recording, judgement model.Judgement) string {
	if judgement.Live.Fault != nil {
		return "not built, and " + recording.WhyUnrecorded
	}
	return "exists, but " + recording.WhyUnrecorded
}

func writeDBTDrift(out io.Writer, entry model.CheckedEntry, recording model.Recording, judgement model.Judgement) {
	sayLine(out, "%s %s: %s (%s:%d)", recording.Kind, entry.Name, judgement.Verdict, entry.File, recording.Line)
	if needsReason(recording, judgement) {
		sayLine(out, "  %s", oneLine(plain.Reason(judgement.Live.Fault)))
	}
	if judgement.Live.Fault != nil {
		for _, line := range ImpactLines(ImpactsOf(judgement, "")) {
			sayLine(out, "    %s", line)
		}
		return
	}
	before, after := recording.Schema, judgement.Live.Schema
	changes := slices.DeleteFunc(model.Align(before, after), func(p model.Pair) bool { return !p.Differs() })
	for i, change := range ColumnChanges(before, after) {
		fmt.Fprintln(out, "  "+change)
		for _, line := range ImpactLines(ImpactsOf(judgement, PairName(changes[i], before, after))) {
			sayLine(out, "    %s", line)
		}
	}
}

func dbtContractsText(out io.Writer, r contract.Report) {
	unread := 0
	for _, table := range r.Tables {
		switch {
		case len(table.Findings) > 0 && table.Findings[0].Kind == contract.InspectionUnavailable:
			unread++ // the section of sources says why
		case len(table.Findings) > 0:
			sayLine(out, "%s: differs (%s:%d)", table.Resource, table.File, table.Line)
			for _, finding := range table.Findings {
				sayLine(out, "  %s: %s", finding.Kind, oneLine(finding.Message))
			}
		case table.Freshness != "":
			sayLine(out, "%s: %s", table.Resource, table.Freshness)
		}
	}
	const mostWarnings = 20
	for _, warning := range r.Warnings[:min(len(r.Warnings), mostWarnings)] {
		sayLine(out, "Warning: %s", WarningWords(warning))
	}
	if more := len(r.Warnings) - mostWarnings; more > 0 {
		sayLine(out, "%s, which the explorer and the HTML and JSON reports list", plain.Count(more, "more warning"))
	}
	fmt.Fprintf(out, "%s, %s", plain.Count(len(r.Tables), "declared table"), plain.Count(r.Differences()-unread, "finding"))
	if unread > 0 {
		fmt.Fprintf(out, ", %d not read", unread)
	}
	fmt.Fprintln(out)
}

// WarningWords is a warning's message, with its place if it has one.
func WarningWords(warning contract.Problem) string {
	if warning.File == "" {
		return warning.Message
	}
	return fmt.Sprintf("%s (%s:%d)", warning.Message, warning.File, warning.Line)
}
