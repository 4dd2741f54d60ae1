package compare

import (
	"math"
	"math/big"
	"strconv"
)

// A ColumnProfile sums up one column on each side, over all the rows compared and before any rule.
type ColumnProfile struct {
	Name string `json:"name"`
	// Source and Target are nil on a side that lacks the column.
	Source *Figures `json:"source"`
	Target *Figures `json:"target"`
}

// Figures sum up one side of a column. Text has no range, so that none of its values is shown.
type Figures struct {
	Nulls int64 `json:"nulls"`
	// Total is that of numbers. Min and Max are those of numbers, dates and timestamps.
	Total string `json:"total,omitempty"`
	Min   string `json:"min,omitempty"`
	Max   string `json:"max,omitempty"`
	// Distinct counts the different values of text and booleans.
	Distinct int64 `json:"distinct,omitempty"`
	// IsFloat is set if Total depends on the order of the rows, in its last digits.
	IsFloat bool `json:"is_float,omitempty"`
}

// Moved reports whether a figure differs between the sides, or only one side has the column.
func (p ColumnProfile) Moved() bool {
	s, t := p.Source, p.Target
	if s == nil || t == nil {
		return true
	}
	return s.Nulls != t.Nulls || s.Distinct != t.Distinct || !sameFigure(s.Min, t.Min) || !sameFigure(s.Max, t.Max) ||
		p.TotalMoved()
}

// TotalMoved reports whether both sides have the column, and its totals differ by more than the rounding of floats.
func (p ColumnProfile) TotalMoved() bool {
	s, t := p.Source, p.Target
	if s == nil || t == nil || sameFigure(s.Total, t.Total) {
		return false
	}
	before, _ := strconv.ParseFloat(s.Total, 64)
	after, _ := strconv.ParseFloat(t.Total, 64)
	isRounding := math.Abs(after-before) < 1e-12*math.Abs(before)
	return !isRounding || !s.IsFloat && !t.IsFloat
}

// sameFigure takes 1.50 for 1.5.
func sameFigure(a, b string) bool {
	x, isNumber := new(big.Rat).SetString(a)
	y, isNumberToo := new(big.Rat).SetString(b)
	return a == b || isNumber && isNumberToo && x.Cmp(y) == 0
}
