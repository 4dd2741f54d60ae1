package app

import (
	"context"
	"time"

	"driftline/catalog"
	"driftline/model/compare"
	"driftline/probe"
)

// BaselineFiles name the baseline to accept, and the one to save. Either may be empty, and they may be one file.
// Accept takes the place of the baseline that the configuration names.
type BaselineFiles struct{ Accept, Save string }

// CompareWithBaseline is [App.CompareRows] without the differences that settle in time, or that a
// baseline accepts. What it saves is every lasting difference, accepted or not.
func (a *App) CompareWithBaseline(
	ctx context.Context, config compare.Config, opts probe.CompareOptions, settle time.Duration, files BaselineFiles,
) (_ *probe.Comparison, err error) {
	var found compare.Baseline
	accepted := config.Accepted
	config.Accepted = nil // it comes last, after settling and saving
	if files.Accept != "" {
		loaded, err := catalog.LoadBaseline(files.Accept)
		if err != nil {
			return nil, err
		}
		accepted = &loaded
	}
	if accepted != nil {
		accepted.LendKey(&config.Settings)
	}
	if err := probe.RequireValues(config); files.Save != "" && err != nil {
		return nil, err
	}
	if files.Save != "" {
		if err := checkBaselinePath(ctx, files.Save, config); err != nil {
			return nil, err
		}
	}
	comparison, err := a.CompareRows(ctx, config, opts)
	if err != nil {
		return nil, err
	}
	if settle > 0 {
		err = comparison.Settle(ctx, settle)
	}
	if err == nil && files.Save != "" {
		found, err = comparison.Baseline(ctx)
	}
	if err == nil && accepted != nil {
		err = comparison.Accept(ctx, *accepted)
	}
	if err == nil && files.Save != "" { // again, since reading shows which files a view or a table's log names
		err = checkBaselinePath(ctx, files.Save, config)
	}
	if err == nil && files.Save != "" {
		err = catalog.SaveBaseline(files.Save, found)
	}
	if err != nil {
		_ = comparison.Close() // the first error says more
		return nil, err
	}
	return comparison, nil
}

func checkBaselinePath(ctx context.Context, path string, config compare.Config) error {
	if err := probe.CheckOutput(ctx, path, config.Source, config.Target); err != nil {
		return &compare.ConfigError{Message: "cannot save the baseline: " + err.Error()}
	}
	return nil
}
