package console

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"driftline/model"
	"driftline/model/report"
	"driftline/ui/internal/output/plain"
)

// entriesText is a catalog's part of check's report. It lists what is not as recorded, and counts the rest.
func entriesText(out io.Writer, policy report.Policy, entries []model.CheckedEntry) {
	tally := map[report.State]int{}
	listed := false
	for _, entry := range entries {
		tally[policy.EntryState(entry)]++
		if lines := entryLines(entry); len(lines) > 0 {
			listed = true
			sayLine(out, "%s", entry.Name)
			for _, line := range lines {
				sayLine(out, "  %s", line)
			}
		}
	}
	if listed {
		fmt.Fprintln(out)
	}
	fmt.Fprintln(out, strings.TrimSuffix(plain.Count(len(entries), "entry")+": "+stateCounts(tally), ": "))
}

// entryLines is empty if all of an entry was checked and is equal.
func entryLines(entry model.CheckedEntry) (lines []string) {
	if entry.Fault != nil {
		return []string{string(entry.Fault.Verdict) + ": " + oneLine(plain.Reason(entry.Fault))}
	}
	equal := 0
	for i, recording := range entry.Recordings {
		judgement := entry.Judgements[i]
		details := sourceDetails(recording, judgement)
		if judgement.Verdict == model.Equal && len(details) == 0 {
			equal++
			continue
		}
		lines = append(lines, plain.Kind(recording.Kind)+" "+recording.Name+": "+string(judgement.Verdict))
		for _, detail := range details {
			lines = append(lines, "  "+detail)
		}
	}
	for _, source := range entry.Unchecked {
		lines = append(lines, plain.Kind(source.Kind)+" "+source.Name+": unchecked",
			"  "+cmp.Or(source.Reason, "it has no safe probe"))
	}
	if len(lines) > 0 && equal > 0 {
		lines = append(lines, plain.Count(equal, "other source")+" equal")
	}
	return lines
}

// sourceDetails has a line for each thing that moved, or says why nothing could be compared.
func sourceDetails(recording model.Recording, judgement model.Judgement) (lines []string) {
	switch {
	case judgement.Verdict == model.Unrecorded:
		lines = []string{UnrecordedWords(recording, judgement)}
	case needsReason(recording, judgement):
		lines = []string{oneLine(plain.Reason(judgement.Live.Fault))}
	case judgement.Live.Fault == nil:
		lines = append(ColumnChanges(recording.Schema, judgement.Live.Schema),
			DeclarationChanges(recording.Declarations, judgement.Live.Declarations)...)
		if equal := equalColumns(recording.Schema, judgement.Live.Schema); len(lines) > 0 && equal > 0 {
			lines = append(lines, plain.Count(equal, "column")+" equal")
		}
	}
	if unread := recording.Declarations.Unread(); len(unread) > 0 {
		lines = append(lines, "not checked: "+strings.Join(unread, ", "))
	}
	return lines
}

func equalColumns(before, after model.Schema) (n int) {
	for _, pair := range model.Align(before, after) {
		if !pair.Differs() {
			n++
		}
	}
	return n
}
