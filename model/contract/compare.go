package contract

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Compare judges the selected tables of a project against what observer sees.
// What cannot be read is a finding or a problem; an error means that the
// project and the options leave a source without a target.
func Compare(project *Project, opts Options, observer Observer) (Report, error) {
	if err := checkTargets(project, opts.From); err != nil {
		return Report{}, err
	}
	s := selection{opts, project}
	sources := slices.DeleteFunc(slices.Clone(project.Sources), func(source *Source) bool { return !s.needs(source) })

	groups := make([]group, len(sources))
	var plans []*plan
	for i, listing := range observer.List(sources) {
		groups[i] = s.plan(sources[i].list(listing))
		plans = append(plans, groups[i].plans...)
	}
	s.read(plans, observer)

	report := Report{From: opts.From, Warnings: project.Warnings}
	var unadopted []Problem
	for _, g := range groups {
		taken := slices.DeleteFunc(slices.Clone(g.plans), func(p *plan) bool { return !s.takes(p) })
		s.addProblems(&report, g, len(taken) > 0)
		for _, p := range taken {
			if len(p.problems) > 0 {
				continue
			}
			foreign := opts.Propose && s.loadsElsewhere(p)
			table := p.judge(opts.Propose && !foreign, opts.Overwrite)
			report.Tables = append(report.Tables, table)
			if foreign {
				unadopted = append(unadopted, problemf(
					"%s: not adopted: its own target is another kind of warehouse than --from %s, "+
						"whose types it may not take", table.Resource, opts.From))
			}
		}
	}
	report.Problems = slices.Concat(report.Problems, s.misses(plans), unadopted)
	return report, nil
}

func checkTargets(project *Project, from string) error {
	targets := strings.Join(slices.Sorted(maps.Keys(project.Targets)), ", ")
	if from != "" {
		if project.Targets[from] == nil {
			return fmt.Errorf("--from %s is not a target in sqlload.toml (it has: %s)", from, targets)
		}
		return nil
	}
	for _, source := range project.Sources {
		if source.Target == "" && source.Err == nil {
			return fmt.Errorf("[sources.%s] has no target; "+
				"set its destination, or default_target (sqlload.toml has: %s)", source.Name, targets)
		}
	}
	return nil
}

// A group is a source with a plan for each of its tables.
type group struct {
	listed
	plans []*plan
}

func (s selection) plan(l listed) group {
	target := s.project.Targets[l.Target]
	if s.From != "" {
		target = s.project.Targets[s.From]
	}
	g := group{listed: l}
	for _, table := range l.tables {
		g.plans = append(g.plans, newPlan(l.Source, target, table))
	}
	return g
}

func (s selection) loadsElsewhere(p *plan) bool {
	own := s.project.Targets[p.source.Target]
	return own != nil && own.Warehouse != p.target.Warehouse
}

// read observes the selected tables, and any other whose name depends on what exists.
func (s selection) read(plans []*plan, observer Observer) {
	plans = slices.DeleteFunc(slices.Clone(plans), func(p *plan) bool {
		return len(p.places) == 1 && (len(p.problems) > 0 || !s.takes(p))
	})
	var relations []Relation
	for _, p := range plans {
		for _, place := range p.places {
			relations = append(relations, place.relation)
		}
	}
	lives := observer.Read(relations)
	for _, p := range plans {
		at := max(0, slices.IndexFunc(lives[:len(p.places)], func(live Live) bool { return !live.Missing }))
		p.live, lives = lives[at], lives[len(p.places):]
		p.places = p.places[at : at+1]
	}
}

// addProblems adds all of a source's problems if any of its tables is selected.
func (s selection) addProblems(report *Report, g group, hasSelected bool) {
	if g.failure != nil && (hasSelected || s.mayWant(g.Source)) {
		report.Problems = append(report.Problems, problemf("[sources.%s]: %v", g.Name, g.failure))
	}
	// Report a source that has no table left, or it would pass with nothing checked.
	if lostAll := len(g.plans) == 0 && s.wantsWhole(g.Source); !hasSelected && !lostAll {
		return
	}
	for _, p := range g.plans {
		report.Problems = append(report.Problems, p.problems...)
	}
	for _, key := range g.unmatched {
		report.Problems = append(report.Problems, problemf(
			"%s: listed under [sources.%s.tables] but not found in the source (or not selected by include/exclude)",
			key, g.Name))
	}
}
