package contract

import "time"

// The kinds of finding that only a data contract gives.
const (
	// NotChecked stands in place of all others, for a table that driftline has no way to reach.
	NotChecked    Kind = "not_checked"
	BrokenRule    Kind = "broken_rule"
	UncheckedRule Kind = "unchecked_rule"
)

// An Outcome says how a rule on the data stands.
type Outcome string

// The outcomes.
const (
	NotRun    Outcome = "not_run" // no rows were to be read
	Holds     Outcome = "holds"
	Broken    Outcome = "broken"
	Warned    Outcome = "warned"    // broken, with a severity that fails nothing
	Unchecked Outcome = "unchecked" // it could not be run exactly
	Measured  Outcome = "measured"  // a number with no bound
)

// A Unit says what a rule measures.
type Unit string

// The units. The number that a query gives has none.
const (
	InRows    Unit = "rows"
	InValues  Unit = "values"
	InPercent Unit = "percent"
	InSeconds Unit = "seconds"
)

// A Rule is one rule on a table's data, and what was measured. It holds no value from a row.
type Rule struct {
	// ID is the same for two rules that measure the same thing, whatever their bounds.
	ID     string `json:"id"`
	Name   string `json:"name"`             // as in "required" or "pattern ^[A-Z]+$"
	Column string `json:"column,omitempty"` // or several, joined by commas
	Line   int    `json:"line,omitempty"`
	Bound  string `json:"bound,omitempty"` // as in "= 0" or "between 1 and 5"
	Query  string `json:"query,omitempty"` // of a SQL rule, as it was written

	Outcome Outcome  `json:"outcome"`
	Value   *float64 `json:"value,omitempty"`
	Unit    Unit     `json:"unit,omitempty"`
	// Reason says why there is no value.
	Reason string `json:"reason,omitempty"`
	// HasRows is whether the rule counts rows that can be listed.
	HasRows bool `json:"has_rows,omitempty"`
	// History has what checks have measured, oldest first, where a report keeps that.
	History []Sample `json:"history,omitempty"`
}

// A Sample is what one check measured for a rule.
type Sample struct {
	At    time.Time `json:"at"`
	Value float64   `json:"value"`
}

// Title names a rule with its column, as in "email: required".
func (r Rule) Title() string {
	if r.Column == "" {
		return r.Name
	}
	return r.Column + ": " + r.Name
}

// CountRules counts the rules of a report that have an outcome.
func (r Report) CountRules(outcome Outcome) int {
	n := 0
	for _, table := range r.Tables {
		for _, rule := range table.Rules {
			if rule.Outcome == outcome {
				n++
			}
		}
	}
	return n
}
