package files

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/compare"
)

// unlimited stands for a count that was not given.
const unlimited = math.MaxInt64

// options reads a source's options. Whatever no reader asks for is refused by [options.err].
type options struct {
	format model.Format
	values map[string]any
	known  []string
	faults []string
}

// has reports whether an option is given, even as null.
func (o *options) has(names ...string) bool {
	o.known = append(o.known, names...)
	return slices.ContainsFunc(names, func(name string) bool { _, ok := o.values[name]; return ok })
}

func (o *options) fail(name, must string) {
	o.faults = append(o.faults, fmt.Sprintf("the %s option %s must be %s", o.format, name, must))
}

func optionOf[T any](o *options, name string, otherwise T, must string) T {
	if !o.has(name) || o.values[name] == nil {
		return otherwise
	}
	value, ok := o.values[name].(T)
	if !ok {
		o.fail(name, must)
		return otherwise
	}
	return value
}

func (o *options) flag(name string, otherwise bool) bool {
	return optionOf(o, name, otherwise, "true or false")
}

func (o *options) text(name string) string { return optionOf(o, name, "", "text") }

func (o *options) count(name string, otherwise int64) int64 {
	const must = "a whole number, 0 or more"
	n := optionOf(o, name, otherwise, must)
	if n < 0 && n != otherwise {
		o.fail(name, must)
	}
	return n
}

// word reads one of a closed list, whose first is the default.
func (o *options) word(name string, words ...string) string {
	must := "one of " + strings.Join(words, ", ")
	word := optionOf(o, name, words[0], must)
	if !slices.Contains(words, word) {
		o.fail(name, must)
	}
	return word
}

func (o *options) character(name string, otherwise byte) byte {
	const must = `one ASCII character; a tab is "\t", in double quotes`
	text := optionOf(o, name, string(otherwise), must)
	if len(text) != 1 {
		o.fail(name, must)
		return otherwise
	}
	return text[0]
}

// texts reads a list of text, or one text.
func (o *options) texts(name string) (texts []string) {
	if text, ok := o.values[name].(string); o.has(name) && ok {
		return []string{text}
	}
	const must = "a list of text; quote any number in it"
	for _, item := range optionOf[[]any](o, name, nil, must) {
		text, ok := item.(string)
		if !ok {
			o.fail(name, must)
			return nil
		}
		texts = append(texts, text)
	}
	return texts
}

// sampleRows reads how many rows choose the types. Null means all of them.
func (o *options) sampleRows() int64 {
	if o.has("infer_schema_length") {
		return o.count("infer_schema_length", unlimited)
	}
	return 100
}

// err reports every bad option at once, and never a value.
func (o *options) err() error {
	faults := o.faults
	known := slices.Compact(slices.Sorted(slices.Values(o.known)))
	for _, name := range slices.Sorted(maps.Keys(o.values)) {
		if slices.Contains(known, name) {
			continue
		}
		hint := "it has " + strings.Join(known, ", ")
		if nearest := model.Near(name, known); nearest != "" {
			hint = "did you mean " + nearest + "?"
		}
		faults = append(faults, fmt.Sprintf("the %s reader has no option %q; %s", o.format, name, hint))
	}
	if faults == nil {
		return nil
	}
	return &compare.ConfigError{Message: strings.Join(faults, "\n  ")}
}
