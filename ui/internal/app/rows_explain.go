package app

import (
	"context"

	"driftline/model/compare"
	"driftline/probe"
)

// SuggestRules compares two datasets and proposes rules for the columns that differ.
func (a *App) SuggestRules(
	ctx context.Context, config compare.Config, run probe.CompareOptions, opts probe.SuggestOptions,
) (compare.Explanation, error) {
	if err := probe.RequireValues(config); err != nil {
		return compare.Explanation{}, err
	}
	comparison, err := a.CompareRows(ctx, config, forProposals(run))
	if err != nil {
		return compare.Explanation{}, err
	}
	defer comparison.Close()
	return comparison.Suggest(ctx, opts)
}

// ProposeValueMaps compares two datasets and proposes value maps for their text columns.
func (a *App) ProposeValueMaps(
	ctx context.Context, config compare.Config, run probe.CompareOptions, opts probe.CrosswalkOptions,
) ([]compare.ValueMapProposal, error) {
	comparison, err := a.CompareRows(ctx, config, forProposals(run))
	if err != nil {
		return nil, err
	}
	defer comparison.Close()
	return comparison.Crosswalk(ctx, opts)
}

// forProposals sets up a comparison that is run only to propose rules, which takes every pair and shows no cause.
func forProposals(run probe.CompareOptions) probe.CompareOptions {
	run.NoDigest = true
	run.NoCauses = true
	return run
}
