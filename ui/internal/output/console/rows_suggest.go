package console

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"driftline/model/compare"
	"driftline/ui/internal/output/plain"
)

// A SuggestionJSON is one item of `suggest --json`.
type SuggestionJSON struct {
	Column     string            `json:"column"`
	Settings   Members[any]      `json:"settings" jsonschema:"The settings that are proposed."`
	Differing  int64             `json:"differing" jsonschema:"Pairs that differ in the column now."`
	Explained  int64             `json:"explained" jsonschema:"Those that match in a run with the rule."`
	LargestGap *pointed          `json:"largest_gap" jsonschema:"The widest gap that a tolerance was sized for."`
	Examples   []json.RawMessage `json:"examples" jsonschema:"The lowest keys among the explained pairs."`
	Rule       Members[any]      `json:"rule" jsonschema:"The whole rule, to put first in rules."`
	Governing  *int              `json:"governing_rule_index" jsonschema:"The rule that governs the column now."`
}

// SuggestionsDocument is the document of `suggest --json`.
func SuggestionsDocument(e compare.Explanation) []SuggestionJSON {
	doc := []SuggestionJSON{}
	for _, s := range e.Suggestions {
		item := SuggestionJSON{
			Column: s.Column, Settings: setMembers(s.Change), Differing: s.Differing, Explained: s.Explained,
			Rule: ruleMembers(s.Rule), Governing: ruleIndex(s.Governing),
		}
		if s.LargestGap > 0 {
			item.LargestGap = new(pointed(s.LargestGap))
		}
		for _, key := range s.Examples {
			item.Examples = append(item.Examples, compare.KeyObject(e.Keys, key))
		}
		doc = append(doc, item)
	}
	return doc
}

func ruleIndex(position int) *int {
	if position < 0 {
		return nil
	}
	return &position
}

// SuggestionsEvidence prints what each suggested rule would clear.
func SuggestionsEvidence(w io.Writer, e compare.Explanation) {
	if len(e.Suggestions) == 0 {
		sayLine(w, "There is no rule to suggest.")
	}
	for _, s := range e.Suggestions {
		sayLine(w, "%s: {%s} clears %s of %s", plain.Name(s.Column), SettingsText(s.Change),
			humanize.Comma(s.Explained), plain.Count(s.Differing, "mismatch"))
		var keys []string
		for _, key := range s.Examples {
			keys = append(keys, keyText(e.Keys, key))
		}
		if s.LargestGap > 0 {
			keys = append(keys, fmt.Sprintf("the widest gap is %.6g", s.LargestGap))
		}
		if keys != nil {
			sayLine(w, "  such as %s", strings.Join(keys, "; "))
		}
	}
}

// ShiftsEvidence names each constant factor or offset.
func ShiftsEvidence(w io.Writer, e compare.Explanation) {
	for _, s := range e.Shifts {
		sayLine(w, "%s: in %s of %s %s", plain.Name(s.Column), humanize.Comma(s.Rows),
			plain.Count(s.Differing, "mismatch"), s)
	}
}

// A ValueMapJSON is one item of `crosswalk --json`.
type ValueMapJSON struct {
	Column    string          `json:"column"`
	ValueMap  Members[string] `json:"value_map" jsonschema:"The column's present map with the entries added."`
	Entries   []mapEntryJSON  `json:"entries" jsonschema:"The new entries, best supported first."`
	Governing *int            `json:"governing_rule_index" jsonschema:"The rule that governs the column now."`
}

type mapEntryJSON struct {
	Source     string  `json:"source_value"`
	Target     string  `json:"target_value"`
	Rows       int64   `json:"rows" jsonschema:"Paired rows with the source value."`
	Agreeing   int64   `json:"agreeing_rows" jsonschema:"Those with the target value."`
	Confidence pointed `json:"confidence"`
}

// ValueMapsDocument is the document of `crosswalk --json`.
func ValueMapsDocument(proposals []compare.ValueMapProposal) []ValueMapJSON {
	doc := []ValueMapJSON{}
	for _, p := range proposals {
		item := ValueMapJSON{Column: p.Column, ValueMap: mapMembers(p.ValueMap), Governing: ruleIndex(p.Governing)}
		for _, e := range p.Entries {
			item.Entries = append(item.Entries, mapEntryJSON{
				e.Source, e.Target, e.Rows, e.Agreeing, pointed(e.Confidence()),
			})
		}
		doc = append(doc, item)
	}
	return doc
}

// ValueMapsEvidence prints how many rows bear out each entry.
func ValueMapsEvidence(w io.Writer, proposals []compare.ValueMapProposal) {
	if len(proposals) == 0 {
		sayLine(w, "No pair of values has the support and confidence asked for.")
	}
	for _, p := range proposals {
		sayLine(w, "%s: %s", plain.Name(p.Column), plain.Count(len(p.Entries), "new entry"))
		for _, e := range p.Entries {
			sayLine(w, "  %q -> %q in %s of %s (%.1f%%)", e.Source, e.Target, humanize.Comma(e.Agreeing),
				plain.Count(e.Rows, "row"), 100*e.Confidence())
		}
	}
}
