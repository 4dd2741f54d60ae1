package console

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"driftline/model/compare"
	"driftline/model/report"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/output/plain"
)

// What a terminal is shown of a long list or value.
const (
	mostNamesShown  = 20
	mostCellsShown  = 4
	mostValuesShown = 8
	widestValue     = 48
)

// RowsWarnings lists the warnings that qualify a verdict.
func RowsWarnings(s compare.Summary) []string {
	warnings := slices.Clone(s.ConfigWarnings)
	for _, unused := range s.UnusedRules {
		warnings = append(warnings, unused.String())
	}
	for _, warning := range s.Warnings {
		warnings = append(warnings, warning.String())
	}
	return warnings
}

// RowsEvidence prints what Veridelta's summary does not say: a few differing rows, causes, caveats and advice.
func RowsEvidence(w io.Writer, s compare.Summary) {
	if s.KeyChoice != "" || len(s.Keys) == 0 {
		sayLine(w, "Key: %s", KeyWords(s))
	}
	if repeated := RepeatedKeyWords(s); repeated != "" {
		sayLine(w, "Repeated keys: %s", repeated)
	}
	writeExamples(w, s)
	for _, cause := range s.Causes {
		sayLine(w, "Cause: %s", CauseLine(cause))
	}
	for _, c := range caveat.Of(s).Without(caveat.Lossy).Abridged(mostCaveatsShown) { // the advice has those
		sayLine(w, "%s", c)
	}
	WriteRemarks(w, s)
}

// ComparisonEvidence prints what [ComparisonText] does not say.
func ComparisonEvidence(w io.Writer, c report.Comparison) {
	if !c.OwnLayout {
		RowsEvidence(w, *c.Summary)
		return
	}
	writeExamples(w, *c.Summary)
	WriteRemarks(w, *c.Summary)
}

func writeExamples(w io.Writer, s compare.Summary) {
	if len(s.Examples) > 0 {
		sayLine(w, "Differing rows, %d of %s (source -> target):", len(s.Examples), humanize.Comma(s.TotalMismatches()))
	}
	if s.Pushdown && len(s.Examples) == 0 && s.Changed > 0 {
		sayLine(w, "%s", NoRowsUnderPushdown)
	}
	for _, row := range s.Examples {
		sayLine(w, "  %-7s  %s", row.Kind, exampleRow(s, row))
	}
}

// NoRowsUnderPushdown says why a comparison that ran in its database shows no row.
const NoRowsUnderPushdown = "No rows are shown, because pushdown leaves them in the database; " +
	"pushdown_sample_rows fetches some."

// WriteRemarks prints a line for each note, hint and warning.
func WriteRemarks(w io.Writer, s compare.Summary) {
	if len(s.Columns) == 0 {
		sayLine(w, "Only the keys were compared.")
	}
	for _, note := range s.Notes {
		sayLine(w, "Note: %s", note)
	}
	writeAdvice(w, s)
}

func writeAdvice(w io.Writer, s compare.Summary) {
	for _, column := range s.Columns {
		if column.Hint != "" {
			sayLine(w, "Hint: %s is %s in the source and %s in the target: %s",
				plain.Name(column.Name), column.SourceType, column.TargetType, column.Hint)
		}
	}
	s.ConfigWarnings = nil // they are among the caveats
	for _, warning := range RowsWarnings(s) {
		sayLine(w, "Warning: %s", warning)
	}
}

func sayLine(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, plain.Escape(fmt.Sprintf(format, args...)))
}

func nameList(names []string) string {
	var shown []string
	for _, name := range names[:min(len(names), mostNamesShown)] {
		shown = append(shown, plain.Name(name))
	}
	return joinWithRest(shown, len(names), ", ")
}

func joinWithRest(shown []string, total int, separator string) string {
	if total > len(shown) {
		shown = append(shown, fmt.Sprintf("and %d more", total-len(shown)))
	}
	return strings.Join(shown, separator)
}

// keyText spells a key, as in `shop=4, bay="b"`.
func keyText(names []string, key []compare.Value) string {
	parts := make([]string, len(key))
	for i, value := range key {
		parts[i] = plain.Name(names[i]) + "=" + excerpt(value, 0)
	}
	return strings.Join(parts, ", ")
}

// exampleRow spells a row's key and what changed or, where a key does not tell which row it is, its values.
func exampleRow(s compare.Summary, row compare.Row) string {
	hasNull := slices.ContainsFunc(row.Key, func(key compare.Value) bool { return key.Null })
	keyTells := len(s.Keys) > 0 && !hasNull && s.RepeatedKeys == compare.RepeatedKeys{}
	var parts []string
	separator, most := "; ", mostCellsShown
	if row.Kind != compare.Changed {
		separator, most = ", ", mostValuesShown
	}
	for _, cell := range row.Cells {
		value := cmp.Or(cell.Source, cell.Target)
		switch {
		case cell.Differs:
			parts = append(parts, changeText(cell))
		case row.Kind != compare.Changed && !keyTells && value != nil:
			parts = append(parts, plain.Name(cell.Column)+"="+excerpt(*value, 0))
		}
	}
	shown := joinWithRest(parts[:min(len(parts), most)], len(parts), separator)
	return strings.TrimSpace(keyText(s.Keys, row.Key) + "  " + shown)
}

func changeText(cell compare.Cell) string {
	if cell.Source == nil || cell.Target == nil {
		return plain.Name(cell.Column)
	}
	source, target := []rune(cell.Source.Text), []rune(cell.Target.Text)
	same := 0
	for same < min(len(source), len(target)) && source[same] == target[same] {
		same++
	}
	// Both excerpts start at one place, so that they can be read against each other.
	start := max(0, min(same-widestValue/4, max(len(source), len(target))-widestValue))
	side := func(read, compared *compare.Value) string {
		if compared != nil {
			return excerpt(*read, start) + " (as " + excerpt(*compared, start) + ")"
		}
		return excerpt(*read, start)
	}
	return plain.Name(cell.Column) + ": " + side(cell.Source, cell.SourceCompared) + " -> " + side(cell.Target,
		cell.TargetCompared)
}

// excerpt spells a value, cutting a long one to the part from a position on.
func excerpt(value compare.Value, start int) string {
	runes := []rune(value.Text)
	if start >= len(runes) {
		start = 0
	}
	value.Text = string(runes[start:min(len(runes), start+widestValue)])
	text := value.String()
	if start > 0 {
		text = "..." + text
	}
	if start+widestValue < len(runes) {
		text += "..."
	}
	return text
}
