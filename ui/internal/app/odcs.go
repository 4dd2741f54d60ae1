package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"driftline/catalog"
	"driftline/model"
	"driftline/model/compare"
	"driftline/model/contract"
	"driftline/model/odcs"
	"driftline/model/report"
	"driftline/probe"
)

// A dataContract is one file beside its live tables, or why it would not load.
type dataContract struct {
	path   string
	file   *catalog.ODCSFile
	err    error
	tables []*odcs.Table
}

// openODCS reads contracts, and compares all their tables' columns in one sweep.
func (a *App) openODCS(ctx context.Context, project catalog.Project, paths ...string) ([]dataContract, error) {
	contracts := make([]dataContract, len(paths))
	var objects []odcs.Object
	for i, path := range paths {
		c := &contracts[i]
		c.path = path
		if c.file, c.err = project.LoadODCS(path); c.err == nil {
			objects = append(objects, c.file.Contract().Objects...)
		}
	}
	sources, seen, err := a.findObjects(ctx, objects)
	for i := 0; i < len(contracts) && err == nil; i++ {
		if c := &contracts[i]; c.err == nil {
			for _, object := range c.file.Contract().Objects {
				c.tables = append(c.tables, c.file.Contract().Table(object, sources[0], seen[0]))
				sources, seen = sources[1:], seen[1:]
			}
		}
	}
	return contracts, err
}

// findObjects observes each object at the first of its places that exists, or else at the first of all.
func (a *App) findObjects(ctx context.Context, objects []odcs.Object) ([]model.Source, []model.Observation, error) {
	sources, seen := make([]model.Source, len(objects)), make([]model.Observation, len(objects))
	isMissing := func(o model.Observation) bool { return o.Fault != nil && o.Fault.Verdict == model.TableMissing }
	for round := 0; ; round++ {
		var asked []int
		var reqs []model.Request
		for i, object := range objects {
			if round < len(object.Places) && (round == 0 || isMissing(seen[i])) {
				asked, reqs = append(asked, i), append(reqs, model.Request{Source: object.Places[round]})
			}
		}
		if reqs == nil {
			return sources, seen, nil
		}
		observed, err := a.prober.Observe(ctx, reqs...)
		if err != nil {
			return nil, nil, err
		}
		for n, i := range asked {
			if round == 0 || observed[n].Fault == nil {
				sources[i], seen[i] = reqs[n].Source, observed[n]
			}
		}
	}
}

// CheckODCS checks some of a project's data contracts: their columns and, with opts.Rows, the rules on their
// data. Each rule has its history. It fails only when ctx does.
func (a *App) CheckODCS(
	ctx context.Context, project catalog.Project, paths []string, opts CheckOptions,
) ([]report.Contracts, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	contracts, err := a.openODCS(ctx, project, paths...)
	if err != nil {
		return nil, err
	}
	const contractsAtOnce = 4
	results := make([]report.Contracts, len(contracts))
	var running errgroup.Group
	running.SetLimit(contractsAtOnce)
	opts.Compare.MemoryLimit /= int64(min(len(contracts), contractsAtOnce))
	for i, c := range contracts {
		running.Go(func() error {
			judged, err := a.judgeODCS(ctx, c, opts)
			results[i] = report.Contracts{Path: c.path, Report: judged, Error: messageOf(err), ODCS: true}
			return nil
		})
	}
	_ = running.Wait() // each error is in its result
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	a.keepMeasures(ctx, contracts, results)
	return results, nil
}

func (a *App) judgeODCS(ctx context.Context, c dataContract, opts CheckOptions) (contract.Report, error) {
	if c.err != nil {
		return contract.Report{}, c.err
	}
	measures, err := a.prober.Measure(ctx, c.tables, opts.Rows, opts.Compare)
	if err != nil {
		return contract.Report{}, err
	}
	judged := contract.Report{Problems: c.file.Contract().Problems, Warnings: c.file.Contract().Warnings}
	for i, table := range c.tables {
		for m := 0; m < len(measures[i]) && opts.KeepRows == 0; m++ {
			measures[i][m].Fault = measures[i][m].Fault.WithoutValues()
		}
		judged.Tables = append(judged.Tables, table.Judge(measures[i], opts.Rows))
	}
	return judged, nil
}

