package app

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"driftline/catalog"
	"driftline/model/compare"
)

// A ColumnFlag is what one flag of diff says of some columns.
type ColumnFlag struct {
	// Column is a name or a glob, which in a migration may follow a table's and a dot.
	// It is empty for a tolerance of every column.
	Column string
	// Rule has the settings that the flag gives, and selects nothing itself.
	Rule compare.Rule
	// Only is set by --only, and Key by -k.
	Only, Key bool
}

// ParseRename reads OLD=NEW.
func ParseRename(text string) (ColumnFlag, error) {
	from, to, _ := strings.Cut(text, "=")
	if from == "" || to == "" {
		return ColumnFlag{}, errors.New("want the source's name and then the target's, as in city=town")
	}
	return ColumnFlag{Column: from, Rule: compare.Rule{RenameTo: to}}, nil
}

// ParseTolerance reads N or N%, each with or without COLUMN= before it.
func ParseTolerance(text string) (flag ColumnFlag, _ error) {
	at := strings.LastIndex(text, "=")
	flag.Column = text[:max(at, 0)]
	number, isPercent := strings.CutSuffix(strings.TrimSpace(text[at+1:]), "%")
	size, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || at == 0 || !(size >= 0 && size <= math.MaxFloat64) {
		return flag, errors.New("want a number or a percentage, 0 or more, as in 0.01, fee=0.01 or fee=2%")
	}
	if isPercent {
		// Dividing by 100 would make 0.07% a hair more than 0.0007.
		digits, exponent, _ := strings.Cut(strconv.FormatFloat(size, 'e', -1, 64), "e")
		power, _ := strconv.Atoi(exponent)
		size, _ = strconv.ParseFloat(fmt.Sprintf("%se%d", digits, power-2), 64)
		flag.Rule.RelativeTolerance = &size
	} else {
		flag.Rule.AbsoluteTolerance = &size
	}
	return flag, nil
}

// ParseRule reads COLUMN={YAML}.
func ParseRule(text string) (ColumnFlag, error) {
	at := strings.Index(text, "={")
	if at < 0 {
		at = strings.Index(text, "=")
	}
	if at <= 0 {
		return ColumnFlag{}, errors.New("want a column and its settings, as in 'city={case_insensitive: true}'")
	}
	rule, err := catalog.ParseRule(text[at+1:])
	switch {
	case err != nil:
		return ColumnFlag{}, err
	case len(rule.ColumnNames) > 0 || rule.Pattern != "":
		return ColumnFlag{}, errors.New("the name before = selects the columns, so leave out column_names and pattern")
	}
	return ColumnFlag{Column: text[:at], Rule: rule}, nil
}

// ApplyFlags adds what flags say to the settings of one comparison. Each must then select a column.
func ApplyFlags(settings *compare.Settings, flags []ColumnFlag) {
	for _, flag := range flags {
		switch {
		case flag.Key:
			settings.PrimaryKeys = append(settings.PrimaryKeys, renamed(flag.Column, flags))
		case flag.Only:
			settings.OnlyColumns = append(settings.OnlyColumns, flag.Column)
		case flag.Column == "":
			settings.DefaultAbsoluteTolerance = *cmp.Or(flag.Rule.AbsoluteTolerance, &settings.DefaultAbsoluteTolerance)
			settings.DefaultRelativeTolerance = *cmp.Or(flag.Rule.RelativeTolerance, &settings.DefaultRelativeTolerance)
		default:
			settings.RequiredColumns = append(settings.RequiredColumns, flag.Column)
			if flag.Rule.RenameTo != "" {
				settings.RequiredColumns = append(settings.RequiredColumns, flag.Rule.RenameTo)
			}
		}
	}
	settings.Rules = append(rulesOf(flags, flags), settings.Rules...)
}

// renamed returns the target's name for a column that may be named as in the source.
func renamed(column string, flags []ColumnFlag) string {
	if slices.ContainsFunc(flags, func(flag ColumnFlag) bool { return flag.Rule.RenameTo == column }) {
		return column
	}
	for _, flag := range flags {
		if flag.Column == column && flag.Rule.RenameTo != "" {
			return flag.Rule.RenameTo
		}
	}
	return column
}

func (f ColumnFlag) isRule() bool { return f.Column != "" && !f.Key && !f.Only }

// isGlob is false for a rename, which is of one column, whatever its name holds.
func (f ColumnFlag) isGlob() bool { return compare.IsGlob(f.Column) && f.Rule.RenameTo == "" }

// rulesOf makes a rule for each column or glob that some of the flags are about. Only one rule
// governs a column, so each has all that any flag says of it: the globs' settings, and then its own.
func rulesOf(some, all []ColumnFlag) (rules []compare.Rule) {
	all = slices.DeleteFunc(slices.Clone(all), func(flag ColumnFlag) bool { return !flag.isRule() })
	var seen []string
	for _, flag := range all {
		subject := subjectOf(flag, all)
		applies := func(other ColumnFlag) bool { return other.isRule() && subject.takes(other, all) }
		if slices.Contains(seen, subject.names[0]) || !slices.ContainsFunc(some, applies) {
			continue
		}
		seen = append(seen, subject.names[0])
		rule := compare.Rule{ColumnNames: subject.names[:1]}
		if subject.isGlob {
			rule = compare.Rule{Pattern: compare.GlobPattern(flag.Column)}
		}
		for _, ofGlobs := range []bool{true, false} {
			for _, other := range all {
				if other.isGlob() == ofGlobs && applies(other) {
					overlay(&rule, other.Rule)
				}
			}
		}
		rules = append(rules, rule)
	}
	// Of two patterns the first governs, and a column that is ignored must stay so.
	slices.SortStableFunc(rules, func(a, b compare.Rule) int { return cmp.Compare(rank(a), rank(b)) })
	return rules
}

func rank(rule compare.Rule) int {
	switch {
	case rule.Pattern == "":
		return 0
	case rule.Ignore:
		return 1
	}
	return 2
}

// A subject is what a flag is about: a glob, or a column by its name in the source and then any other.
type subject struct {
	names  []string
	isGlob bool
}

func subjectOf(flag ColumnFlag, all []ColumnFlag) subject {
	if flag.Rule.RenameTo != "" {
		return subject{names: []string{flag.Column, flag.Rule.RenameTo}}
	}
	for _, isRename := range []func(ColumnFlag) bool{
		func(other ColumnFlag) bool { return other.Rule.RenameTo != "" && other.Column == flag.Column },
		func(other ColumnFlag) bool { return other.Rule.RenameTo == flag.Column },
	} {
		if i := slices.IndexFunc(all, isRename); i >= 0 {
			return subjectOf(all[i], nil)
		}
	}
	return subject{names: []string{flag.Column}, isGlob: flag.isGlob()}
}

func (s subject) takes(flag ColumnFlag, all []ColumnFlag) bool {
	if !flag.isGlob() || s.isGlob {
		return subjectOf(flag, all).names[0] == s.names[0]
	}
	selected, _ := compare.Select(flag.Column, s.names, asNames) // a glob is never ambiguous
	return len(selected) > 0
}

// overlay copies the fields that a rule sets.
func overlay(rule *compare.Rule, settings compare.Rule) {
	from, to := reflect.ValueOf(settings), reflect.ValueOf(rule).Elem()
	for i := range from.NumField() {
		if !from.Field(i).IsZero() {
			to.Field(i).Set(from.Field(i))
		}
	}
}
