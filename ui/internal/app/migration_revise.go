package app

import (
	"errors"
	"reflect"
	"slices"

	"driftline/model/compare"
	"driftline/model/report"
	"driftline/ui/internal/output/plain"
)

// For makes a revision one of a table of the plan.
func (p MigrationPlan) For(table string, r Revision) Revision {
	r.Table, r.listedAs = table, p.settingsOf(table).Name
	r.Words += " in " + plain.Name(table)
	return r
}

// LeavingOut excludes a table that only one side has.
func (p MigrationPlan) LeavingOut(table string) (Revision, error) {
	r := Revision{Words: "left out the table " + plain.Name(table), leftOut: &table}
	if p.databases == nil {
		return r, errors.New("only one build has this model; dbt diff --exclude leaves it out")
	}
	before, _ := p.Revised(nil) // it has been planned once
	after, err := p.Revised([]Revision{r})
	if err == nil && len(after.Scope.Excluded) != len(before.Scope.Excluded)+1 {
		err = errors.New("its name selects other tables too, so it cannot be left out alone")
	}
	return r, err
}

// RevisedScope is the plan's Scope once the revisions have left their tables out.
func (p MigrationPlan) RevisedScope(revisions []Revision) report.Migration {
	scope := p.Scope
	for _, r := range revisions {
		if r.leftOut == nil || slices.Contains(scope.Excluded, *r.leftOut) {
			continue
		}
		isLeftOut := func(table string) bool { return table == *r.leftOut }
		scope.SourceOnly = slices.DeleteFunc(slices.Clone(scope.SourceOnly), isLeftOut)
		scope.TargetOnly = slices.DeleteFunc(slices.Clone(scope.TargetOnly), isLeftOut)
		scope.Excluded = append(slices.Clip(scope.Excluded), *r.leftOut)
	}
	return scope
}

func (p MigrationPlan) settingsOf(table string) compare.TableSettings {
	for _, settings := range p.settings.Tables {
		if settings.Name == table {
			return settings
		}
	}
	for _, settings := range p.settings.Tables { // which is slow, so the exact name goes first
		if name, _ := findTable(p.databases.source, settings.Name, compare.Source); name == table {
			return settings
		}
	}
	return compare.TableSettings{}
}

// OwnFilters returns those of a table that a revision would replace.
func (p MigrationPlan) OwnFilters(table string) (source, target string) {
	if p.databases != nil {
		settings := p.settingsOf(table)
		return settings.SourceWhere, settings.TargetWhere
	}
	config := p.ConfigsByName()[table]
	return config.Source.Where, config.Target.Where
}

// Revised plans the same tables again, with revisions. It reads nothing.
func (p MigrationPlan) Revised(revisions []Revision) (MigrationPlan, error) {
	if p.databases != nil {
		Revise(&p.settings, revisions)
		return p.databases.Plan(p.settings)
	}
	p.Pairs = slices.Clone(p.Pairs) // of two dbt builds, which no settings describe
	for i, pair := range p.Pairs {
		p.Pairs[i].Config = Revised(pair.Config, slices.DeleteFunc(slices.Clone(revisions), func(r Revision) bool {
			return r.Table != "" && r.Table != pair.Name
		}))
	}
	return p, nil
}

// With plans again under other settings, and reports false if they are not about the same tables.
func (p MigrationPlan) With(settings compare.Migration) (_ MigrationPlan, ok bool) {
	sides := func(m compare.Migration) []any { return []any{m.Source, m.SourceSchema, m.Target, m.TargetSchema} }
	if !reflect.DeepEqual(sides(settings), sides(p.settings)) {
		return p, false
	}
	other, err := p.databases.Plan(settings)
	other.Scope.Path = p.Scope.Path
	return other, err == nil && reflect.DeepEqual(other.Scope, p.Scope)
}

// ConfigsByName has the comparison of each pair.
func (p MigrationPlan) ConfigsByName() map[string]compare.Config {
	configs := make(map[string]compare.Config, len(p.Pairs))
	for _, pair := range p.Pairs {
		configs[pair.Name] = pair.Config
	}
	return configs
}

// IsSameComparison reports whether two configurations give one result, wherever their baselines are kept.
func IsSameComparison(a, b compare.Config) bool {
	a.Baseline = b.Baseline
	return reflect.DeepEqual(a, b)
}

// BaselineName is that of the migration's baseline, or "".
func (p MigrationPlan) BaselineName() string { return p.settings.Baseline }
