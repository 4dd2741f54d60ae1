package compare

import (
	"fmt"
	"slices"
	"strings"

	"driftline/model"
)

// FindUnusedRules lists the names and patterns in rules that select no column of two schemas.
// An error is a [*ConfigError].
func FindUnusedRules(settings Settings, source, target model.Schema) ([]UnusedRule, error) {
	a, err := align(settings, Input{Schema: source}, Input{Schema: target})
	if err != nil {
		return nil, err
	}
	return a.unused(source, target), nil
}

// selectColumns checks RequiredColumns, and ignores the columns that OnlyColumns leaves out.
func (a *alignment) selectColumns() error {
	for _, glob := range slices.Concat(a.RequiredColumns, a.OnlyColumns) {
		if err := a.checkSelects(glob); err != nil {
			return err
		}
	}
	if err := a.checkRequiredRenames(); err != nil || len(a.OnlyColumns) == 0 {
		return err
	}
	var chosen []*Column
	for _, glob := range a.OnlyColumns {
		selected, err := Select(glob, a.columns, (*Column).allNames)
		if err != nil {
			return err
		}
		chosen = append(chosen, selected...)
	}
	a.columns = slices.DeleteFunc(a.columns, func(column *Column) bool {
		isLeftOut := !slices.Contains(chosen, column) && !slices.Contains(a.PrimaryKeys, column.Name)
		if isLeftOut {
			a.ignored = append(a.ignored, column.Name)
		}
		return isLeftOut
	})
	return nil
}

func (c *Column) allNames() []string {
	names := []string{c.Name}
	for _, side := range bothSides {
		if operand := c.On(side); operand != nil {
			names = append(names, operand.Name)
		}
	}
	return names
}

func (a *alignment) checkSelects(glob string) error {
	names := slices.Concat(a.inputs[Source].Schema.Names(), a.inputs[Target].Schema.Names())
	if len(names) == 0 || slices.Contains(names, glob) {
		return nil
	}
	isFound := false
	for _, side := range bothSides {
		selected, err := a.storedNames(side, glob)
		if err != nil {
			return err
		}
		isFound = isFound || len(selected) > 0
	}
	if isFound {
		return nil
	}
	advice := fmt.Sprintf("the nearest is %q", model.Nearest(glob, names))
	if first, _, isList := strings.Cut(glob, ","); isList && slices.Contains(names, first) {
		advice = "name each column apart, with a flag of its own"
	}
	return configErrorf("%q selects no column on either side; %s", glob, advice)
}

func (a *alignment) storedNames(side Side, glob string) ([]string, error) {
	return Select(glob, a.inputs[side].Schema.Names(), func(name string) []string { return []string{name} })
}

// checkRequiredRenames finds a rename that is the wrong way round, which would pair nothing.
func (a *alignment) checkRequiredRenames() error {
	for _, rule := range a.Rules {
		if len(rule.ColumnNames) != 1 || !slices.Contains(a.RequiredColumns, rule.RenameTo) {
			continue
		}
		names := map[Side]string{Source: rule.ColumnNames[0], Target: rule.RenameTo}
		for _, side := range bothSides {
			if found, _ := a.storedNames(side, names[side]); len(found) == 0 && len(a.inputs[side].Schema) > 0 {
				return configErrorf("cannot rename %q to %q, because %s has no column %q; "+
					"the source's name comes first", names[Source], names[Target], a.describe(side), names[side])
			}
		}
	}
	return nil
}
