package cli_test

import (
	"path/filepath"
	"slices"
	"testing"

	"driftline/catalog"
	"driftline/model/compare"
	"driftline/probe"
)

// eachRandomComparison checks the random configurations that give a verdict.
func eachRandomComparison(t *testing.T, check func(config compare.Config, comparison *probe.Comparison)) {
	for _, path := range writeRandomPairs(t, 15) {
		config, err := catalog.LoadComparison(path)
		if err != nil {
			continue // some are invalid on purpose
		}
		if comparison, err := probe.New(probe.Options{}).Compare(t.Context(), config,
			probe.CompareOptions{}); err == nil {
			check(config, comparison)
			comparison.Close()
		}
		if t.Failed() {
			t.Fatal("in " + path)
		}
	}
}

func TestASuggestionClearsWhatItPromises(t *testing.T) {
	tried := 0
	eachRandomComparison(t, func(config compare.Config, before *probe.Comparison) {
		explanation, err := before.Suggest(t.Context(), probe.SuggestOptions{Each: true})
		if err != nil {
			t.Error(err)
		}
		for _, suggestion := range explanation.Suggestions {
			with := config
			with.Rules = append([]compare.Rule{suggestion.Rule}, config.Rules...)
			after, err := probe.New(probe.Options{}).Compare(t.Context(), with, probe.CompareOptions{})
			if err != nil {
				t.Errorf("a run with the rule for %s fails: %v", suggestion.Column, err)
				continue
			}
			columns := after.Summary().Columns
			left := columns[slices.IndexFunc(columns, func(c compare.ColumnSummary) bool {
				return c.Name == suggestion.Column
			})].Mismatches
			tried++
			if left != suggestion.Differing-suggestion.Explained {
				t.Errorf("%s: promised %d of %d, and %d are left",
					suggestion.Column, suggestion.Explained, suggestion.Differing, left)
			}
			after.Close()
		}
	})
	t.Logf("%d suggestions", tried)
	if tried == 0 {
		t.Error("too few suggestions to prove anything")
	}
}

func TestASavedBaselineAcceptsItsOwnRun(t *testing.T) {
	path := filepath.Join(t.TempDir(), "baseline.json")
	eachRandomComparison(t, func(_ compare.Config, comparison *probe.Comparison) {
		differing := comparison.Summary().TotalMismatches()
		baseline, err := comparison.Baseline(t.Context())
		if err == nil {
			err = catalog.SaveBaseline(path, baseline)
		}
		if err == nil {
			baseline, err = catalog.LoadBaseline(path)
		}
		if err == nil {
			err = comparison.Accept(t.Context(), baseline)
		}
		if after := comparison.Summary(); err != nil || !after.IsPerfectMatch() || after.Accepted != differing {
			t.Errorf("accepted %d of %d: %v", after.Accepted, differing, err)
		}
	})
}