// keepMeasures adds what was measured to the history, and gives each rule all that it holds.
func (a *App) keepMeasures(ctx context.Context, contracts []dataContract, results []report.Contracts) {
	if a.history == "" {
		return
	}
	var sources []model.Source
	var rules [][]contract.Rule
	for i, result := range results {
		for t, table := range result.Report.Tables {
			if table.Relation != "" && len(table.Rules) > 0 {
				sources, rules = append(sources, contracts[i].tables[t].Source), append(rules, table.Rules)
			}
		}
	}
	if sources == nil {
		return
	}
	err := probe.CheckOutput(ctx, string(a.history))
	if err == nil {
		err = a.history.AppendMeasures(ctx, time.Now(), sources, rules)
	}
	samples, readErr := a.history.Measures(ctx, sources)
	if err != nil || readErr != nil {
		a.historyFailure.Store(new(errors.Join(err, readErr)))
		return
	}
	for i := range rules {
		for r := range rules[i] {
			rules[i][r].History = samples[i][rules[i][r].ID]
		}
	}
}

// abridgeHistory leaves only the broken rules a history, and a short one, so that equal results give equal reports.
func abridgeHistory(results []report.Contracts) []report.Contracts {
	for _, result := range results {
		for _, table := range result.Report.Tables {
			for i, rule := range table.Rules {
				table.Rules[i].History = nil
				if rule.Outcome == contract.Broken && len(rule.History) > 1 {
					table.Rules[i].History = rule.History[max(0, len(rule.History)-keptPeriods):]
				}
			}
		}
	}
	return results
}

func (a *App) openOneODCS(ctx context.Context, project catalog.Project, path string) (dataContract, error) {
	contracts, err := a.openODCS(ctx, project, path)
	if err != nil {
		return dataContract{}, err
	}
	if err := contracts[0].err; err != nil {
		return dataContract{}, fmt.Errorf("%s: %w", path, err)
	}
	return contracts[0], nil
}

// BreakingRows returns the columns of a contract's table, and up to limit of the rows that count against a rule.
func (a *App) BreakingRows(
	ctx context.Context, project catalog.Project, path, table, ruleID string, limit int, opts probe.CompareOptions,
) ([]string, [][]compare.Value, error) {
	c, err := a.openOneODCS(ctx, project, path)
	if err != nil {
		return nil, nil, err
	}
	for at, t := range c.tables {
		for _, rule := range t.Rules {
			if t.Name == table && rule.ID() == ruleID {
				return a.prober.BreakingRows(ctx, c.tables, at, rule, limit, opts)
			}
		}
	}
	return nil, nil, fmt.Errorf("%s no longer has that rule; check it again", path)
}

// AdoptODCS returns the edit that makes a contract declare the live columns of the
// named tables, or of all. The notes say what is left for a person to do.
func (a *App) AdoptODCS(
	ctx context.Context, project catalog.Project, path string, names ...string,
) (_ catalog.Edit, notes []string, _ error) {
	c, err := a.openOneODCS(ctx, project, path)
	if err != nil {
		return nil, nil, err
	}
	var known []string
	for _, table := range c.tables {
		known = append(known, table.Name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, nil, fmt.Errorf("%s has no table %s; did you mean %s?", path, name, model.Nearest(name, known))
		}
	}
	judged, err := a.judgeODCS(ctx, c, CheckOptions{})
	if err != nil {
		return nil, nil, err
	}
	var chosen []*odcs.Table
	for i, table := range c.tables {
		switch result := judged.Tables[i]; {
		case len(names) > 0 && !slices.Contains(names, table.Name):
		case result.Read():
			chosen = append(chosen, table)
		default:
			notes = append(notes, table.Name+" was not adopted: "+result.Findings[0].Message)
		}
	}
	edit, left, err := c.file.Adopt(chosen)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return edit, append(notes, left...), nil
}
