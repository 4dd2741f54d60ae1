package app

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"driftline/model/compare"
	"driftline/model/report"
	"driftline/probe"
)

// MigrationOptions say how [App.RunMigration] compares each table, and what it keeps of it.
type MigrationOptions struct {
	// Compare bounds all the tables together. Its Progress is told of their sum.
	Compare probe.CompareOptions
	// Settle is how long each table's differing keys are read again, until they agree.
	Settle time.Duration
	// Baselines, if set, takes the accepted differences out, and gathers those to save.
	Baselines *Baselines
	// HideValues keeps every value of a row out of the summaries and the errors.
	HideValues bool
	// Pick, if set, chooses the differing rows that the result keeps.
	Pick RowPicker
	// Visit, if set, is given each finished comparison before it is closed, by several goroutines at once.
	// An error fails that table.
	Visit func(context.Context, TablePair, *probe.Comparison) error
	// Done, if set, is told of each table that finishes or fails, by one goroutine at once.
	Done func(report.Comparison)
}

// A RowPicker chooses the differing rows that outlive a comparison.
type RowPicker func(context.Context, *probe.Comparison) ([]compare.Row, error)

// RunMigration compares a plan's pairs, a few at once. One that fails stops no other.
// If ctx ends, the outcome has the results so far and is incomplete.
func (a *App) RunMigration(ctx context.Context, plan MigrationPlan, opts MigrationOptions) report.Migration {
	const mostAtOnce, mostSettling, leastMemoryEach = 4, 12, 256 << 20
	jobs := int64(max(1, min(mostAtOnce, len(plan.Pairs))))
	if opts.Compare.MemoryLimit > 0 {
		jobs = max(1, min(jobs, opts.Compare.MemoryLimit/leastMemoryEach))
		opts.Compare.MemoryLimit /= jobs
	}
	opts.Compare.Catalogs = a.prober.ReadCatalogs(ctx, plan.Configs(), plan.leftOut...)
	run := migrationRun{app: a, opts: opts, outcome: plan.Unfinished(), reading: map[string]compare.Progress{}}
	slots := make(chan struct{}, jobs)
	if opts.Compare.MemoryLimit == 0 { // a table that waits keeps its rows in memory
		run.settling = make(chan struct{}, mostSettling)
	}
	var running sync.WaitGroup
	for _, pair := range plan.Pairs {
		slots <- struct{}{}
		if ctx.Err() != nil {
			break
		}
		running.Go(func() {
			leaveSlot := sync.OnceFunc(func() { <-slots })
			defer leaveSlot()
			run.table(ctx, pair, leaveSlot)
		})
	}
	running.Wait()
	return run.outcome
}

// Configs lists the comparisons of the pairs that can run.
func (p MigrationPlan) Configs() (configs []compare.Config) {
	for _, pair := range p.Pairs {
		if pair.Err == nil {
			configs = append(configs, pair.Config)
		}
	}
	return configs
}

type migrationRun struct {
	app  *App
	opts MigrationOptions
	// settling has a place for each table that may wait out of its slot, so that the waits overlap.
	settling chan struct{}

	mu      sync.Mutex
	outcome report.Migration
	// reading has the progress of the tables in hand, and finished the sum of the others.
	reading  map[string]compare.Progress
	finished compare.Progress
	done     int
}

func (r *migrationRun) table(ctx context.Context, pair TablePair, leaveSlot func()) {
	r.progress(pair.Name, compare.Progress{})
	result := ComparisonOf(pair.Name, pair.Config)
	if err := r.compare(ctx, pair, &result, leaveSlot); err != nil {
		if ctx.Err() != nil {
			return // it stays unfinished
		}
		result.Error = FailureOf(err)
		if r.opts.HideValues {
			result.Error = FailureWithoutValues(err)
		}
	} else if r.opts.HideValues {
		result.Summary.Examples = nil
	}
	r.finish(result)
}

func (r *migrationRun) compare(ctx context.Context, pair TablePair, result *report.Comparison, leaveSlot func()) error {
	if pair.Err != nil {
		return pair.Err
	}
	opts := r.opts.Compare
	opts.Progress = func(now compare.Progress) { r.progress(pair.Name, now) }
	if opts.Log != nil {
		opts.Log = opts.Log.With("table", pair.Name)
	}
	r.opts.Baselines.takeOver(pair.Name, &pair.Config)
	comparison, err := r.app.CompareRows(ctx, pair.Config, opts)
	if err != nil {
		return err
	}
	defer comparison.Close()
	if err := r.settle(ctx, comparison, leaveSlot); err != nil {
		return err
	}
	if err := r.opts.Baselines.apply(ctx, pair.Name, comparison); err != nil {
		return err
	}
	if r.opts.Visit != nil {
		if err := r.opts.Visit(ctx, pair, comparison); err != nil {
			return err
		}
	}
	if r.opts.Pick != nil {
		if result.Rows, err = r.opts.Pick(ctx, comparison); err != nil {
			return err
		}
	}
	result.Summary = new(comparison.Summary())
	return nil
}

func (r *migrationRun) settle(ctx context.Context, comparison *probe.Comparison, leaveSlot func()) error {
	if r.opts.Settle == 0 || comparison.Summary().IsPerfectMatch() {
		return nil
	}
	select {
	case r.settling <- struct{}{}:
		defer func() { <-r.settling }()
		leaveSlot()
	default:
	}
	return comparison.Settle(ctx, r.opts.Settle)
}

func (r *migrationRun) finish(result report.Comparison) {
	r.mu.Lock()
	defer r.mu.Unlock()
	RecordTable(&r.outcome, result)
	r.done++
	r.finished.SourceRows += r.reading[result.Path].SourceRows
	r.finished.TargetRows += r.reading[result.Path].TargetRows
	delete(r.reading, result.Path)
	if r.opts.Done != nil {
		r.opts.Done(result)
	}
	r.tellProgress()
}

func (r *migrationRun) progress(table string, now compare.Progress) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reading[table] = now
	r.tellProgress()
}

func (r *migrationRun) tellProgress() {
	if r.opts.Compare.Progress == nil {
		return
	}
	total := r.finished
	var names []string
	for name, table := range r.reading {
		names = append(names, name)
		total.SourceRows += table.SourceRows
		total.TargetRows += table.TargetRows
	}
	slices.Sort(names)
	total.Stage = fmt.Sprintf("%d of %d tables", r.done, len(r.outcome.Tables))
	if len(names) > 0 {
		total.Stage += ", now " + strings.Join(names, ", ")
	}
	r.opts.Compare.Progress(total)
}
