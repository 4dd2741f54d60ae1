package app

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"driftline/catalog"
	"driftline/model"
	"driftline/model/compare"
	"driftline/model/report"
	"driftline/probe"
)

// A Pairing is the tables of two databases, paired by exact name.
type Pairing struct {
	// Configs has a comparison for each of Migration's Tables, none of which has run yet.
	Configs []compare.Config
	Migration
}

// PairTables pairs the tables that two "#*" locators cover, and keys each pair by its
// primary key. A pair that declares none takes fallbackKey, if it has those columns.
func (a *App) PairTables(
	ctx context.Context, source, target catalog.Locator, fallbackKey []string,
) (p Pairing, _ error) {
	sources, err := a.tablesByName(ctx, source)
	if err != nil {
		return p, err
	}
	targets, err := a.tablesByName(ctx, target)
	if err != nil {
		return p, err
	}
	all := maps.Clone(sources)
	maps.Copy(all, targets)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		from, inSource := sources[name]
		to, inTarget := targets[name]
		key := keyOfPair(from, to, fallbackKey)
		switch {
		case (!inSource || isView(from)) && (!inTarget || isView(to)):
			p.Views = append(p.Views, name)
		case !inTarget:
			p.SourceOnly = append(p.SourceOnly, name)
		case !inSource:
			p.TargetOnly = append(p.TargetOnly, name)
		case len(key) == 0:
			p.Unkeyed = append(p.Unkeyed, name)
		default:
			config := compare.Config{
				Source:   source.Table(from.Name).Source(),
				Target:   target.Table(to.Name).Source(),
				Settings: compare.DiffSettings(key...),
			}
			p.Configs = append(p.Configs, config)
			p.Tables = append(p.Tables, ComparisonOf(name, config))
		}
	}
	if len(p.Views) == len(all) {
		return p, &compare.ConfigError{
			Message: "neither side has a table there, so there is nothing to compare; " +
				"check the schema's name and its letter case",
		}
	}
	return p, nil
}

func isView(table model.Table) bool {
	return table.Kind == model.View || table.Kind == model.MaterializedView
}

// tablesByName leaves a table's schema out of its name if that is the one named, or the default.
func (a *App) tablesByName(ctx context.Context, locator catalog.Locator) (map[string]model.Table, error) {
	database := locator.Source().Connection
	tables, err := a.prober.Tables(ctx, database)
	if err != nil {
		return nil, &compare.ConnectorError{Message: fmt.Sprintf("cannot list the tables of %s: %v", database, err)}
	}
	byName := map[string]model.Table{}
	for _, table := range tables {
		name := table.Name
		if table.InDefaultSchema || locator.Schema() != "" {
			name = name[len(name)-1:]
		}
		if locator.Covers(table) {
			byName[name.String()] = table
		}
	}
	return byName, nil
}

// keyOfPair prefers a key whose columns both tables have. Failing that, a
// declared key is still returned, so that the comparison says which column is missing.
func keyOfPair(source, target model.Table, fallback []string) []string {
	isAbsent := func(column string) bool { return source.Schema.Index(column) < 0 || target.Schema.Index(column) < 0 }
	for _, key := range [][]string{source.PrimaryKey, target.PrimaryKey, fallback} {
		if len(key) > 0 && !slices.ContainsFunc(key, isAbsent) {
			return key
		}
	}
	if len(source.PrimaryKey) > 0 {
		return source.PrimaryKey
	}
	return target.PrimaryKey
}

// A RowPicker chooses the differing rows that outlive a comparison.
type RowPicker func(context.Context, *probe.Comparison) ([]compare.Row, error)

// CompareTables runs a pairing's comparisons, a few at once, which share the memory limit.
// One that fails stops no other. The error is that of ctx.
func (a *App) CompareTables(
	ctx context.Context, p Pairing, opts probe.CompareOptions, pick RowPicker,
) (Migration, error) {
	const mostAtOnce, leastMemoryEach = 4, 256 << 20
	jobs := int64(max(1, min(mostAtOnce, len(p.Configs))))
	if opts.MemoryLimit > 0 {
		jobs = max(1, min(jobs, opts.MemoryLimit/leastMemoryEach))
		opts.MemoryLimit /= jobs
	}
	migration := p.Migration
	migration.Tables = slices.Clone(p.Tables)
	progress := tablesProgress{report: opts.Progress, read: make([]compare.Progress, len(p.Configs))}
	slots := make(chan struct{}, jobs)
	var running sync.WaitGroup
	for i, config := range p.Configs {
		slots <- struct{}{}
		if ctx.Err() != nil {
			break
		}
		running.Go(func() {
			defer func() { <-slots }()
			own, table := opts, &migration.Tables[i]
			own.Progress = func(now compare.Progress) { progress.change(func() { progress.read[i] = now }) }
			if opts.Log != nil {
				own.Log = opts.Log.With("table", table.Path)
			}
			if err := a.compareTable(ctx, config, own, pick, table); err != nil {
				table.Error = FailureOf(err)
			}
			progress.change(func() { progress.done++ })
		})
	}
	running.Wait()
	return migration, ctx.Err()
}

func (a *App) compareTable(
	ctx context.Context, config compare.Config, opts probe.CompareOptions, pick RowPicker, table *report.Comparison,
) error {
	comparison, err := a.CompareRows(ctx, config, opts)
	if err != nil {
		return err
	}
	defer comparison.Close()
	if table.Rows, err = pick(ctx, comparison); err == nil {
		table.Summary = new(comparison.Summary())
	}
	return err
}

// tablesProgress adds up the progress of many comparisons.
type tablesProgress struct {
	report func(compare.Progress)
	mu     sync.Mutex
	read   []compare.Progress
	done   int
}

func (p *tablesProgress) change(apply func()) {
	if p.report == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	apply()
	total := compare.Progress{Stage: fmt.Sprintf("%d of %d tables", p.done, len(p.read))}
	for _, one := range p.read {
		total.SourceRows = total.SourceRows + one.SourceRows
		total.TargetRows = total.TargetRows + one.TargetRows
	}
	p.report(total)
}
