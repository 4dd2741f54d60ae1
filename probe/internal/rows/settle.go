package rows

import (
	"context"
	"slices"
	"time"

	"driftline/model/compare"
)

// The pause between two reads starts short and doubles, so that a long wait is no load on the servers.
const (
	firstPause   = 250 * time.Millisecond
	longestPause = 10 * time.Second
)

// Settle reads the differing keys again until they agree or the time is up. The rows that
// are left are as they were last read. Keys that agreed at first are not read again.
func (c *Comparison) Settle(ctx context.Context, wait time.Duration) error {
	if c.options.Connect == nil {
		return &compare.ConfigError{Message: "Arrow records can be read only once, so they cannot settle"}
	}
	atFirst := c.summary.TotalMismatches()
	if err := c.readUntil(ctx, time.Now().Add(wait)); err != nil {
		return c.failure(ctx, err)
	}
	summary := &c.summary
	summary.Settled += max(0, atFirst-summary.TotalMismatches())
	summary.SourceRows = max(summary.SourceRows, summary.Removed+summary.Changed)
	summary.TargetRows = summary.SourceRows - summary.Removed + summary.Added
	return nil
}

func (c *Comparison) readUntil(ctx context.Context, deadline time.Time) error {
	c.expectsChange = true
	if len(c.plan.Keys) > 0 {
		if err := c.site.fetchKeys(ctx, c); err != nil {
			return err
		}
	}
	for pause := firstPause; !c.summary.IsPerfectMatch(); pause = min(2*pause, longestPause) {
		left := time.Until(deadline)
		if left <= 0 {
			break
		}
		c.Begin("waiting for the rows to settle")
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(pause, left)):
		}
		again, err := c.readDifferencesAgain(ctx)
		if err != nil {
			return err
		}
		if err := c.takeRowsOf(again); err != nil {
			return err
		}
	}
	return nil
}

func (c *Comparison) readDifferencesAgain(ctx context.Context) (*Comparison, error) {
	config := c.config
	config.Settings = c.settings
	if c.stored.IsSample && len(c.plan.Keys) == 0 { // nothing here names the rows that differ
		return compareAll(ctx, config, c.rereading())
	}
	var keys [][]compare.Value
	if err := c.eachDifference(ctx, c.stored, func(row difference) { keys = append(keys, row.key) }); err != nil {
		return nil, err
	}
	return compareOnly(ctx, config, c.rereading(), c.plan, keys)
}

// rereading reports no progress, which would start again from no rows.
func (c *Comparison) rereading() Options {
	opts := c.options
	opts.Progress = nil
	return opts
}

// takeRowsOf replaces the differing rows with those of a later comparison, which it takes over.
// What the summary says of the whole tables stays as first read.
func (c *Comparison) takeRowsOf(later *Comparison) error {
	if !slices.Equal(plannedNames(later.plan.Compared), plannedNames(c.plan.Compared)) {
		_ = later.Close()
		return errColumnsChanged
	}
	later.options = c.options
	later.ReportTo(c.options.Progress)
	_ = c.Close() // only temporary files are at stake
	c.outcome = later.outcome
	now, summary := later.summary, &c.summary
	summary.Added, summary.Removed, summary.Changed = now.Added, now.Removed, now.Changed
	summary.Columns, summary.Causes, summary.Examples = now.Columns, now.Causes, now.Examples
	for _, warning := range now.Warnings {
		isKnown := func(known compare.Warning) bool {
			return known.Column == warning.Column && known.Reason == warning.Reason
		}
		if !slices.ContainsFunc(summary.Warnings, isKnown) {
			summary.Warnings = append(summary.Warnings, warning)
		}
	}
	return nil
}
