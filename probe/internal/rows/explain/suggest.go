package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"driftline/model/compare"
)

// suggestedMap is the evidence that an entry of a suggested value map needs.
var suggestedMap = CrosswalkOptions{MinConfidence: 0.95, MinSupport: 5, SampleFraction: 1}

// SuggestOptions say what [Result.Suggest] looks for.
type SuggestOptions struct {
	// Column, if set, is the only column to explain.
	Column string
	// MaxShare is the widest gap that a tolerance is sized for, as a share of the larger value.
	MaxShare float64
	// Each gives every rule that clears something, best first, and not only one for a column.
	Each bool
}

// Suggest proposes rules for the columns that differ, and names constant
// factors and offsets. Each rule is tried on every pair, so its count is that
// of a run with it, and one that would cause a mismatch is left out.
func (r *Result) Suggest(ctx context.Context, opts SuggestOptions) (compare.Explanation, error) {
	if !(opts.MaxShare > 0 && opts.MaxShare <= 1) {
		return compare.Explanation{}, &compare.ConfigError{Message: "max_share must be above 0 and at most 1"}
	}
	if opts.Column != "" && !slices.ContainsFunc(r.Plan.Compared, func(column compare.Column) bool {
		return column.Name == opts.Column
	}) {
		return compare.Explanation{}, &compare.ConfigError{
			Message: fmt.Sprintf("no column %q was compared", opts.Column),
		}
	}
	if err := r.Sides.FetchAllRows(ctx); err != nil {
		return compare.Explanation{}, err
	}
	r.Begin("trying rules")
	var explanation compare.Explanation
	err := r.withMismatches(ctx, func(columns []mismatches) (err error) {
		isUnwanted := func(m mismatches) bool { return opts.Column != "" && opts.Column != m.column.Name }
		explanation, err = r.suggest(ctx, slices.DeleteFunc(columns, isUnwanted), opts)
		return err
	})
	return explanation, err
}

func (r *Result) suggest(ctx context.Context, columns []mismatches, opts SuggestOptions) (compare.Explanation, error) {
	explanation := compare.Explanation{Keys: r.Summary.Keys}
	var candidates []candidate
	for _, m := range columns {
		proposed, err := m.candidates(ctx, opts)
		if err != nil {
			return explanation, err
		}
		shifts, err := m.shifts(ctx)
		if err != nil {
			return explanation, err
		}
		candidates = append(candidates, proposed...)
		explanation.Shifts = append(explanation.Shifts, shifts...)
	}
	kept, err := r.try(ctx, candidates)
	if err != nil {
		return explanation, err
	}
	// A map's entries depend on the trimming and lowercasing before it, so maps come second.
	var maps []candidate
	for _, m := range columns {
		proposed, err := m.withValueMap(ctx, bestFor(m.position, kept))
		if err != nil {
			return explanation, err
		}
		maps = append(maps, proposed...)
	}
	if maps, err = r.try(ctx, maps); err != nil {
		return explanation, err
	}
	for _, m := range columns {
		for _, one := range bestFor(m.position, slices.Concat(kept, maps)) {
			explanation.Suggestions = append(explanation.Suggestions, one.Suggestion)
			if !opts.Each {
				break
			}
		}
	}
	return explanation, nil
}

// bestFor lists a column's candidates by how much they clear, and on a tie as they were proposed.
func bestFor(position int, candidates []candidate) []candidate {
	own := slices.DeleteFunc(slices.Clone(candidates), func(one candidate) bool { return one.position != position })
	slices.SortStableFunc(own, func(a, b candidate) int { return cmp.Compare(b.Explained, a.Explained) })
	return own
}

// withValueMap proposes a value map on top of the best candidate so far, if there is one.
func (m mismatches) withValueMap(ctx context.Context, best []candidate) ([]candidate, error) {
	base := candidate{planned: m.column}
	if len(best) > 0 {
		base = best[0]
	}
	if len(m.Plan.Keys) == 0 || !isMappable(base.planned) || m.Count-base.Explained < suggestedMap.MinSupport {
		return nil, nil
	}
	var recurs bool // if no mismatch does, the join is spared
	err := m.Scan(ctx, "looking for recurring values", m.SourceRecurs(suggestedMap.MinSupport), &recurs)
	if err != nil || !recurs {
		return nil, err
	}
	_, entries, err := m.mapEntries(ctx, base.planned, suggestedMap)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	base.Change.ValueMap = replacements(entries)
	return m.proposeUnder(ctx, m.Settings, base.Change)
}
