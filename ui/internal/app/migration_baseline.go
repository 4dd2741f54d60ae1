package app

import (
	"context"
	"os"
	"sync"

	"driftline/catalog"
	"driftline/model/compare"
	"driftline/probe"
)

// Baselines holds the accepted differences of a migration's tables, and gathers those to save.
type Baselines struct {
	files    BaselineFiles
	accepted map[string]compare.Baseline

	mu sync.Mutex
	// found starts as the file to save, so that a table which is not compared keeps its entry.
	found map[string]compare.Baseline
}

// OpenBaselines reads a migration's baselines, and refuses a place to save them that would not do.
func OpenBaselines(ctx context.Context, files BaselineFiles, plan MigrationPlan) (_ *Baselines, err error) {
	b := &Baselines{files: files, accepted: plan.settings.AcceptedByTable, found: map[string]compare.Baseline{}}
	if files.Accept != "" {
		if b.accepted, err = catalog.LoadTableBaselines(files.Accept); err != nil {
			return nil, err
		}
	}
	if files.Save == "" {
		return b, nil
	}
	for _, pair := range plan.Pairs[:min(len(plan.Pairs), 1)] { // every pair has the same two databases
		if err := checkBaselinePath(ctx, files.Save, pair.Config); err != nil {
			return nil, err
		}
	}
	if old, missing := os.Stat(files.Save); missing == nil && old.Size() > 0 {
		if b.found, err = catalog.LoadTableBaselines(files.Save); err != nil {
			return nil, configErrorf("%v; it was left as it is, so remove it or save under another name", err)
		}
	}
	return b, nil
}

// takeOver has a table compared by the key that its accepted differences are listed under, and leaves them to apply.
func (b *Baselines) takeOver(table string, config *compare.Config) {
	if b != nil {
		config.Accepted = nil
		b.accepted[table].LendKey(&config.Settings)
	}
}

// apply notes every difference of a table, if they are to be saved, and then takes out those that are accepted.
func (b *Baselines) apply(ctx context.Context, table string, comparison *probe.Comparison) error {
	if b == nil {
		return nil
	}
	if b.files.Save != "" {
		if err := b.note(ctx, table, comparison); err != nil {
			return err
		}
	}
	if accepted, has := b.accepted[table]; has {
		return comparison.Accept(ctx, accepted)
	}
	return nil
}

func (b *Baselines) note(ctx context.Context, table string, comparison *probe.Comparison) (err error) {
	var found compare.Baseline
	differs := !comparison.Summary().IsPerfectMatch()
	if differs {
		if found, err = comparison.Baseline(ctx); err != nil {
			return err
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.found, table)
	if differs {
		b.found[table] = found
	}
	return nil
}

// Save writes the differences of every table to one file.
func (b *Baselines) Save(ctx context.Context) error {
	if err := probe.CheckOutput(ctx, b.files.Save); err != nil {
		return configErrorf("cannot save the baseline: %v", err)
	}
	return catalog.SaveTableBaselines(b.files.Save, b.found)
}
