package excelfile

import (
	"driftline/model"
	"driftline/probe/internal/embedded"
)

// A tally counts the cells of a column that lost something as they were read.
type tally struct{ failures, gapWords, booleans, roundedNumbers, roundedTimes int64 }

// count takes a cell in a column of some kind.
func (t *tally) count(c cell, kind model.Kind) {
	switch {
	case c.kind == failure:
		t.failures++
	case c.kind == gapWord && kind != model.String:
		t.gapWords++
	case c.kind == boolean && kind.IsNumeric():
		t.booleans++
	case c.text != "" && kind == model.Float64:
		t.roundedNumbers++
	case c.isRounded:
		t.roundedTimes++
	}
}

// Losses count what the rows lost, once they have been streamed.
func (s *Sheet) Losses() (losses embedded.Losses) {
	for i, name := range s.Names {
		t := s.columns[i].tally
		losses.Add(name, t.failures, "cell", "a formula with an error or no saved result counts as NULL, in %s")
		losses.Add(name, t.gapWords, "cell", "a word such as NULL or n/a counts as NULL, in %s")
		losses.Add(name, t.booleans, "cell", "TRUE or FALSE among numbers counts as 1 or 0, in %s")
		losses.Add(name, t.roundedNumbers, "cell", "a long whole number is rounded to a float, in %s")
		losses.Add(name, t.roundedTimes, "cell", "a time is rounded to the millisecond, in %s")
	}
	losses.Add("", s.unread, "other sheet", "read the first sheet, and not %s; the option sheet_name chooses one")
	return losses
}
