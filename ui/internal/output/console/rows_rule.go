package console

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"driftline/model/compare"
	"driftline/ui/internal/output/plain"
)

// ruleMembers lists every field of a rule in Veridelta's order, with nil for those unset.
func ruleMembers(r compare.Rule) Members[any] {
	text := func(s string) any {
		if s == "" {
			return nil
		}
		return s
	}
	number := func(n *float64) any {
		if n == nil {
			return nil
		}
		return pointed(*n)
	}
	var sentinels any
	if r.NullValues != nil {
		sentinels = sentinelList(r.NullValues)
	}
	names := []any{}
	for _, name := range r.ColumnNames {
		names = append(names, name)
	}
	members := Members[any]{
		{"column_names", names}, {"pattern", text(r.Pattern)},
		{"absolute_tolerance", number(r.AbsoluteTolerance)}, {"relative_tolerance", number(r.RelativeTolerance)},
		{"max_levenshtein_distance", pointee(r.MaxLevenshteinDistance)}, {"min_jaro_winkler_similarity",
			number(r.MinJaroWinklerSimilarity)},
		{"case_insensitive", pointee(r.CaseInsensitive)}, {"whitespace_mode", text(string(r.WhitespaceMode))},
		{"regex_replace", mapOrNil(r.RegexReplace)}, {"pad_zeros", pointee(r.PadZeros)},
		{"value_map", mapOrNil(r.ValueMap)},
		{"null_values", sentinels}, {"treat_null_as_equal", pointee(r.TreatNullAsEqual)},
		{"datetime_format", text(r.DatetimeFormat)}, {"timezone", text(r.Timezone)},
		{"cast_to", text(string(r.CastTo))},
		{"ignore", r.Ignore}, {"rename_to", text(r.RenameTo)},
	}
	if r.AssumeTimezone != "" { // Veridelta's documents have no such key
		members = append(members, Member[any]{"assume_timezone", r.AssumeTimezone})
	}
	return members
}

// setMembers lists only the fields that a rule sets.
func setMembers(r compare.Rule) (set Members[any]) {
	for _, field := range ruleMembers(r) {
		if field.Value != nil && (field.Key != "ignore" || r.Ignore) &&
			(field.Key != "column_names" || len(r.ColumnNames) > 0) {
			set = append(set, field)
		}
	}
	return set
}

func pointee[T any](pointer *T) any {
	if pointer == nil {
		return nil
	}
	return *pointer
}

func sentinelList(values []any) []any {
	list := make([]any, len(values))
	for i, value := range values {
		if n, ok := value.(float64); ok {
			value = pointed(n)
		}
		list[i] = value
	}
	return list
}

func mapOrNil(entries []compare.Replacement) any {
	if len(entries) == 0 {
		return nil
	}
	return mapMembers(entries)
}

func mapMembers(entries []compare.Replacement) (object Members[string]) {
	for _, entry := range entries {
		object = append(object, Member[string]{entry.From, entry.To})
	}
	return object
}

// RuleYAML spells rules as a "rules:" list to paste into a configuration, or as
// nothing if there are none. It holds no control character but its line breaks.
func RuleYAML(rules ...compare.Rule) string {
	if len(rules) == 0 {
		return ""
	}
	const longestBareKey = 1000 // YAML wants a "?" before a key of over 1,024 characters
	text := []byte("rules:\n")
	for _, rule := range rules {
		indent := "  - "
		for _, field := range setMembers(rule) {
			entries, isMap := field.Value.(Members[string])
			text = append(text, indent+field.Key+":"...)
			if !isMap {
				text = append(text, " "+flowYAML(field.Value)...)
			}
			for _, entry := range entries {
				key := flowYAML(entry.Key)
				if len(key) > longestBareKey {
					key = "? " + key + "\n      "
				}
				text = fmt.Appendf(text, "\n      %s: %s", key, flowYAML(entry.Value))
			}
			text = append(text, '\n')
			indent = "    "
		}
	}
	return string(text)
}

// SettingsText spells what a rule sets on one line, as in "case_insensitive: true, whitespace_mode: both".
func SettingsText(rule compare.Rule) string {
	var parts []string
	for _, field := range setMembers(rule) {
		parts = append(parts, field.Key+": "+flowYAML(field.Value))
	}
	return strings.Join(parts, ", ")
}

var (
	bareWord     = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	reservedWord = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|true|false|null)$`)
)

// flowYAML spells a value so that YAML 1.1 and 1.2 both read it back.
func flowYAML(value any) string {
	const mostEntriesShown = 3
	var items []string
	switch value := value.(type) {
	case string:
		if bareWord.MatchString(value) && !reservedWord.MatchString(value) {
			return value
		}
		return plain.Escape(strconv.Quote(value)) // Go leaves some invisible characters as they are
	case []any:
		for _, item := range value {
			items = append(items, flowYAML(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case Members[string]:
		for _, entry := range value[:min(len(value), mostEntriesShown)] {
			items = append(items, flowYAML(entry.Key)+": "+flowYAML(entry.Value))
		}
		return "{" + joinWithRest(items, len(value), ", ") + "}"
	}
	return fmt.Sprint(value)
}
