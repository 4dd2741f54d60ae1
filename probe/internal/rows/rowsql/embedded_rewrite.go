package rowsql

import (
	"fmt"
	"slices"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/textual"
)

// rewrites reports whether a step takes text to text, and so can be part of [Embedded.rewrite].
func rewrites(step compare.Step) bool {
	ops := []compare.Op{compare.OpRegexReplace, compare.OpTrim, compare.OpLowercase, compare.OpValueMap, compare.OpPadZeros}
	return step.From.Kind == model.String && slices.Contains(ops, step.Op)
}

// StepAmong implements [Dialect]. Of several rewrites in a row, the last does them all,
// since a call into Go costs more than most of them do.
func (e *Embedded) StepAmong(steps []compare.Step, n int, value string) (Transform, error) {
	first := n
	for first > 0 && rewrites(steps[first]) && rewrites(steps[first-1]) {
		first--
	}
	switch {
	case n+1 < len(steps) && rewrites(steps[n]) && rewrites(steps[n+1]):
		return Transform{SQL: value}, nil
	case first < n:
		return e.rewrite(value, steps[first:n+1]...)
	}
	return e.Step(steps[n], value)
}

// rewrite takes text through some steps in Go. It does not copy the many values that they leave as they are.
func (e *Embedded) rewrite(value string, steps ...compare.Step) (Transform, error) {
	var changes []func(string) string
	for _, step := range steps {
		more, err := changesOf(step)
		if err != nil {
			return Transform{}, err
		}
		changes = append(changes, more...)
	}
	call := e.call(string(steps[0].Op), steps, func(args []string) (string, bool) {
		text := args[0]
		for _, change := range changes {
			text = change(text)
		}
		return text, text != args[0]
	}, value)
	return Transform{SQL: fmt.Sprintf("coalesce(%s, %s)", call, value)}, nil
}

func changesOf(step compare.Step) (changes []func(string) string, _ error) {
	switch step.Op {
	case compare.OpRegexReplace:
		regexes, err := CompileRegexes(step.Replacements)
		for _, regex := range regexes {
			changes = append(changes, regex.ReplaceAll)
		}
		return changes, err
	case compare.OpTrim:
		return append(changes, func(text string) string { return textual.Trim(text, step.Trim) }), nil
	case compare.OpLowercase:
		return append(changes, textual.Lower), nil
	case compare.OpPadZeros:
		return append(changes, func(text string) string { return textual.PadZeros(text, step.Width) }), nil
	case compare.OpValueMap:
		return append(changes, valueMap(step.Replacements)), nil
	}
	return nil, fmt.Errorf("%s does not rewrite text", step.Op)
}

func valueMap(replacements []compare.Replacement) func(string) string {
	entries := map[string]string{}
	for _, entry := range replacements {
		entries[entry.From] = entry.To
	}
	return func(text string) string {
		if mapped, ok := entries[text]; ok {
			return mapped
		}
		return text
	}
}

// CompileRegexes compiles the patterns of one regex_replace.
func CompileRegexes(replacements []compare.Replacement) ([]*textual.Regex, error) {
	regexes := make([]*textual.Regex, len(replacements))
	for i, replacement := range replacements {
		var err error
		if regexes[i], err = textual.CompileRegex(replacement.From, replacement.To); err != nil {
			return nil, fmt.Errorf("the regex_replace pattern '%s' cannot be used: %w", replacement.From, err)
		}
	}
	return regexes, nil
}
