package csvfile

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// tailSize is how many bytes at the end of a file are searched for stray lines.
const tailSize = 512

var strayLabel = sync.OnceValue(func() *regexp.Regexp {
	const total, count, rule = `(grand |sub-?)?totals?|sum|summe|gesamt`, `(row |record )?count`, `[-=][-=+ ]+`
	const rows = `\(?\d+ (rows?|records?|row\(s\))( affected| selected| in set)?\)?\.?|(total )?rows: ?\d+`
	return regexp.MustCompile(`(?i)^((` + total + `|` + count + `):?|` + rule + `|` + rows + `)$`)
})

// StrayLabel returns the text by which a row looks like a total, a row count or a row of dashes, or "".
// Only such words are ever returned, so a note may show them where it may not show a row's values.
func StrayLabel(row []string) string {
	first := slices.IndexFunc(row, func(cell string) bool { return cell != "" })
	if first < 0 {
		return ""
	}
	label := strings.TrimSpace(row[first])
	if !strayLabel().MatchString(label) || isRule(label) && !isRule(strings.Join(row, "")) {
		return ""
	}
	return label
}

func isRule(text string) bool { return strings.Trim(text, "-=+ ") == "" }

// strayNote names a record that looks like no row of data, and the option that leaves it out.
func (d *Dialect) strayNote(record []byte, line int64, isFirst bool) string {
	rows := d.rowsIn(record, 0)
	if len(rows) == 0 {
		return ""
	}
	label := StrayLabel(rows[0])
	at := bytes.Index(record, []byte(label))
	if label == "" || at < 0 {
		return ""
	}
	prefix := record
	if n := bytes.IndexByte(record[at:], d.Separator); n >= 0 {
		prefix = record[:at+n+1]
	}
	option := fmt.Sprintf("comment_prefix to %q", prefix)
	if isFirst && isRule(label) {
		option = "skip_rows_after_header to 1"
	}
	return fmt.Sprintf("line %d, %.40q, is read as a row; if it is not data, set the option %s", line, label, option)
}

// SecondHeaderRow is the note for rows of which [ContinuesHeader] holds.
const SecondHeaderRow = "the header seems to have a second row, which is read as data; " +
	"set the option skip_rows_after_header to 1 to leave it out, or skip_rows to 1 to take the names from it"

// ContinuesHeader reports whether the first row below a header has no number, and has words above numbers.
func ContinuesHeader(rows [][]string) bool {
	if len(rows) < 2 || len(rows[0]) < 2 || slices.ContainsFunc(rows[0], isNumeric) || StrayLabel(rows[0]) != "" {
		return false
	}
	for i, word := range rows[0] {
		notNumber := func(row []string) bool { return i >= len(row) || !isNumeric(row[i]) }
		if word != "" && !slices.ContainsFunc(rows[1:], notNumber) {
			return true
		}
	}
	return false
}
