package sourceblock

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"driftline/catalog/internal/hidden"
	"driftline/catalog/internal/syntax/form"
	"driftline/catalog/internal/syntax/yaml11"
)

// Env is what a block is read in. The zero value is this process's variables and working folder.
type Env struct {
	// Lookup finds a variable.
	Lookup func(name string) (string, bool)
	// Missing, if set, is told of each unset variable, which then reads as its own name.
	Missing func(name string)
	// Dir is the folder that relative paths start from.
	Dir string
}

// reference matches an escaped "${", a whole reference, or the start of a malformed one.
var reference = regexp.MustCompile(`\$\$\{|\$\{(?:([A-Za-z_]\w*)(:-[^}]*)?\})?`)

var errMalformed = errors.New("has a malformed reference; write ${NAME} or ${NAME:-default}, or $${ for a literal ${")

// expand replaces the references in text. An error shows none of the text.
func (env Env) expand(text string) (string, error) {
	var first error
	expanded := reference.ReplaceAllStringFunc(text, func(match string) string {
		value, err := env.valueOf(reference.FindStringSubmatch(match))
		if first == nil {
			first = err
		}
		return value
	})
	return expanded, first
}

func (env Env) valueOf(match []string) (string, error) {
	name := match[1]
	fallback, hasFallback := strings.CutPrefix(match[2], ":-")
	if match[0] == "$${" {
		return "${", nil
	}
	if name == "" || strings.Contains(fallback, "${") {
		return "", errMalformed
	}
	lookup := env.Lookup
	if lookup == nil {
		lookup = os.LookupEnv
	}
	value, isSet := lookup(name)
	switch {
	case hasFallback && value == "":
		return fallback, nil
	case isSet:
		return value, nil
	case env.Missing != nil:
		env.Missing(name)
		return name, nil
	}
	return "", fmt.Errorf("needs the environment variable %s, which is not set; "+
		"set it, or give the reference a default after :-", name)
}

// expandAll returns a copy of the value at c with every text value expanded, and adds to uses.
func (env Env) expandAll(c form.Cursor, uses *[]hidden.Use) yaml11.Value {
	switch data := c.Data.(type) {
	case string:
		text, err := env.expand(data)
		if err != nil {
			c.Fail("%v", err)
		}
		c.Data = text
		for _, match := range reference.FindAllStringSubmatch(data, -1) {
			value, _ := (Env{Lookup: env.Lookup}).valueOf(match)
			if match[1] != "" {
				*uses = append(*uses, hidden.Use{Name: match[1], Value: value, Setting: text})
			}
		}
	case yaml11.List:
		list := make(yaml11.List, len(data))
		for i, item := range data {
			list[i] = env.expandAll(c.Into(i, item), uses)
		}
		c.Data = list
	case yaml11.Map:
		pairs := make(yaml11.Map, len(data))
		for i, pair := range data {
			pairs[i] = yaml11.Pair{Key: pair.Key, Value: env.expandAll(c.Into(c.StepFor(pair), pair.Value), uses)}
		}
		c.Data = pairs
	}
	return c.Value
}

// literal spells text so that expanding it gives it back.
func literal(text string) string { return strings.ReplaceAll(text, "${", "$${") }

// maskReferences overwrites each reference with as many NUL bytes, so that
// punctuation can be looked for outside references and cut at the same offsets.
func maskReferences(text string) string {
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$${" {
			return match
		}
		return strings.Repeat("\x00", len(match))
	})
}
