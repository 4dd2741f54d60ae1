package embedded

import (
	"database/sql/driver"
)

// An ascent follows a column of integers for as long as each is greater than the last.
type ascent struct {
	column int
	last   int64
}

// ascents finds the columns that rise in every row, as a table's key often does, and so hold no value twice.
type ascents struct {
	rising   []ascent
	hasBegun bool
}

func (a *ascents) see(row []driver.Value) {
	if !a.hasBegun {
		a.hasBegun = true
		for i, value := range row {
			if n, ok := asInt64(value); ok {
				a.rising = append(a.rising, ascent{i, n})
			}
		}
		return
	}
	still := a.rising[:0]
	for _, column := range a.rising {
		if n, ok := asInt64(row[column.column]); ok && n > column.last {
			still = append(still, ascent{column.column, n})
		}
	}
	a.rising = still
}

func asInt64(value driver.Value) (int64, bool) {
	switch n := value.(type) {
	case int64:
		return n, true
	case int32:
		return int64(n), true
	case int16:
		return int64(n), true
	}
	return 0, false
}
