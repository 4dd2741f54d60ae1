// Package rowsql compiles a [compare.Plan] to SQL. The shape of each statement
// is the same everywhere; a [Dialect] spells the expressions in it.
package rowsql

import (
	"fmt"

	"driftline/model"
	"driftline/model/compare"
)

// A Dialect spells a plan's expressions for one engine. What the engine cannot
// do exactly, it refuses with an error that names the setting.
type Dialect interface {
	// Step transforms a value of type step.From.
	Step(step compare.Step, value string) (Transform, error)
	// StepAmong is Step for the nth of a column's steps, which may leave its work to the next.
	StepAmong(steps []compare.Step, n int, value string) (Transform, error)
	// Match compares a column's two values, neither of which is NULL.
	Match(match compare.Match, source, target Value) (Condition, error)
	// Forms converts a column's two values so that they are equal exactly when
	// they match, tolerances and similarity aside.
	Forms(match compare.Match, source, target Value) (Forms, error)
	// Pairs refuses a type of key that the engine would pair otherwise than the rules say.
	Pairs(key model.Type) error
	// Text spells a value for people.
	Text(value Value) string
}

// A Value is an expression of one of a plan's types.
type Value struct {
	SQL  string
	Type model.Type
}

// A Transform is a step, applied to a value.
type Transform struct {
	SQL string
	// Fails is whether a NULL in place of a value stops the run.
	Fails bool
	// Inexact is true of the values, if any, that the engine would get wrong.
	Inexact string
}

// A Condition says when two values match.
type Condition struct {
	// SQL is true for a match, and otherwise false or NULL.
	SQL string
	// NullSafe, if set, is as SQL but never NULL, and is also true of two NULLs.
	NullSafe string
	// Lossy is true of the matches, if any, that a conversion makes of unequal
	// values. Loss completes the sentence "they match only because".
	Lossy, Loss string
	// Inexact is true of the pairs, if any, that the engine cannot judge. Limit completes
	// the sentence "it cannot compare N pairs", and Setting names what would change that.
	Inexact, Limit, Setting string
	// Caveat, if set, says why a mismatch may be none.
	Caveat string
}

// Forms are a column's two values, in one type.
type Forms struct {
	Source, Target Form
	// Loss completes the sentence "they match only because", if either form can be lossy.
	Loss string
}

// A Form is NULL only for NULL. A value that does not convert has one that no converted value has.
type Form struct {
	Value
	// Lossy is true of the values, if any, that share their form with an unequal value.
	Lossy string
}

// A Table is one side of a comparison, as an engine reads it.
type Table struct {
	// From may follow FROM, and be followed by an alias.
	From string
	// Columns read the columns of the side's schema, by position, as their plain types.
	Columns []string
}

var (
	textType        = model.Type{Kind: model.String}
	integerType     = model.Type{Kind: model.Int64}
	hugeType        = model.Type{Kind: model.Int128}
	floatType       = model.Type{Kind: model.Float64}
	longDecimalType = model.Type{Kind: model.Decimal}
)

// isInstant reports whether t is a date or a timestamp.
func isInstant(t model.Type) bool { return t.Kind == model.Date || t.Kind == model.Timestamp }

func isNested(t model.Type) bool { return t.Kind == model.Array || t.Kind == model.Struct }

// isTemporal reports whether t counts ticks.
func isTemporal(t model.Type) bool {
	return isInstant(t) || t.Kind == model.Time || t.Kind == model.Interval
}

// allowance is how far a target may lie from source, a float64. Floats get
// some slack, since a gap written at the tolerance can round to just past it.
func allowance(match compare.Match, source string, floats bool, number func(float64) string) string {
	limit := fmt.Sprintf("(%s + %s * abs(%s))",
		number(match.AbsoluteTolerance), number(match.RelativeTolerance), source)
	if match.RelativeTolerance == 0 {
		limit = number(match.AbsoluteTolerance)
	}
	if floats {
		return fmt.Sprintf("(%[1]s + %[2]s * (%[1]s + abs(%[3]s)))", limit, number(0x1p-49), source)
	}
	return limit
}

func hasTolerance(match compare.Match) bool {
	return match.AbsoluteTolerance != 0 || match.RelativeTolerance != 0
}

var integerDigits = map[model.Kind]int{
	model.Int8: 3, model.Int16: 5, model.Int32: 10, model.Int64: 19, model.Int128: 39,
	model.Uint8: 3, model.Uint16: 5, model.Uint32: 10, model.Uint64: 20,
}

// isWideInteger reports whether t holds only whole numbers, some of which a float64 would round.
func isWideInteger(t model.Type) bool {
	return integerDigits[t.Kind] > 15 || t.Kind == model.Decimal && t.Scale == 0 && t.Precision > 15 &&
		t.Precision <= 38
}

// commonDecimal gives the decimal that holds two exact types, and the gap between them, if 38 digits do.
func commonDecimal(a, b model.Type) (precision, scale int, ok bool) {
	whole := 0
	for _, t := range [...]model.Type{a, b} {
		if t.Kind == model.Decimal && (t.Precision == 0 || t.Scale < 0 || t.Scale > t.Precision) {
			return 0, 0, false
		}
		whole = max(whole, integerDigits[t.Kind], t.Precision-t.Scale)
		scale = max(scale, t.Scale)
	}
	return whole + scale + 1, scale, whole+scale < 38
}
