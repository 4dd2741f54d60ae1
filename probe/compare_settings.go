package probe

import (
	"driftline/model/compare"
	"driftline/probe/internal/rowsql"
	"driftline/probe/internal/textual"
)

// CheckSettings finds, without opening a source, the rules that no run could
// honour, and as warnings those that it may not.
func CheckSettings(config compare.Config) (faults, warnings []compare.FieldFault) {
	for i, rule := range config.Rules {
		if _, err := rowsql.CompileRegexes(rule.RegexReplace); err != nil {
			faults = append(faults, compare.FieldFault{Path: []any{"rules", i, "regex_replace"}, Message: err.Error()})
		}
		if _, err := textual.CompileTimeFormat(rule.DatetimeFormat); err != nil {
			warnings = append(warnings, compare.FieldFault{Path: []any{"rules", i, "datetime_format"}, Message: "no text can be read by this format: " + err.Error()})
		}
	}
	return faults, warnings
}
