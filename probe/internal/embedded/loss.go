package embedded

import "fmt"

// A Loss counts the values that lost something as they were read, so that unequal ones may look equal.
type Loss struct {
	Column string // empty if the loss is in no one column
	Count  int64
	Reason string // a sentence that gives the count, and no value
}

// Losses are those of one side.
type Losses []Loss

// Add records a loss, unless count is 0. The format's one verb takes the count with its unit, as in "2 values".
func (l *Losses) Add(column string, count int64, unit, format string) {
	if count == 0 {
		return
	}
	*l = append(*l, Loss{column, count, fmt.Sprintf(format, Counted(count, unit))})
}

// Counted gives a count with its unit, as in "1 row" or "2 rows".
func Counted(count int64, unit string) string {
	if count != 1 {
		unit += "s"
	}
	return fmt.Sprintf("%d %s", count, unit)
}
