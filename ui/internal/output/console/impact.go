package console

import (
	"cmp"
	"slices"
	"strings"

	"driftline/model"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/output/plain"
)

// PairName is the name of the column that a pair aligns.
func PairName(pair model.Pair, before, after model.Schema) string {
	if pair.Added() {
		return after[pair.Live].Name
	}
	return before[pair.Expected].Name
}

// ImpactsOf returns the impacts of one column's changes or, for "", of the whole table's.
func ImpactsOf(judgement model.Judgement, column string) []model.Impact {
	return slices.DeleteFunc(slices.Clone(judgement.Impacts), func(i model.Impact) bool { return i.Column != column })
}

// ImpactLines sums impacts up: a line for each effect and kind of dependent, and one for each exposure.
// The lines are not yet escaped.
func ImpactLines(impacts []model.Impact) (lines []string) {
	for _, impact := range impacts {
		if summary := ImpactSummary(impact); (impact.Reached == nil || impact.ReachesNothing()) && summary != "" {
			lines = append(lines, summary)
		}
		for _, effect := range []model.Effect{model.Breaks, model.MayBreak, model.Uses, model.MayUse, model.PassesOn} {
			lines = append(lines, effectLines(impact.Reached, effect)...)
		}
	}
	return slices.Compact(lines)
}

// ImpactSummary says in a few words how far a change reaches. It has none for a new column that harms nothing.
func ImpactSummary(impact model.Impact) string {
	exposures := 0
	for _, dependent := range impact.Reached {
		if dependent.IsExposure() {
			exposures++
		}
	}
	switch others := len(impact.Reached) - exposures; {
	case impact.Follows != "":
		return "follows from the change in " + impact.Follows
	case exposures > 0 && others == 0:
		return "reaches " + plain.Count(exposures, "exposure")
	case exposures > 0:
		return "reaches " + plain.Count(exposures, "exposure") + " and " + plain.Count(others, "other node")
	case !impact.ReachesNothing():
		return "reaches " + plain.Count(others, "node")
	case impact.Change == model.ChangeAdded:
		return ""
	case impact.Change == model.ChangeMoved:
		return "nothing in the project reads it by position"
	}
	return "nothing in the project reads it"
}

var effectVerbs = map[model.Effect]string{
	model.Uses: "is used by", model.MayUse: "may be used by", model.PassesOn: "is passed on by",
}

func effectLines(reached []model.Dependent, effect model.Effect) (lines []string) {
	const mostNames, mostExposures = 6, 10
	verb := cmp.Or(effectVerbs[effect], string(effect))
	var kinds, exposures []string
	names := map[string][]string{}
	for _, dependent := range reached {
		switch {
		case dependent.Effect != effect:
		case dependent.IsExposure():
			exposures = append(exposures, verb+" "+ExposureWords(dependent))
		default:
			if names[dependent.Kind] == nil {
				kinds = append(kinds, dependent.Kind)
			}
			names[dependent.Kind] = append(names[dependent.Kind], dependent.Name)
		}
	}
	for _, kind := range kinds {
		things := plain.Count(len(names[kind]), strings.ReplaceAll(kind, "_", " "))
		lines = append(lines, verb+" "+things+": "+caveat.Some(names[kind], mostNames))
	}
	if more := len(exposures) - mostExposures; more > 1 {
		exposures = append(exposures[:mostExposures], verb+" "+plain.Count(more, "more exposure"))
	}
	return append(lines, exposures...)
}

// ExposureWords names an exposure and its owner.
func ExposureWords(exposure model.Dependent) string {
	kind := cmp.Or(exposure.Type, exposure.Kind)
	words := cmp.Or(map[string]string{"ml": "ML model"}[kind], kind) + " " + exposure.Name
	if exposure.Owner != "" {
		words += ", owned by " + exposure.Owner
	}
	return words
}

// DependentWords says what a dependent is, and how it is reached.
func DependentWords(d model.Dependent) string {
	var parts []string
	if d.Kind != "model" {
		parts = append(parts, cmp.Or(d.Type, strings.ReplaceAll(d.Kind, "_", " ")))
	}
	if d.Owner != "" {
		parts = append(parts, "owned by "+d.Owner)
	}
	if len(d.Columns) > 0 {
		lead := map[bool]string{false: "in ", true: "by * as "}[d.Effect == model.PassesOn]
		parts = append(parts, lead+caveat.Some(d.Columns, 5))
	}
	if d.Why != "" {
		parts = append(parts, d.Why)
	}
	return strings.Join(parts, "; ")
}

// ImpactBranches returns what to draw before each dependent, so that the list is a tree.
func ImpactBranches(reached []model.Dependent) []string {
	const deepest = 24 // a longer chain is drawn flat
	branches := make([]string, len(reached))
	var continues [deepest + 1]bool // whether a later dependent hangs on the trunk at each depth
	for i, dependent := range slices.Backward(reached) {
		depth := min(max(dependent.Depth, 1), deepest)
		for _, hasTrunk := range continues[1:depth] {
			branches[i] += map[bool]string{true: "│ ", false: "  "}[hasTrunk]
		}
		branches[i] += map[bool]string{true: "├ ", false: "└ "}[continues[depth]]
		continues[depth] = true
		clear(continues[depth+1:])
	}
	return branches
}
