package app

import (
	"slices"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe"
)

// A FilterFlag is one of diff's filters. In a migration, "TABLE: SQL" is for that table alone.
type FilterFlag struct {
	Where string
	Sides []compare.Side
}

// AddTo narrows the filters of the sides that f is for.
func (f FilterFlag) AddTo(config compare.Config, source, target *string) {
	if slices.Contains(f.Sides, compare.Source) {
		*source = bothFilters(config.Source, *source, f.Where)
	}
	if slices.Contains(f.Sides, compare.Target) {
		*target = bothFilters(config.Target, *target, f.Where)
	}
}

// bothFilters returns the filter of a side that keeps the rows which both keep. Either may be empty.
func bothFilters(side model.Source, a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	// Parentheses could make one expression of what is not, so that goes alone to be refused.
	for _, side.Where = range []string{a, b} {
		if faults, _ := probe.CheckSettings(compare.Config{Source: side}); len(faults) > 0 {
			return side.Where
		}
	}
	return "(" + a + ") AND (" + b + ")"
}
