package odcs

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math/big"
	"strings"
	"time"

	"driftline/model"
	"driftline/model/contract"
)

// A Metric is what a rule measures.
type Metric string

// The metrics.
const (
	RowCount   Metric = "rows"
	Missing    Metric = "missing"    // rows that are NULL, or hold one of the rule's Missing
	Invalid    Metric = "invalid"    // rows whose value is not NULL, and breaks one of the rule's Limits
	Duplicates Metric = "duplicates" // values that occur more than once, NULL aside
	Orphans    Metric = "orphans"    // rows whose key is not in the rule's Parent
	Query      Metric = "query"      // the one number that the rule's SQL gives
	Age        Metric = "age"        // seconds since the latest instant
)

// A Rule bounds one measure of a table's data.
type Rule struct {
	Name    string // as in "required"
	Line    int
	Metric  Metric
	Columns []Path
	Bound   Bound
	// Percent bounds the measure as a share of all rows.
	Percent bool
	// Warns is set if the rule's severity lets it be broken.
	Warns bool
	// WhyUnchecked is set on a rule that cannot be run anywhere.
	WhyUnchecked string

	Missing []string
	Limits  []Limit
	// Zone is that of the instants which name none. Nil is UTC.
	Zone *time.Location
	// SQL may hold placeholders, such as {object}. Written is SQL before its variables were expanded.
	SQL, Written string
	// Parent is the position of an object in the contract.
	Parent        int
	ParentColumns []Path

	// retyped is set on a rule that stands for a column's type, where only its values can tell that.
	retyped *Change
	// withoutRows is set if the type's values were read for the schema anyway.
	withoutRows bool
}

// A Limit is one demand on a value.
type Limit struct {
	// Keyword is one of logicalTypeOptions, such as "minLength", or else "enum" or "logicalType".
	Keyword string
	// Values has the keyword's argument, or each value of an enum.
	Values []string
}

// A Bound says which numbers pass.
type Bound struct {
	// Operator is "=", "!=", "<", "<=", ">", ">=", "between" or "not between". Empty lets any number pass.
	Operator string
	// Number is the operand, or the lower end of a range that ends at Upper. Both ends are in the range.
	Number, Upper *big.Rat
}

// admits reports whether a number passes.
func (b Bound) admits(number *big.Rat) bool {
	order := number.Cmp(b.Number)
	switch b.Operator {
	case "=":
		return order == 0
	case "!=":
		return order != 0
	case "<":
		return order < 0
	case "<=":
		return order <= 0
	case ">":
		return order > 0
	case ">=":
		return order >= 0
	}
	return (order >= 0 && number.Cmp(b.Upper) <= 0) == (b.Operator == "between")
}

func (b Bound) spell(unit contract.Unit) string {
	spell := func(number *big.Rat) string {
		if unit == contract.InSeconds {
			seconds, _ := number.Float64()
			return unit.Spell(seconds)
		}
		digits, _ := number.FloatPrec()
		if unit == contract.InPercent {
			return number.FloatString(digits) + "%"
		}
		return number.FloatString(digits)
	}
	switch {
	case b.Operator == "":
		return ""
	case b.Upper != nil:
		return b.Operator + " " + spell(b.Number) + " and " + spell(b.Upper)
	}
	return b.Operator + " " + spell(b.Number)
}

// A Measure is what a probe found for one rule. The zero value means that the rule was not run.
type Measure struct {
	Number *big.Rat
	// Absent says why there is no number though the rule ran, as for the age of an empty table.
	Absent string
	// Fault says why the rule could not be run.
	Fault *model.Fault
	// Losses, in a table's first measure, say which of its values were changed as they were read.
	Losses []string
}

func (r Rule) unit() contract.Unit {
	switch {
	case r.Percent:
		return contract.InPercent
	case r.Metric == Age:
		return contract.InSeconds
	case r.Metric == Duplicates && !strings.Contains(joined(r.Columns), Items):
		return contract.InValues
	case r.Metric == Query, r.Metric == "":
		return ""
	}
	return contract.InRows
}

func joined(paths []Path) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = path.String()
	}
	return strings.Join(names, ", ")
}

// ID is that of the judged rule. It is a digest, so that a history holds none of the values that a rule lists.
// Stored histories depend on it.
func (r Rule) ID() string {
	var limits []string
	for _, limit := range r.Limits {
		limits = append(append(limits, limit.Keyword), limit.Values...)
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q %t %q %q %q %q", r.Metric, r.Columns, r.Percent, r.Missing, limits,
		r.Written, r.ParentColumns))
	return fmt.Sprintf("%x", sum[:8])
}

// listed is the rule as a report shows it before it has run.
func (r Rule) listed() contract.Rule {
	return contract.Rule{
		ID: r.ID(), Name: r.Name, Column: joined(r.Columns), Line: r.Line, Query: r.Written,
		Bound: r.Bound.spell(r.unit()), Unit: r.unit(), Outcome: contract.NotRun, Reason: r.WhyUnchecked,
	}
}

// judge holds a measure against the rule's bound, exactly. In a table of no rows, every share is 0.
func (r Rule) judge(measure, rows Measure) contract.Rule {
	judged, number := r.listed(), measure.Number
	if r.Percent {
		measure.Fault = cmp.Or(measure.Fault, rows.Fault)
	}
	switch {
	case r.WhyUnchecked != "":
		judged.Outcome = contract.Unchecked
		return judged
	case measure.Fault != nil:
		judged.Outcome, judged.Reason = contract.Unchecked, measure.Fault.Message
		return judged
	case number == nil && measure.Absent == "":
		return judged
	case r.Percent && rows.Number.Sign() > 0:
		number = new(big.Rat).Quo(new(big.Rat).Mul(number, big.NewRat(100, 1)), rows.Number)
	}
	judged.Reason = measure.Absent
	if number != nil {
		value, _ := number.Float64()
		judged.Value = &value
		judged.HasRows = value > 0 && r.Metric != RowCount && r.Metric != Query && r.Metric != Age
	}
	switch {
	case r.Bound.Operator == "":
		judged.Outcome = contract.Measured
	case number != nil && r.Bound.admits(number):
		judged.Outcome = contract.Holds
	case r.Warns:
		judged.Outcome = contract.Warned
	default:
		judged.Outcome = contract.Broken
	}
	return judged
}
