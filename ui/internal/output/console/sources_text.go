package console

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"driftline/model"
	"driftline/ui/internal/output/plain"
)

// A SourcesStream writes the report of check-sources, as xorq words it, while its sweep runs, always in order.
type SourcesStream struct {
	out          *bufio.Writer
	entry, shown int  // the entry being written, and how many of its sources are
	opened       bool // whether its name is
}

// NewSourcesStream returns a stream that has written nothing.
func NewSourcesStream(w io.Writer) *SourcesStream { return &SourcesStream{out: bufio.NewWriter(w)} }

// Advance writes everything up to the first source that has no verdict yet.
func (s *SourcesStream) Advance(entries []model.CheckedEntry) {
	defer s.out.Flush() // an error stays with the writer, for Finish
	for ; s.entry < len(entries); s.entry, s.shown, s.opened = s.entry+1, 0, false {
		entry := entries[s.entry]
		if !s.opened {
			s.opened = true
			s.line(entry.Name)
		}
		for ; s.shown < len(entry.Recordings); s.shown++ {
			if entry.Judgements[s.shown].Verdict == "" {
				return
			}
			s.source(entry.Recordings[s.shown], entry.Judgements[s.shown])
		}
		if note := closingNote(entry.Entry); note != "" {
			s.line("  " + note)
		}
	}
}

// Finish writes the rest of the report, and its summary.
func (s *SourcesStream) Finish(entries []model.CheckedEntry) error {
	s.Advance(entries)
	drifted := 0
	for _, entry := range entries {
		if entry.Verdict().Drifted() {
			drifted++
		}
	}
	fmt.Fprintf(s.out, "\n%d entries, %d drifted\n", len(entries), drifted)
	return s.out.Flush()
}

func (s *SourcesStream) line(text string) { fmt.Fprintln(s.out, plain.Escape(text)) }

func (s *SourcesStream) source(recording model.Recording, judgement model.Judgement) {
	s.line("  " + recording.Kind + " " + recording.Name + ": " + string(judgement.Verdict))
	var declarations []string
	if judgement.Live.Fault == nil {
		declarations = DeclarationChanges(recording.Declarations, judgement.Live.Declarations)
	}
	if judgement.Verdict.Drifted() && (declarations == nil || !recording.Schema.Equal(judgement.Live.Schema)) {
		s.line("    recorded: " + recording.Schema.String())
		s.line("    live:     " + judgement.Live.Schema.String())
	}
	for _, line := range declarations {
		fmt.Fprintln(s.out, "    "+line)
	}
	if unread := recording.Declarations.Unread(); len(unread) > 0 {
		s.line("    not checked: " + strings.Join(unread, ", "))
	}
	if needsReason(recording, judgement) {
		s.line("    " + oneLine(judgement.Live.Fault.Error()))
	}
}

// needsReason is false of a missing table, except on Snowflake, where it may only be forbidden.
func needsReason(recording model.Recording, judgement model.Judgement) bool {
	return judgement.Live.Fault != nil &&
		(judgement.Verdict != model.TableMissing || recording.Request.Source.Connection.Engine == model.Snowflake)
}

// oneLine joins the lines of a driver's message, so that the report's indentation stays true.
func oneLine(message string) string {
	lines := strings.Split(message, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return strings.Join(lines, " ")
}

// closingNote accounts for what an entry holds besides probed sources.
func closingNote(entry model.Entry) string {
	switch unchecked := len(entry.Unchecked); {
	case entry.Fault != nil:
		return string(entry.Fault.Verdict) + ": " + oneLine(entry.Fault.Error())
	case unchecked == 1:
		return fmt.Sprintf("1 external source not checkable (%s)", uncheckedKinds(entry.Unchecked))
	case unchecked > 1:
		return fmt.Sprintf("%d external sources not checkable (%s)", unchecked, uncheckedKinds(entry.Unchecked))
	case len(entry.Recordings) > 0:
		return ""
	}
	var counts []string
	for _, bundle := range entry.Bundled {
		counts = append(counts, fmt.Sprintf("%d %s", bundle.Count, bundle.Label))
	}
	if entry.Pinned > 0 {
		counts = append(counts, fmt.Sprintf("%d pinned", entry.Pinned))
	}
	if len(counts) == 0 {
		return "no external sources"
	}
	return "no external sources (" + strings.Join(counts, ", ") + ")"
}

func uncheckedKinds(sources []model.UncheckedSource) string {
	tables := 0
	for _, source := range sources {
		if source.Kind == model.DatabaseTable {
			tables++
		}
	}
	if tables == 0 || tables == len(sources) {
		return sources[0].Kind
	}
	return fmt.Sprintf("%d %s, %d %s", tables, model.DatabaseTable, len(sources)-tables, model.FileRead)
}
