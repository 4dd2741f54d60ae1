package compare

// A Filter is a condition that left some of a side's rows out.
type Filter struct {
	Side  Side   `json:"side"`
	Where string `json:"where"`
}

// Forgiven counts the cells of a column that match only because of its rule.
type Forgiven struct {
	Column string `json:"column"`
	// Settings names what the rule sets, as in "absolute_tolerance".
	Settings []string `json:"settings"`
	// Cells is nil if they were not counted, as where rows are compared whole.
	Cells *int64 `json:"cells"`
}

// A Pairing says how a column's two names or two types were taken for the same.
type Pairing struct {
	Column string `json:"column"`
	// Source and Target are the two names, or the two types.
	Source string `json:"source"`
	Target string `json:"target"`
	// How completes the sentence "they were paired", as in "by letter case".
	How string `json:"how"`
}
