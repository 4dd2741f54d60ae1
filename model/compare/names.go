package compare

import (
	"slices"
	"strings"
)

// looseName is what is left of a name without its letter case and outer spaces.
func looseName(name string) string { return strings.ToLower(strings.ToUpper(strings.TrimSpace(name))) }

// A nameSet finds names exactly or loosely.
type nameSet map[string][]string

func newNameSet(names []string) nameSet {
	set := nameSet{}
	for _, name := range names {
		if !set.has(name) {
			set[looseName(name)] = append(set.like(name), name)
		}
	}
	return set
}

func (s nameSet) like(name string) []string { return s[looseName(name)] }

func (s nameSet) has(name string) bool { return slices.Contains(s.like(name), name) }

// resolveName spells a name from the settings as the first of the sets that has one like it.
// A name that some set has exactly, or that none has at all, is returned as it is.
func resolveName(name string, sets ...nameSet) (string, error) {
	if slices.ContainsFunc(sets, func(set nameSet) bool { return set.has(name) }) {
		return name, nil
	}
	resolved := name
	for _, set := range slices.Backward(sets) {
		like := set.like(name)
		if len(like) > 1 {
			return "", configErrorf("the name %q is ambiguous: it could mean any of the columns %s; "+
				"spell it exactly as one of them", name, quoteNames(like))
		}
		if len(like) == 1 {
			resolved = like[0]
		}
	}
	return resolved, nil
}

// loosenNames pairs the columns whose names differ only in letter case and outer
// spaces, and respells the names in the rules and the keys as the columns have them.
func (a *alignment) loosenNames() error {
	if err := a.resolveRuleNames(); err != nil {
		return err
	}
	if err := a.pairLoosely(); err != nil {
		return err
	}
	return a.resolveKeyNames()
}

func (a *alignment) headers(side Side) []string {
	names := a.inputs[side].Schema.Names()
	for i, name := range names {
		names[i] = a.normalizeName(name)
	}
	return names
}

func (a *alignment) alignedNames(side Side) []string {
	names := a.inputs[side].Schema.Names()
	for i, name := range names {
		names[i] = a.alignedName(side, name)
	}
	return names
}

func (a *alignment) resolveRuleNames() (err error) {
	source := newNameSet(a.headers(Source))
	target := newNameSet(a.headers(Target))
	for _, rule := range a.Rules {
		if rule.renames() {
			if rule.ColumnNames[0], err = resolveName(rule.ColumnNames[0], source); err != nil {
				return err
			}
		}
	}
	a.indexNames()
	renamed := newNameSet(a.alignedNames(Source))
	for _, rule := range a.Rules {
		for i := 0; i < len(rule.ColumnNames) && !rule.renames(); i++ {
			if rule.ColumnNames[i], err = resolveName(rule.ColumnNames[i], target, renamed, source); err != nil {
				return err
			}
		}
	}
	a.indexNames()
	return nil
}

func (a *alignment) pairLoosely() error {
	sourceNames, targetNames := a.alignedNames(Source), a.alignedNames(Target)
	unpairedSource := slices.DeleteFunc(slices.Clone(sourceNames), newNameSet(targetNames).has)
	unpairedTarget := slices.DeleteFunc(targetNames, newNameSet(sourceNames).has)
	source, target := newNameSet(unpairedSource), newNameSet(unpairedTarget)
	isIgnored := func(name string) bool {
		rule, _ := a.governing(name) // addSide reports an error
		return a.rule(rule).Ignore
	}
	for _, name := range unpairedSource {
		from, to := source.like(name), target.like(name)
		if len(from) > 1 || len(to) > 1 {
			from = slices.DeleteFunc(slices.Clone(from), isIgnored)
			to = slices.DeleteFunc(slices.Clone(to), isIgnored)
		}
		switch {
		case len(from) == 0 || len(to) == 0:
		case len(from) > 1 || len(to) > 1:
			return configErrorf("the column names are ambiguous: %s of %s and %s of %s differ only in letter case "+
				"or outer spaces; pair two of them with rename_to (for diff, --rename), or ignore the others",
				quoteNames(from), a.describe(Source), quoteNames(to), a.describe(Target))
		default:
			a.looseTo[from[0]], a.looseFrom[to[0]] = to[0], from[0]
		}
	}
	return nil
}

func (a *alignment) resolveKeyNames() error {
	target := newNameSet(a.alignedNames(Target))
	for i, key := range a.PrimaryKeys {
		resolved, isPaired := a.looseTo[key]
		if !isPaired {
			var err error
			if resolved, err = resolveName(key, target, newNameSet(a.alignedNames(Source))); err != nil {
				return err
			}
		}
		if slices.Contains(a.PrimaryKeys[:i], resolved) {
			return configErrorf("primary_keys lists the column %q twice", resolved)
		}
		a.PrimaryKeys[i] = resolved
	}
	return nil
}

// namePairing says how a column's two names were paired, if they were paired loosely.
func (a *alignment) namePairing(column Column) (Pairing, bool) {
	from, isLoose := a.looseFrom[column.Name]
	how := "by letter case and outer spaces"
	switch {
	case strings.TrimSpace(from) == strings.TrimSpace(column.Name):
		how = "by outer spaces"
	case strings.EqualFold(from, column.Name):
		how = "by letter case"
	}
	return Pairing{Column: column.Name, Source: column.Source.Name, Target: column.Target.Name, How: how}, isLoose
}
