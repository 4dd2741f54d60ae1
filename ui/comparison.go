package ui

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"driftline/model/compare"
	"driftline/model/report"
	"driftline/probe"
	"driftline/ui/internal/app"
)

// Each comparison takes every core, so few run at once.
const concurrentComparisons = 2

// A result that can page through all its rows holds an engine and files. So only
// the latest few tables of a migration do, and the others keep their first rows.
const mostLiveTables, rowsKeptOfATable = 12, 200

// A comparison is one pair of datasets, with its last result and its run, if it has one.
type comparison struct {
	report.Comparison
	label string // the path as it is shown
	// tables names what a file compares. The title is that, made unique, and is listed in place of the label.
	tables, title string
	// given is nil for a configuration file, which is read anew for each run.
	given *app.NamedComparison
	// command is set on one that was started in the browser, and says what to save.
	command *app.CommandComparison
	// whole is set on the row that sums a migration up, and partOf on each of its tables.
	whole, partOf *migration
	// onlyIn is the one side that has the table, if the other lacks it.
	onlyIn compare.Side

	// tuning is set on a row at the top. read is what its file held when it last ran.
	tuning tuning
	read   *compare.Config
	// revised is set on a table that a tuning reaches, and outdated while a result is that of earlier settings.
	revised, outdated bool

	queued   bool
	started  time.Time // zero unless it is running
	stop     context.CancelFunc
	progress *atomic.Pointer[compare.Progress]

	finished time.Time
	plan     compare.Plan
	live     *liveComparison // nil if it kept no rows on disk
	// findings say, by column, what would clear its mismatches.
	findings map[string]string
	sought   *liveComparison // the result in which causes were last sought
}

// A liveComparison holds differing rows on disk until it is released.
type liveComparison struct {
	*probe.Comparison
	ctx     context.Context
	release context.CancelFunc
	// betweenServers is set if trying rules may mean reading both tables again.
	betweenServers bool
}

func (c *comparison) running() bool { return !c.started.IsZero() }
func (c *comparison) pending() bool { return c.queued || c.running() }

func (c *comparison) sumsUp(table *comparison) bool { return c.whole != nil && table.partOf == c.whole }

// runnable reports whether c is a pair of datasets that can be compared.
func (c *comparison) runnable() bool {
	return c.whole == nil && c.onlyIn == "" && (c.given == nil || c.given.Err == nil)
}

// start queues the comparisons that are wanted and can run, and counts them. It leaves alone those that are running.
func (p *rowsPage) start(wanted func(*comparison) bool) (n int) {
	for _, c := range p.comparisons {
		if wanted(c) && c.runnable() {
			c.queued = !c.running()
			n++
		}
	}
	p.advance()
	return n
}

// runWhere is start at the user's request.
func (p *rowsPage) runWhere(wanted func(*comparison) bool) {
	p.list.Pin()
	p.collapse(wanted)
	if p.start(wanted) == 0 {
		p.e.say("there is nothing to run")
	}
}

func (p *rowsPage) advance() {
	running := 0
	for _, c := range p.comparisons {
		if c.running() {
			running++
		}
	}
	for _, c := range p.comparisons {
		if c.queued && running < concurrentComparisons {
			running++
			p.run(c)
		}
	}
	p.changed()
	for _, c := range p.top {
		if c.whole != nil {
			c.whole.stale = true
		}
	}
	p.refreshMigrations()
	if running == 0 {
		p.sort()
	}
}

func (p *rowsPage) run(c *comparison) {
	e := p.e
	ctx, cancel := context.WithCancel(e.ctx)
	progress := new(atomic.Pointer[compare.Progress])
	c.queued = false
	c.started = e.clock.now()
	c.stop = cancel
	c.progress = progress
	job := comparisonJob{app: e.opts.App, path: c.Path, given: c.given, revisions: c.tuning.revisions}
	job.progress = func(now compare.Progress) { progress.Store(&now) }
	if c.partOf != nil {
		job.keepRows = rowsKeptOfATable
		if c.finished.IsZero() {
			job.app = c.partOf.shared
		}
	}
	e.background(func() func() {
		plan, err := e.load(ctx, &job)
		if plan != nil {
			return func() {
				if ctx.Err() == nil {
					p.expand(c, *plan)
				}
			}
		}
		result, live := report.Comparison{Path: job.path}, liveComparison{}
		if err == nil {
			result, live = job.compare(ctx)
		} else {
			result.Error = app.FailureOf(err)
		}
		live.ctx, live.release = ctx, cancel
		if live.Comparison != nil {
			e.workers.Go(func() { // so that it is closed however the explorer ends
				<-ctx.Done()
				_ = live.Close() // it only removes temporary files
			})
		}
		return func() {
			if ctx.Err() == nil {
				if c.given == nil && job.given != nil {
					c.read = &job.given.Config
				}
				p.finish(c, result, &live)
			}
		}
	})
}

