package explain

import (
	"cmp"
	"slices"

	"driftline/model/compare"
)

// suggestionOf returns the suggestion, not yet counted, of changing a column's settings.
// A change can add null values, patterns and map entries, and can set a tolerance, trimming,
// lowercasing, a datetime format or a zone.
func suggestionOf(s compare.Settings, column compare.Column, change compare.Rule) compare.Suggestion {
	var rule compare.Rule
	if column.Rule >= 0 {
		rule = s.Rules[column.Rule]
	}
	rule.ColumnNames, rule.Pattern, rule.RenameTo = []string{column.Name}, "", ""
	rule.AbsoluteTolerance = cmp.Or(change.AbsoluteTolerance, rule.AbsoluteTolerance)
	rule.RelativeTolerance = cmp.Or(change.RelativeTolerance, rule.RelativeTolerance)
	rule.WhitespaceMode = cmp.Or(change.WhitespaceMode, rule.WhitespaceMode)
	rule.CaseInsensitive = cmp.Or(change.CaseInsensitive, rule.CaseInsensitive)
	rule.DatetimeFormat = cmp.Or(change.DatetimeFormat, rule.DatetimeFormat)
	rule.AssumeTimezone = cmp.Or(change.AssumeTimezone, rule.AssumeTimezone)
	rule.RegexReplace = mergeMaps(rule.RegexReplace, change.RegexReplace)
	rule.ValueMap = mergeMaps(rule.ValueMap, change.ValueMap)
	if len(change.NullValues) > 0 && rule.NullValues == nil {
		rule.NullValues = s.DefaultNullValues
	}
	for _, value := range change.NullValues {
		if !slices.Contains(rule.NullValues, value) {
			rule.NullValues = append(slices.Clip(rule.NullValues), value)
		}
	}
	return compare.Suggestion{Column: column.Name, Change: change, Rule: rule, Governing: column.Rule}
}

func mergeMaps(old, added []compare.Replacement) []compare.Replacement {
	merged, position := slices.Clone(old), map[string]int{}
	for i, entry := range old {
		position[entry.From] = i
	}
	for _, entry := range added {
		if i, known := position[entry.From]; known {
			merged[i] = entry
		} else {
			merged = append(merged, entry)
		}
	}
	return merged
}
