package ui

import (
	"context"
	"sync/atomic"
	"time"

	"driftline/model/compare"
	"driftline/model/report"
	"driftline/probe"
	"driftline/ui/internal/app"
)

// Each comparison takes every core, so few run at once.
const concurrentComparisons = 2

// A comparison is one pair of datasets, with its last result and its run, if it has one.
type comparison struct {
	report.Comparison
	label string // the path as it is listed
	// given is nil for a configuration file, which is read anew for each run.
	given *app.NamedComparison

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

func (c *comparison) running() bool  { return !c.started.IsZero() }
func (c *comparison) runnable() bool { return c.given == nil || c.given.Err == nil }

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
	if p.start(wanted) == 0 {
		p.e.say("there is nothing to run")
	}
}

func (p *rowsPage) advance() {
	p.stale = true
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
	if running == 0 {
		p.sort()
	}
}

func (p *rowsPage) run(c *comparison) {
	e := p.e
	ctx, cancel := context.WithCancel(e.ctx)
	progress, path, given := new(atomic.Pointer[compare.Progress]), c.Path, c.given
	c.queued, c.started, c.stop, c.progress = false, e.clock.now(), cancel, progress
	e.background(func() func() {
		result, live := e.compare(ctx, path, given, func(now compare.Progress) { progress.Store(&now) })
		live.ctx, live.release = ctx, cancel
		if live.Comparison != nil {
			e.workers.Go(func() { // so that it is closed however the explorer ends
				<-ctx.Done()
				_ = live.Close() // it only removes temporary files
			})
		}
		return func() {
			if ctx.Err() == nil {
				p.finish(c, result, &live)
			}
		}
	})
}

// compare runs off the explorer's goroutine. It writes nothing, not even a configuration's output_path.
func (e *explorer) compare(
	ctx context.Context, path string, given *app.NamedComparison, progress func(compare.Progress),
) (result report.Comparison, live liveComparison) {
	result.Path = path
	if given == nil {
		config, err := e.opts.Project.LoadComparison(path)
		if err != nil {
			result.Error = app.FailureOf(err)
			return result, live
		}
		given = &app.NamedComparison{Config: config, Options: e.opts.Compare}
	}
	result = app.ComparisonOf(path, given.Config)
	opts := given.Options
	opts.Progress = progress
	opened, err := e.opts.App.CompareRows(ctx, given.Config, opts)
	if err != nil {
		result.Error = app.FailureOf(err)
		return result, live
	}
	result.Summary = new(opened.Summary())
	source := given.Config.Source.Connection.Server()
	target := given.Config.Target.Connection.Server()
	return result, liveComparison{Comparison: opened, betweenServers: source != "" && target != ""}
}

func (p *rowsPage) finish(c *comparison, result report.Comparison, live *liveComparison) {
	if c.live != nil {
		c.live.release()
	}
	c.Comparison, c.started, c.stop, c.finished = result, time.Time{}, nil, p.e.clock.now()
	c.live, c.findings = nil, map[string]string{}
	if result.Summary == nil || result.Summary.IsPerfectMatch() {
		live.release()
	} else {
		c.live, c.plan = live, live.Plan()
	}
	if p.e.opts.OnCompared != nil {
		p.e.opts.OnCompared(result)
	}
	p.advance()
}

// cancel stops every run. Earlier results stay.
func (p *rowsPage) cancel() {
	for _, c := range p.comparisons {
		if c.running() {
			c.stop()
		}
		c.queued, c.started, c.stop = false, time.Time{}, nil
	}
	p.advance()
}
