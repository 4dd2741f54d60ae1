package probe

import (
	"context"
	"slices"

	"driftline/model/compare"
	"driftline/model/odcs"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/quality"
)

// Measure measures the rules of one contract's tables where their data lives, with one scan for most of a
// table's rules. Without rows, it only settles the types of a text file's columns. There is a measure for each
// rule of each table, and what cannot be run spoils only its own. An error is that of ctx, or of this machine.
func (p *Prober) Measure(
	ctx context.Context, tables []*odcs.Table, rows bool, opts CompareOptions,
) ([][]odcs.Measure, error) {
	measures, isNeeded := make([][]odcs.Measure, len(tables)), false
	for i, table := range tables {
		measures[i] = make([]odcs.Measure, len(table.Rules))
		runs := func(rule odcs.Rule) bool { return table.Runs(rule, rows) }
		isNeeded = isNeeded || slices.ContainsFunc(table.Rules, runs)
	}
	if !isNeeded {
		return measures, nil
	}
	session, err := p.openQuality(ctx, tables, opts)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return session.Measure(ctx, rows), ctx.Err()
}

// BreakingRows returns the names of the columns of tables[at], and up to limit of its rows that count
// against a rule. An error is a [*model.Fault].
func (p *Prober) BreakingRows(
	ctx context.Context, tables []*odcs.Table, at int, rule odcs.Rule, limit int, opts CompareOptions,
) (columns []string, rows [][]compare.Value, _ error) {
	session, err := p.openQuality(ctx, tables, opts)
	if err == nil {
		defer session.Close()
		columns, rows, err = session.Breaking(ctx, at, rule, limit)
	}
	if err != nil {
		return nil, nil, driver.FaultOf(err, tables[at].Source)
	}
	return columns, rows, nil
}

func (p *Prober) openQuality(ctx context.Context, tables []*odcs.Table, opts CompareOptions) (*quality.Session, error) {
	connect := p.rowOptions(opts).Connect
	return quality.Open(ctx, tables, quality.Options{Connect: connect, MemoryLimit: opts.MemoryLimit})
}
