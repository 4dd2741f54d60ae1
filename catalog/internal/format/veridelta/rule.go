package veridelta

import (
	"errors"

	"driftline/catalog/internal/syntax/form"
	"driftline/catalog/internal/syntax/yaml11"
	"driftline/model/compare"
)

// ParseRule reads one rule from its YAML, as in "{case_insensitive: true}".
func ParseRule(text string) (compare.Rule, error) {
	root, err := yaml11.Parse([]byte(text))
	if syntax, ok := errors.AsType[*yaml11.Error](err); ok {
		return compare.Rule{}, errors.New("is not valid YAML: " + syntax.Problem)
	}
	c := form.Start(root)
	c.RefuseRepeatedKeys()
	read := rule().Read(c)
	if faults := c.Faults(); len(faults) > 0 {
		return compare.Rule{}, faults
	}
	return read, nil
}
