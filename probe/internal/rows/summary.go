package rows

import (
	"slices"

	"driftline/model/compare"
)

// newSummary returns the summary of a plan before any row is counted.
func newSummary(plan compare.Plan, threshold float64) compare.Summary {
	summary := compare.Summary{
		Threshold: threshold, Keys: plannedNames(plan.Keys), Columns: make([]compare.ColumnSummary, len(plan.Compared)),
		SourceOnly: plannedNames(plan.SourceOnly), TargetOnly: plannedNames(plan.TargetOnly),
		Ignored: plan.Ignored, UnusedRules: plan.UnusedRules, Pairings: slices.Clone(plan.Pairings),
	}
	for i, column := range plan.Compared {
		summary.Columns[i] = compare.ColumnSummary{
			Name:       column.Name,
			SourceType: column.Source.Type,
			TargetType: column.Target.Type,
		}
		if column.Source.Name != column.Name {
			summary.Columns[i].SourceName = column.Source.Name
		}
	}
	return summary
}

func plannedNames(columns []compare.Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}