// A comparisonJob is all that a run needs of its comparison, which it may not touch from another goroutine.
type comparisonJob struct {
	app       *app.App
	path      string
	given     *app.NamedComparison
	revisions []app.Revision
	keepRows  int64
	progress  func(compare.Progress)
}

// load reads the file of a job that was given no comparison. It returns a plan if the file holds a migration.
func (e *explorer) load(ctx context.Context, job *comparisonJob) (*app.MigrationPlan, error) {
	if job.given != nil {
		return nil, nil
	}
	file, err := e.opts.Project.ReadComparison(job.path)
	if err != nil {
		return nil, err
	}
	if file.Migration == nil {
		job.given = &app.NamedComparison{Config: file.Config, Options: e.opts.Compare}
		return nil, nil
	}
	plan, err := job.app.PlanMigration(ctx, *file.Migration)
	if err != nil {
		return nil, err
	}
	return &plan, nil
}

// compare runs off the explorer's goroutine. It writes nothing, not even a configuration's output_path.
func (job comparisonJob) compare(ctx context.Context) (result report.Comparison, live liveComparison) {
	config, opts := app.Revised(job.given.Config, job.revisions), job.given.Options
	result = app.ComparisonOf(job.path, config)
	opts.Progress = job.progress
	opened, err := job.app.CompareRows(ctx, config, opts)
	if err != nil {
		result.Error = app.FailureOf(err)
		return result, live
	}
	if err := opened.Disconnect(ctx); err != nil { // the explorer may stay open for days
		_ = opened.Close() // it only removes temporary files
		result.Error = app.FailureOf(err)
		return result, live
	}
	result.Summary = new(opened.Summary())
	if job.keepRows > 0 && result.Summary.TotalMismatches() > 0 {
		// If they cannot be read, the pager says why.
		result.Rows, _, _ = opened.Rows(ctx, compare.RowFilter{}, 0, job.keepRows)
	}
	source := config.Source.Connection.Server()
	target := config.Target.Connection.Server()
	return result, liveComparison{Comparison: opened, betweenServers: source != "" && target != ""}
}

func (p *rowsPage) finish(c *comparison, result report.Comparison, live *liveComparison) {
	p.letGo(c)
	c.Comparison = result
	c.started, c.finished = time.Time{}, p.e.clock.now()
	c.stop, c.outdated = nil, false
	c.findings = map[string]string{}
	if result.Summary == nil || result.Summary.TotalMismatches() == 0 {
		live.release()
	} else {
		c.live, c.plan = live, live.Plan()
		p.limitLiveTables(c)
	}
	isAsAsked := !c.revised && len(c.tuning.revisions) == 0 && p.topOf(c).command == nil
	if p.e.opts.OnCompared != nil && isAsAsked {
		p.e.opts.OnCompared(result)
	}
	p.advance()
}

// letGo releases the rows that c has on disk.
func (p *rowsPage) letGo(c *comparison) {
	if c.live != nil {
		c.live.release()
	}
	c.live = nil
	p.liveTables = slices.DeleteFunc(p.liveTables, func(table *comparison) bool { return table == c })
}

// limitLiveTables makes room for a new result by letting go of the oldest that is not on screen.
func (p *rowsPage) limitLiveTables(c *comparison) {
	if c.partOf == nil {
		return
	}
	p.liveTables = append(p.liveTables, c)
	if len(p.liveTables) > mostLiveTables {
		oldest := slices.IndexFunc(p.liveTables, func(table *comparison) bool { return table != p.current })
		p.letGo(p.liveTables[oldest])
	}
}

// cancel stops every run. Earlier results stay, unless their settings have changed since.
func (p *rowsPage) cancel() {
	for _, c := range p.comparisons {
		if c.halt(); c.outdated {
			p.forget(c)
		}
	}
	p.advance()
}
