package rows

import (
	"context"
	"fmt"
	"slices"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
)

// alwaysCounted is the number of rows up to which counting what rules forgave costs too little to ask for.
const alwaysCounted = 1_000_000

// countForgiven lists the columns that have a rule, each with the cells that match only because of it.
// That takes one more join, of these columns with their rules and without.
func (c *Comparison) countForgiven(ctx context.Context) error {
	var ruled []int
	for i, column := range slices.Concat(c.plan.Keys, c.plan.Compared) {
		if settings := forgivingSettings(column); settings != nil {
			c.summary.Forgiven = append(c.summary.Forgiven, compare.Forgiven{Column: column.Name, Settings: settings})
			if i >= len(c.plan.Keys) {
				ruled = append(ruled, i-len(c.plan.Keys))
			}
		}
	}
	if ruled == nil {
		return nil
	}
	if can, err := c.site.canCountForgiven(ctx, c); !can || err != nil {
		return err
	}
	plan, trials := c.planTrials(ruled)
	query, err := c.site.compile(plan)
	if err != nil || trials == nil {
		return nil //nolint:nilerr // a server refuses these columns without their rules, so they stay uncounted
	}
	statement, err := query.CountForgiven(trials, len(c.plan.Compared), c.cancels)
	if err != nil {
		return err
	}
	counts, err := c.site.counts(ctx, "counting what the rules forgave", statement, len(trials))
	if err != nil {
		return err
	}
	listed := c.summary.Forgiven[len(c.summary.Forgiven)-len(trials):]
	for i := range listed {
		listed[i].Cells = &counts[i]
	}
	return nil
}

// forgivingSettings names the settings that may make a column's unequal values match.
func forgivingSettings(column compare.Column) (names []string) {
	add := func(isSet bool, name string) {
		if isSet && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, step := range slices.Concat(column.Source.Steps, column.Target.Steps) {
		add(step.Op.IsRule(), string(step.Op))
	}
	add(column.Match.AbsoluteTolerance != 0, "absolute_tolerance")
	add(column.Match.RelativeTolerance != 0, "relative_tolerance")
	add(column.Match.MaxLevenshteinDistance != 0, "max_levenshtein_distance")
	add(column.Match.MinJaroWinklerSimilarity != 0, "min_jaro_winkler_similarity")
	return names
}

// planTrials adds to the plan's compared columns each of the ruled ones again, with no rule.
func (c *Comparison) planTrials(ruled []int) (compare.Plan, []rowsql.Trial) {
	plan := compare.Plan{Keys: c.plan.Keys, Compared: slices.Clone(c.plan.Compared)}
	all, err := c.resolve(withoutRules(c.settings))
	trials := make([]rowsql.Trial, len(ruled))
	for i, n := range ruled {
		name, bare := c.plan.Compared[n].Name, all
		if err != nil { // some column cannot be compared without its rule, so take each alone
			alone := withoutRules(c.settings)
			alone.OnlyColumns = []string{name}
			bare, _ = c.resolve(alone)
		}
		trials[i] = rowsql.Trial{Ruled: n, Bare: -1}
		if at := slices.IndexFunc(bare.Compared, func(column compare.Column) bool { return column.Name == name }); at >= 0 {
			trials[i].Bare = len(plan.Compared)
			plan.Compared = append(plan.Compared, bare.Compared[at])
		}
	}
	return plan, trials
}

// withoutRules keeps of the settings only what chooses and pairs columns.
func withoutRules(settings compare.Settings) compare.Settings {
	settings.PrimaryKeys, settings.AnyKeys, settings.InferKeys = nil, true, false
	settings.DefaultAbsoluteTolerance, settings.DefaultRelativeTolerance = 0, 0
	settings.DefaultWhitespaceMode, settings.DefaultNullValues = "", nil
	settings.Rules = slices.Clone(settings.Rules)
	for i, rule := range settings.Rules {
		settings.Rules[i] = compare.Rule{
			ColumnNames:      rule.ColumnNames,
			Pattern:          rule.Pattern,
			RenameTo:         rule.RenameTo,
			Ignore:           rule.Ignore,
			TreatNullAsEqual: rule.TreatNullAsEqual,
		}
	}
	return settings
}

// noteIdleTolerances names the columns that differ, and whose rule has a tolerance that their types leave no use for.
func (c *Comparison) noteIdleTolerances() {
	for i, column := range c.plan.Compared {
		if column.Rule < 0 || c.summary.Columns[i].Mismatches == 0 || column.Source.Type.Kind != model.String {
			continue
		}
		rule := c.settings.Rules[column.Rule]
		isAsked := rule.AbsoluteTolerance != nil || rule.RelativeTolerance != nil
		if isAsked && c.settings.MatchByMeaning && !rowsql.IsLoose(column.Match) && column.Target.Type.Kind == model.String {
			c.summary.Notes = append(c.summary.Notes, fmt.Sprintf("the tolerance of %q did not apply, because both "+
				"sides hold text; if that is numbers, add cast_to: Float64 to its rule, and list any words among them "+
				"in its null_values", column.Name))
		}
	}
}
