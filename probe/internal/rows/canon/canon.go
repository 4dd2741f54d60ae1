// Package canon converts a column's two values, whatever their types, to
// text that is equal exactly when they match. That text is their canonical form.
//
// A value arrives as the local engine spells it: a scalar as its cast to
// VARCHAR, and a list or struct as JSON in which every scalar is that text.
package canon

import (
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/embedded"
)

// An Outcome says how a conversion went.
type Outcome int

// The outcomes.
const (
	Exact Outcome = iota
	// Lossy is a value that shares its form with an unequal one.
	Lossy
	// Failed is a value that has no form. It matches only a failure of the same text.
	Failed
)

// A Converter gives the canonical form of one side's value.
type Converter func(text string) (form string, outcome Outcome)

// A Pair converts the two sides of a column.
type Pair struct {
	Source, Target Converter
	// SourceLoses and TargetLoses are whether that side's outcome can be [Lossy].
	SourceLoses, TargetLoses bool
	// Loss completes the sentence "they match only because".
	Loss string
}

// The reasons for a [Lossy] outcome.
const (
	LostTimeOfDay   = "the source is a date, which drops the target's time of day"
	LostDate        = "the source is a time, which drops the target's date"
	LostNumber      = "the source is a boolean, which takes any number but 0 as true"
	LostDigits      = "one side is a float, which lacks digits that the other has"
	LostNanoseconds = "the text's digits past the nanosecond are dropped"
	LostZeros       = "the text's leading zeros or plus sign are dropped"
	LostExactness   = "a float32 is taken for its shortest decimal spelling"
)

// JoinLosses words several reasons as one.
func JoinLosses(losses ...string) string { return strings.Join(losses, ", or because ") }

// Compile returns the converters for two types that a plan compares. The meaning may be nil.
func Compile(source, target model.Type, meaning *compare.Meaning) Pair {
	c := &compiler{meaning: meaning}
	if meaning != nil {
		source, target = meaning.Source, meaning.Target
	}
	if isNested(source) || isNested(target) {
		c.pair.Source, c.pair.Target = c.nested(source, target)
	} else {
		c.pair.Source, c.pair.Target = c.scalars(source, target)
	}
	c.pair.Loss = JoinLosses(c.losses...)
	return c.pair
}

type compiler struct {
	meaning *compare.Meaning
	pair    Pair
	losses  []string
}

// mayLose records that a side's converter can give [Lossy].
func (c *compiler) mayLose(side compare.Side, loss string) {
	c.pair.SourceLoses = c.pair.SourceLoses || side == compare.Source
	c.pair.TargetLoses = c.pair.TargetLoses || side == compare.Target
	if !slices.Contains(c.losses, loss) {
		c.losses = append(c.losses, loss)
	}
}

func (c *compiler) scalars(source, target model.Type) (s, t Converter) {
	if source.Kind == model.Null || target.Kind == model.Null {
		return fail, fail
	}
	if c.meaning != nil {
		if s, t, ok := c.byMeaning(source, target); ok {
			return s, t
		}
	}
	return c.bySourceType(source, target)
}

func fail(string) (string, Outcome) { return "", Failed }

func keep(text string) (string, Outcome) { return text, Exact }

func exactIf(form string, ok bool) (string, Outcome) {
	if !ok {
		return "", Failed
	}
	return form, Exact
}

func lossyIf(form string, isLossy bool) (string, Outcome) {
	if isLossy {
		return form, Lossy
	}
	return form, Exact
}

// then converts what a first converter gives.
func (first Converter) then(second Converter) Converter {
	return func(text string) (string, Outcome) {
		text, before := first(text)
		if before == Failed {
			return "", Failed
		}
		form, after := second(text)
		return form, max(before, after)
	}
}

func isNested(t model.Type) bool {
	return t.Kind == model.Array || t.Kind == model.Struct || t.Kind == model.Map
}

// isText reports whether a type of a [compare.Meaning] is one whose values are text.
func isText(t model.Type) bool {
	return t.Kind == model.Interval && !embedded.IsDuration(t) ||
		slices.Contains([]model.Kind{model.String, model.UUID, model.JSON, model.JSONB}, t.Kind)
}

func isInstant(t model.Type) bool { return t.Kind == model.Date || t.Kind == model.Timestamp }
