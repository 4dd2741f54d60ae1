package console

import (
	"bytes"
	"fmt"
	"io"
	"unicode/utf16"

	"driftline/model"
)

// SourcesJSON is the document of check-sources, with xorq's keys in xorq's order.
type SourcesJSON struct {
	State          *string            `json:"state"`
	ExitCode       int                `json:"exit_code"`
	UncheckedCount int                `json:"unchecked_count"`
	Entries        Members[EntryJSON] `json:"entries"`
}

// An EntryJSON is one entry of a catalog.
type EntryJSON struct {
	State     *string         `json:"state"`
	ExitCode  int             `json:"exit_code"`
	Error     string          `json:"error,omitempty"`
	Leaves    []LeafJSON      `json:"leaves"`
	Unchecked []UncheckedJSON `json:"unchecked"`
	Bundled   Members[int]    `json:"bundled"`
	Pinned    int             `json:"pinned"`
}

// A LeafJSON is one source of an entry.
type LeafJSON struct {
	Kind     string           `json:"kind"`
	Name     string           `json:"name"`
	State    *string          `json:"state"`
	Recorded *Members[string] `json:"recorded"`
	Live     *Members[string] `json:"live"`
	Error    string           `json:"error,omitempty"`
	// These are there only if the entry keeps a table's constraints, or a database's tables.
	RecordedDeclarations model.Declarations `json:"recorded_declarations,omitzero"`
	LiveDeclarations     model.Declarations `json:"live_declarations,omitzero"`
}

// An UncheckedJSON is a source that has no safe probe.
type UncheckedJSON struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Reason string `json:"reason,omitempty"`
}

// SourcesDocument returns the value that check-sources --json prints.
func SourcesDocument(entries []model.CheckedEntry) SourcesJSON {
	worst := model.WorstVerdict(entries)
	document := SourcesJSON{State: nullIfEmpty(string(worst)), ExitCode: worst.ExitCode()}
	for _, entry := range entries {
		document.UncheckedCount += entry.UncheckedCount()
		document.Entries = append(document.Entries, Member[EntryJSON]{entry.Name, entryDocument(entry)})
	}
	return document
}

func entryDocument(entry model.CheckedEntry) EntryJSON {
	verdict := entry.Verdict()
	document := EntryJSON{
		State: nullIfEmpty(string(verdict)), ExitCode: verdict.ExitCode(),
		Leaves: []LeafJSON{}, Unchecked: []UncheckedJSON{}, Pinned: entry.Pinned,
	}
	if entry.Fault != nil {
		document.Error = entry.Fault.Error()
	}
	for i, recording := range entry.Recordings {
		document.Leaves = append(document.Leaves, leafDocument(recording, entry.Judgements[i]))
	}
	for _, source := range entry.Unchecked {
		document.Unchecked = append(document.Unchecked, UncheckedJSON{Kind: source.Kind, Name: source.Name})
	}
	for _, bundle := range entry.Bundled {
		document.Bundled = append(document.Bundled, Member[int]{bundle.Label, bundle.Count})
	}
	return document
}

func leafDocument(recording model.Recording, judgement model.Judgement) LeafJSON {
	leaf := LeafJSON{
		Kind:     recording.Kind,
		Name:     recording.Name,
		State:    nullIfEmpty(string(judgement.Verdict)),
		Recorded: typesByName(recording.Schema),

		RecordedDeclarations: recording.Declarations,
		LiveDeclarations:     judgement.Live.Declarations,
	}
	switch {
	case judgement.Live.Fault == nil && judgement.Verdict != "":
		leaf.Live = typesByName(judgement.Live.Schema)
	case needsReason(recording, judgement):
		leaf.Error = judgement.Live.Fault.Error()
	}
	return leaf
}

func typesByName(schema model.Schema) *Members[string] {
	types := make(Members[string], len(schema))
	for i, column := range schema {
		types[i] = Member[string]{column.Name, column.Type.String()}
	}
	return &types
}

// WriteSourcesJSON prints the document as Python does: indented, and in ASCII.
func WriteSourcesJSON(w io.Writer, entries []model.CheckedEntry) error {
	var text bytes.Buffer
	if err := WriteJSON(&text, SourcesDocument(entries)); err != nil {
		return err
	}
	ascii := make([]byte, 0, text.Len())
	for _, r := range text.String() {
		if r < 0x7f {
			ascii = append(ascii, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			ascii = fmt.Appendf(ascii, `\u%04x`, unit)
		}
	}
	_, err := w.Write(ascii)
	return err
}
