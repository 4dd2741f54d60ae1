package compare

import (
	"fmt"
	"slices"
	"strings"

	"driftline/model"
)

// An Input is one side's schema, with what its reader learned from the values.
type Input struct {
	Schema model.Schema
	// Label names the side in messages; it may be empty.
	Label string
	// Untyped marks a text file with no rows. It takes the other side's types,
	// and its columns too if it has none.
	Untyped bool
	// Digits has an entry for each integer column that can be read as the text
	// it was written in, true if that holds a value such as 007.
	Digits map[string]bool
}

// An alignment is the columns of both sides paired by name, source order first.
type alignment struct {
	*ruleBook
	inputs  map[Side]Input
	columns []*Column
	byName  map[string]*Column
	ignored []string
}

func align(settings Settings, source, target Input) (*alignment, error) {
	book, err := newRuleBook(settings)
	if err != nil {
		return nil, err
	}
	a := &alignment{
		ruleBook: book,
		inputs:   map[Side]Input{Source: source, Target: target},
		byName:   map[string]*Column{},
	}
	if a.LooseNames {
		if err := a.loosenNames(); err != nil {
			return nil, err
		}
	}
	for _, side := range bothSides {
		if err := a.addSide(side); err != nil {
			return nil, err
		}
	}
	a.lendColumns()
	for _, side := range bothSides {
		if err := a.checkKeys(side); err != nil {
			return nil, err
		}
	}
	return a, a.checkMode()
}

var bothSides = [...]Side{Source, Target}

func (a *alignment) addSide(side Side) error {
	headers := map[string]string{}
	for i, stored := range a.inputs[side].Schema {
		if normal := a.normalizeName(stored.Name); !keepFirst(headers, normal, stored.Name) {
			return configErrorf("the columns %q and %q of %s are both called %q; rename one where it is stored, "+
				"or turn off normalize_column_names",
				headers[normal], stored.Name, a.describe(side), normal)
		}
		name := a.alignedName(side, stored.Name)
		rule, err := a.governing(name)
		if err != nil {
			return err
		}
		if a.rule(rule).Ignore {
			if !slices.Contains(a.ignored, name) {
				a.ignored = append(a.ignored, name)
			}
			continue
		}
		if err := checkDepth(stored.Type, 0, 0); err != nil {
			return configErrorf("the column %q of %s %v; ignore it, or convert it to text where it is read",
				stored.Name, a.describe(side), err)
		}
		column := a.column(name, rule)
		if other := column.On(side); other != nil {
			return configErrorf("rename_to leaves the source with two columns called %q, from %q and %q; "+
				"ignore or rename one of them", name, other.Name, stored.Name)
		}
		column.set(side, &Operand{Name: stored.Name, Index: i, Read: plainType(stored.Type)})
	}
	return nil
}

func (a *alignment) column(name string, rule int) *Column {
	if a.byName[name] == nil {
		a.byName[name] = &Column{Name: name, Rule: rule}
		a.columns = append(a.columns, a.byName[name])
	}
	return a.byName[name]
}

func (c *Column) set(side Side, operand *Operand) {
	if side == Source {
		c.Source = operand
	} else {
		c.Target = operand
	}
}

// lendColumns gives a side such as "[]" the other side's columns, or if that has none either, the keys.
func (a *alignment) lendColumns() {
	isBlank := func(side Side) bool { return a.inputs[side].Untyped && len(a.inputs[side].Schema) == 0 }
	if isBlank(Source) && isBlank(Target) {
		for _, key := range a.PrimaryKeys {
			a.column(key, -1)
		}
	}
	for _, side := range bothSides {
		if isBlank(side) {
			for i, column := range a.columns {
				column.set(side, &Operand{Name: column.Name, Index: i, Read: textType})
			}
		}
	}
}

func (a *alignment) checkKeys(side Side) error {
	names := a.names(func(c *Column) bool { return c.On(side) != nil })
	for _, key := range a.PrimaryKeys {
		if slices.Contains(names, key) {
			continue
		}
		advice := "its columns are " + quoteNames(names)
		sameLetters := func(name string) bool {
			return strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(key))
		}
		if slices.Contains(a.ignored, key) {
			advice = "a rule ignores it"
		} else if renamed, ok := a.renameTo[key]; ok && side == Source && slices.Contains(names, renamed) {
			advice = fmt.Sprintf("a rule renames it, so list it as %q", renamed)
		} else if i := slices.IndexFunc(names, sameLetters); i >= 0 && !a.LooseNames {
			advice = fmt.Sprintf("it has %q, which normalize_column_names: true would take for the key", names[i])
		} else if first, _, isList := strings.Cut(key, ","); isList && slices.Contains(names, first) {
			advice = "name each column of the key apart, as in -k a -k b or primary_keys: [a, b]"
		} else if len(names) == 0 {
			advice = "it has no columns"
		}
		return configErrorf("the primary key %q is not a column of %s: %s", key, a.describe(side), advice)
	}
	return nil
}

func (a *alignment) checkMode() error {
	var faults []string
	forbid := func(side Side, modes ...SchemaMode) {
		if names := a.onlyIn(side); len(names) > 0 && slices.Contains(modes, a.SchemaMode) {
			faults = append(faults, fmt.Sprintf("only %s has %s", a.describe(side), quoteNames(names)))
		}
	}
	forbid(Source, Exact, AllowAdditions)
	forbid(Target, Exact, AllowRemovals)
	if len(faults) > 0 {
		return configErrorf("schema_mode is %s, but %s", a.SchemaMode, strings.Join(faults, ", and "))
	}
	return nil
}

func (a *alignment) onlyIn(side Side) []string {
	return a.names(func(c *Column) bool { return c.On(side.other()) == nil })
}

func (a *alignment) names(keep func(*Column) bool) []string {
	var names []string
	for _, column := range a.columns {
		if keep(column) {
			names = append(names, column.Name)
		}
	}
	return names
}

func (a *alignment) describe(side Side) string {
	if label := a.inputs[side].Label; label != "" {
		return fmt.Sprintf("the %s (%s)", side, label)
	}
	return "the " + string(side)
}

func (s Side) other() Side {
	if s == Source {
		return Target
	}
	return Source
}

// FindsKeys reports whether a side with this header would have every primary key.
func (s Settings) FindsKeys(side Side, header []string) bool {
	book, err := newRuleBook(s)
	if err != nil {
		return false
	}
	for _, key := range book.PrimaryKeys {
		isKey := func(name string) bool {
			name = book.alignedName(side, name)
			return name == key || s.LooseNames && looseName(name) == looseName(key)
		}
		if !slices.ContainsFunc(header, isKey) {
			return false
		}
	}
	return true
}
