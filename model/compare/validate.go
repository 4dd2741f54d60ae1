package compare

import (
	"fmt"
	"math"
	"math/big"
	"regexp/syntax"
	"slices"

	"driftline/model"
)

// Validate checks the settings on their own. An error is a [*ConfigError] that
// lists every bad field. An empty mode or format stands for the default.
func (s Settings) Validate() error {
	var faults []FieldFault
	root := checker{faults: &faults}
	root.require(len(s.PrimaryKeys) > 0 || s.AnyKeys, "primary_keys", "name at least one column")
	listed := map[string]bool{}
	for _, key := range s.normalized().PrimaryKeys {
		root.require(!listed[key], "primary_keys", fmt.Sprintf("%q is listed twice", key))
		listed[key] = true
	}
	oneOf(root, "schema_mode", s.SchemaMode, Intersection, Exact, AllowAdditions, AllowRemovals)
	root.require(s.Threshold >= 0 && s.Threshold <= 1, "threshold", "must be from 0 to 1")
	root.tolerance("default_absolute_tolerance", &s.DefaultAbsoluteTolerance)
	root.tolerance("default_relative_tolerance", &s.DefaultRelativeTolerance)
	oneOf(root, "default_whitespace_mode", s.DefaultWhitespaceMode, TrimNone, TrimLeft, TrimRight, TrimBoth)
	root.sentinels("default_null_values", s.DefaultNullValues)
	for i, rule := range s.Rules {
		checker{faults: &faults, path: []any{"rules", i}}.rule(rule)
	}
	root.atLeast("report_top_columns_limit", &s.ReportTopColumnsLimit, 0)
	root.atLeast("pushdown_sample_rows", &s.PushdownSampleRows, 0)
	oneOf(root, "output_format", s.OutputFormat, model.FormatParquet, model.FormatCSV, model.FormatJSON,
		model.FormatNDJSON, model.FormatArrow, model.FormatXLSX)
	if len(faults) > 0 {
		return &ConfigError{Message: "the settings are not valid:", Faults: faults}
	}
	return nil
}

// widestPad keeps a slip of the keyboard from making every value a gigabyte.
const widestPad = 1 << 16

// A checker gathers the faults of the fields under one path.
type checker struct {
	faults *[]FieldFault
	path   []any
}

func (c checker) rule(r Rule) {
	if _, err := compilePattern(r.Pattern); err != nil {
		c.require(false, "pattern", "not a regular expression: "+err.Error())
	}
	c.sentinels("null_values", r.NullValues)
	for _, replacement := range r.RegexReplace {
		// Syntax that only some engines refuse, such as look-around,
		// is checked later, when a text column uses the pattern.
		if _, err := compilePattern(replacement.From); err != nil {
			_, err = syntax.Parse(replacement.From, syntax.Perl)
			c.require(err == nil, "regex_replace", fmt.Sprintf("%q is not a regular expression: %v",
				replacement.From, err))
		}
	}
	oneOf(c, "whitespace_mode", r.WhitespaceMode, TrimNone, TrimLeft, TrimRight, TrimBoth)
	c.atLeast("pad_zeros", r.PadZeros, 0)
	c.require(r.PadZeros == nil || *r.PadZeros <= widestPad, "pad_zeros", fmt.Sprintf("must be at most %d", widestPad))
	oneOf(c, "cast_to", r.CastTo, CastInt64, CastFloat64, CastString, CastBoolean, CastDate, CastDatetime, CastJSON)
	if r.AssumeTimezone != "" {
		_, err := Location(r.AssumeTimezone)
		c.require(err == nil, "assume_timezone", fmt.Sprint(err))
	}
	c.tolerance("absolute_tolerance", r.AbsoluteTolerance)
	c.tolerance("relative_tolerance", r.RelativeTolerance)
	c.atLeast("max_levenshtein_distance", r.MaxLevenshteinDistance, 1)
	if floor := r.MinJaroWinklerSimilarity; floor != nil {
		c.require(*floor > 0 && *floor <= 1, "min_jaro_winkler_similarity", "must be above 0 and at most 1")
		c.require(r.MaxLevenshteinDistance == nil, "min_jaro_winkler_similarity",
			"cannot be set together with max_levenshtein_distance")
	}
}

func (c checker) require(ok bool, field, message string) {
	if !ok {
		*c.faults = append(*c.faults, FieldFault{Path: append(slices.Clone(c.path), field), Message: message})
	}
}

func (c checker) atLeast(field string, value *int, least int) {
	c.require(value == nil || *value >= least, field, fmt.Sprintf("must be %d or more", least))
}

func (c checker) tolerance(field string, value *float64) {
	c.require(value == nil || *value >= 0 && *value <= math.MaxFloat64, field, "must be a finite number, 0 or more")
}

func (c checker) sentinels(field string, values []any) {
	for _, value := range values {
		switch value := value.(type) {
		case string, bool, int, int64:
		case *big.Int:
			c.require(value != nil, field, "holds a nil number")
		case float64:
			c.require(math.Abs(value) <= math.MaxFloat64, field, "a number must be finite")
		default:
			c.require(false, field, fmt.Sprintf("takes text, numbers and booleans, not %T", value))
		}
	}
}

func oneOf[S ~string](c checker, field string, value S, allowed ...S) {
	c.require(value == "" || slices.Contains(allowed, value), field, fmt.Sprintf("must be one of %q", allowed))
}
