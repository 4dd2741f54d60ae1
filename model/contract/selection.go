package contract

import (
	"maps"
	"slices"

	"driftline/model"
)

// A selection is the selectors and exclusions of one run.
type selection struct {
	Options
	project *Project
}

func (s selection) namesSource(selector string) bool {
	return slices.ContainsFunc(s.project.Sources, func(source *Source) bool { return source.Name == selector })
}

func (s selection) onlySources(selectors []string) bool {
	return !slices.ContainsFunc(selectors, func(selector string) bool { return !s.namesSource(selector) })
}

// wantsWhole reports whether a source is selected as a whole.
func (s selection) wantsWhole(source *Source) bool {
	return !slices.Contains(s.Exclude, source.Name) && (len(s.Select) == 0 || slices.Contains(s.Select, source.Name))
}

// mayWant reports whether a source could hold a selected table, so that failing to list it counts.
func (s selection) mayWant(source *Source) bool {
	return s.wantsWhole(source) || !slices.Contains(s.Exclude, source.Name) && !s.onlySources(s.Select)
}

// needs reports whether a source's tables bear on the report. The others are never contacted.
func (s selection) needs(source *Source) bool {
	if s.wantsWhole(source) || !s.onlySources(s.Select) || !s.onlySources(s.Exclude) {
		return true
	}
	// A table that is named freely may share its name with a selected source.
	namesFreely := source.Kind == PythonSource || source.NameTemplate != "" ||
		slices.ContainsFunc(slices.Collect(maps.Values(source.Entries)), func(e Entry) bool {
			return e.Name != "" || e.HasSQL
		})
	return namesFreely && !slices.Contains(s.Exclude, source.Name)
}

// names lists what a selector may call a table, its source aside.
func (p *plan) names() []string {
	return []string{p.places[0].resource, p.places[0].relation.Name, p.key}
}

func (s selection) takes(p *plan) bool {
	names := append(p.names(), p.source.Name)
	named := func(selector string) bool { return slices.Contains(names, selector) }
	return (len(s.Select) == 0 || slices.ContainsFunc(s.Select, named)) && !slices.ContainsFunc(s.Exclude, named)
}

// misses reports each selector and exclusion that names nothing.
func (s selection) misses(plans []*plan) (problems []Problem) {
	selectors := slices.Concat(s.Select, s.Exclude)
	if len(selectors) == 0 {
		return nil
	}
	var names []string
	for _, p := range plans {
		names = append(names, p.names()...)
	}
	for _, source := range s.project.Sources {
		names = append(names, source.Name)
	}
	for _, selector := range selectors {
		switch {
		case len(names) == 0:
			problems = append(problems, problemf("no table matches %s", selector))
		case !slices.Contains(names, selector):
			problems = append(problems, problemf("no table matches %s; did you mean %s?",
				selector, model.Nearest(selector, names)))
		}
	}
	return problems
}
