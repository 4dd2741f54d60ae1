package app

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"driftline/model"
	"driftline/model/compare"
	"driftline/ui/internal/output/plain"
)

// Databases holds the tables of a migration's two sides, by their names in reports.
type Databases struct {
	source, target map[string]model.Table
	// everyTable also has those of the schemas that were not asked for.
	everyTable map[compare.Side][]model.Table
}

// ListTables reads the catalogs of a migration's two sides.
func (a *App) ListTables(ctx context.Context, migration compare.Migration) (Databases, error) {
	var source, target []model.Table
	var sourceErr, targetErr error
	var listing sync.WaitGroup
	listing.Go(func() { source, sourceErr = a.tablesIn(ctx, migration.Source.Connection, migration.SourceSchema) })
	target, targetErr = a.tablesIn(ctx, migration.Target.Connection, migration.TargetSchema)
	listing.Wait()
	return Databases{
		source:     tablesByName(source, migration.SourceSchema),
		target:     tablesByName(target, migration.TargetSchema),
		everyTable: map[compare.Side][]model.Table{compare.Source: source, compare.Target: target},
	}, cmp.Or(ctx.Err(), sourceErr, targetErr)
}

func (a *App) tablesIn(ctx context.Context, database model.Connection, schema string) ([]model.Table, error) {
	tables, err := a.prober.TablesIn(ctx, database, schema)
	if err != nil {
		return nil, compare.ConnectorErrorf("cannot list the tables of %s: %s", database,
			plain.Message(err))
	}
	return tables, nil
}

// tablesByName leaves a table's schema out of its name if that is the one named, or the default.
// A partition is left to its parent.
func tablesByName(tables []model.Table, onlySchema string) map[string]model.Table {
	byName := map[string]model.Table{}
	for _, table := range tables {
		name := table.Name
		_, schema, _ := name.Parts()
		if table.Kind == model.Partition || onlySchema != "" && schema != onlySchema {
			continue
		}
		if table.InDefaultSchema || onlySchema != "" {
			name = name[len(name)-1:]
		}
		byName[name.String()] = table
	}
	return byName
}

// A namedPair is a table's names on the two sides. A side that lacks it has none.
type namedPair struct {
	source, target string
	// how says how two names that differ were paired.
	how      string
	settings compare.TableSettings
}

func (p namedPair) name() string { return cmp.Or(p.source, p.target) }

func (p namedPair) names() []string {
	return slices.DeleteFunc([]string{p.source, p.target}, func(name string) bool { return name == "" })
}

// selectTables returns the pairs that any of the globs selects, by name. A glob that selects none is an error.
func selectTables(pairs []namedPair, globs []string) (map[string]bool, error) {
	chosen := map[string]bool{}
	for _, glob := range globs {
		selected, err := compare.Select(glob, pairs, namedPair.names)
		if err != nil {
			return nil, err
		}
		if len(selected) == 0 {
			var known []string
			for _, pair := range pairs {
				known = append(known, pair.names()...)
			}
			return nil, configErrorf("%q selects no table on either side%s", glob, nearest(glob, known))
		}
		for _, pair := range selected {
			chosen[pair.name()] = true
		}
	}
	return chosen, nil
}

// pairNames pairs tables as the settings say, then by exact name, then by letter case. The pairs are in order of name.
func (d Databases) pairNames(migration compare.Migration) ([]namedPair, error) {
	bySource := map[string]*namedPair{}
	for name := range d.source {
		bySource[name] = &namedPair{source: name}
	}
	unpaired := maps.Clone(d.target)
	if err := d.applySettings(migration.Tables, bySource, unpaired); err != nil {
		return nil, err
	}
	for name, pair := range bySource {
		if _, has := unpaired[name]; has && pair.target == "" {
			pair.target = name
			delete(unpaired, name)
		}
	}
	if migration.LooseNames {
		pairByLetterCase(bySource, unpaired)
	}
	var pairs []namedPair
	for _, pair := range bySource {
		pairs = append(pairs, *pair)
	}
	for name := range unpaired {
		pairs = append(pairs, namedPair{target: name})
	}
	slices.SortFunc(pairs, func(a, b namedPair) int {
		return cmp.Or(strings.Compare(a.name(), b.name()), strings.Compare(b.source, a.source))
	})
	return pairs, nil
}

func (d Databases) applySettings(
	tables []compare.TableSettings, bySource map[string]*namedPair, unpaired map[string]model.Table,
) error {
	for _, settings := range tables {
		name, err := findTable(d.source, settings.Name, compare.Source)
		if err != nil {
			return err
		}
		pair := bySource[name]
		if pair.settings.Name != "" {
			return configErrorf("%q and %q are the same table; keep one of them", pair.settings.Name, settings.Name)
		}
		pair.settings = settings
		if settings.Target == "" {
			continue
		}
		if pair.target, err = findTable(d.target, settings.Target, compare.Target); err != nil {
			return err
		}
		pair.how = "as configured"
		delete(unpaired, pair.target)
	}
	return nil
}

// pairByLetterCase pairs two names only if no third is spelled with the same letters.
func pairByLetterCase(bySource map[string]*namedPair, unpaired map[string]model.Table) {
	letters := func(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
	sources, targets := map[string][]*namedPair{}, map[string][]string{}
	for name, pair := range bySource {
		if pair.target == "" {
			sources[letters(name)] = append(sources[letters(name)], pair)
		}
	}
	for name := range unpaired {
		targets[letters(name)] = append(targets[letters(name)], name)
	}
	for spelling, pairs := range sources {
		if names := targets[spelling]; len(pairs) == 1 && len(names) == 1 {
			pairs[0].target, pairs[0].how = names[0], "by letter case"
			delete(unpaired, names[0])
		}
	}
}

// findTable takes a name as it is spelled, or else in another letter case.
func findTable(tables map[string]model.Table, name string, side compare.Side) (string, error) {
	all := slices.Sorted(maps.Keys(tables))
	if slices.Contains(all, name) {
		return name, nil
	}
	found, err := compare.Select(name, all, asNames)
	switch {
	case err != nil:
		return "", err
	case len(found) == 0 || compare.IsGlob(name):
		return "", configErrorf("the %s has no table %q%s", side, name, nearest(name, all))
	}
	return found[0], nil
}

func asNames(name string) []string { return []string{name} }

func nearest(name string, known []string) string {
	if near := model.Nearest(name, known); near != "" {
		return fmt.Sprintf("; the nearest is %q", near)
	}
	return ""
}

func configErrorf(format string, args ...any) error {
	return &compare.ConfigError{Message: fmt.Sprintf(format, args...)}
}
