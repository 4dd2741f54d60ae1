package rows

import (
	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/rows/rowsql"
	"driftline/probe/internal/rows/textual"
)

// CheckSettings finds, without opening a source, the rules and filters that no run could
// honour, and as warnings those that it may not.
func CheckSettings(config compare.Config) (faults, warnings []compare.FieldFault) {
	for i, source := range []model.Source{config.Source, config.Target} {
		if err := driver.CheckFilter(source); err != nil {
			faults = append(faults, compare.FieldFault{
				Path:    []any{string(rowsql.BothSides[i]), "where"},
				Message: "must be one boolean expression, but " + err.Error(),
			})
		}
	}
	reason, _ := pushdownReason(config)
	for i, rule := range config.Rules {
		if runsOnServer(config, reason) {
			warnings = append(warnings, doubtfulOnServer(i, rule)...)
		}
		if _, err := rowsql.CompileRegexes(rule.RegexReplace); err != nil {
			faults = append(faults, compare.FieldFault{Path: []any{"rules", i, "regex_replace"}, Message: err.Error()})
		}
		if _, err := textual.CompileTimeFormat(rule.DatetimeFormat); err != nil {
			warnings = append(warnings, compare.FieldFault{
				Path:    []any{"rules", i, "datetime_format"},
				Message: "no text can be read by this format: " + err.Error(),
			})
		}
	}
	return faults, warnings
}

func doubtfulOnServer(i int, rule compare.Rule) (warnings []compare.FieldFault) {
	warn := func(set bool, field, message string) {
		if set {
			warnings = append(warnings, compare.FieldFault{
				Path:    []any{"rules", i, field},
				Message: message + "; validate --schemas will tell",
			})
		}
	}
	warn(len(rule.RegexReplace) > 0, "regex_replace",
		"under pushdown, a pattern that the server could match otherwise is refused")
	warn(rule.DatetimeFormat != "", "datetime_format",
		"under pushdown, only a format of digits and separators is accepted")
	warn(rule.MaxLevenshteinDistance != nil, "max_levenshtein_distance",
		"not every server can apply this under pushdown")
	warn(rule.MinJaroWinklerSimilarity != nil, "min_jaro_winkler_similarity",
		"under pushdown, this is refused for any text column")
	return warnings
}
