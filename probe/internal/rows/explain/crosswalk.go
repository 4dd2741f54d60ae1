package explain

import (
	"cmp"
	"context"
	"slices"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
)

// CrosswalkOptions say how much evidence an entry of a value map needs.
type CrosswalkOptions struct {
	// MinConfidence is the share of a source value's pairs that must have one target value. It is above 0.5.
	MinConfidence float64
	// MinSupport is how many pairs must.
	MinSupport int64
	// SampleFraction is the share of the pairs to count, chosen by a hash of their keys.
	SampleFraction float64
}

// Crosswalk proposes value maps for the text columns whose values the target
// consistently calls something else.
func (r *Result) Crosswalk(
	ctx context.Context, opts CrosswalkOptions,
) (proposals []compare.ValueMapProposal, _ error) {
	if valid := opts.MinConfidence > 0.5 && opts.MinConfidence <= 1 && opts.MinSupport > 0 && opts.SampleFraction > 0 &&
		opts.SampleFraction <= 1; !valid {
		return nil, &compare.ConfigError{
			Message: "min_confidence must be above 0.5 and at most 1, min_support at least 1, " +
				"and sample_fraction above 0 and at most 1",
		}
	}
	if len(r.Plan.Keys) == 0 {
		return nil, &compare.ConfigError{Message: "a value map is learned from rows that a key pairs; name a key"}
	}
	if err := r.Sides.FetchAllRows(ctx); err != nil {
		return nil, err
	}
	r.Begin("pairing values")
	for n, column := range r.Plan.Compared {
		// Only under a limit of similarity can unequal texts be no mismatch.
		isFuzzy := column.Match.MaxLevenshteinDistance > 0 || column.Match.MinJaroWinklerSimilarity > 0
		if !isMappable(column) || r.Sides.AreOnServer() && !isText(column.Target.Type.Kind) ||
			r.Summary.Columns[n].Mismatches < opts.MinSupport && !isFuzzy {
			continue
		}
		entries, _, err := r.mapEntries(ctx, column, opts)
		if err != nil {
			return nil, err
		}
		if len(entries) > 0 {
			merged := suggestionOf(r.Settings, column, compare.Rule{ValueMap: replacements(entries)}).Rule.ValueMap
			proposals = append(proposals, compare.ValueMapProposal{
				Column:    column.Name,
				Entries:   entries,
				ValueMap:  merged,
				Governing: column.Rule,
			})
		}
	}
	return proposals, nil
}

// isMappable reports whether what a value map gives would be compared as it is with the target's text.
func isMappable(column compare.Column) bool {
	comesAfterMap := func(step compare.Step) bool {
		return slices.Contains([]compare.Op{compare.OpPadZeros, compare.OpParseTime, compare.OpCast}, step.Op)
	}
	return isText(column.Source.Read.Kind) && !slices.ContainsFunc(column.Source.Steps, comesAfterMap) &&
		!slices.Contains([]model.Kind{model.Null, model.Binary, model.Array, model.Struct, model.Interval},
			column.Target.Type.Kind)
}

// commonPairs is [rowsql.Query.CommonPairs] for a column, as the embedded engine can read it.
func (r *Result) commonPairs(ctx context.Context, column compare.Column, opts CrosswalkOptions) (string, error) {
	plan := compare.Plan{Keys: r.Plan.Keys, Compared: []compare.Column{column}}
	if r.Cancels {
		plan.Compared = slices.Concat(r.Plan.Compared, plan.Compared)
	}
	query, err := r.Sides.Compile(plan)
	if err != nil {
		return "", err
	}
	statement, err := query.CommonPairs(rowsql.Crosswalk{
		Cancels: r.Cancels, MinSupport: opts.MinSupport, SampleFraction: opts.SampleFraction,
	})
	if err != nil {
		return "", err
	}
	answer, err := r.Sides.Ask(ctx, "pairing values", statement)
	return rowsql.AsCommonPairs(answer), err
}

// mapEntries finds a column's entries. The harmless ones are those whose source value matches nowhere as it is.
func (r *Result) mapEntries(
	ctx context.Context, column compare.Column, opts CrosswalkOptions,
) (entries, harmless []compare.ValueMapEntry, _ error) {
	statement, err := r.commonPairs(ctx, column, opts)
	if err != nil {
		return nil, nil, err
	}
	mapped := map[string]bool{}
	for _, step := range column.Source.Steps {
		for _, entry := range step.Replacements {
			mapped[entry.To] = mapped[entry.To] || step.Op == compare.OpValueMap
		}
	}
	var entry compare.ValueMapEntry
	var unchanged int64
	defer r.Timed(ctx, "pairing values")()
	err = r.Engine.Each(ctx, statement, []any{
		&entry.Source, &entry.Target, &entry.Agreeing, &entry.Rows, &unchanged,
	}, func() {
		if entry.Confidence() >= opts.MinConfidence && !mapped[entry.Source] {
			entries = append(entries, entry)
			if unchanged == 0 {
				harmless = append(harmless, entry)
			}
		}
	})
	for _, list := range [][]compare.ValueMapEntry{entries, harmless} {
		slices.SortFunc(list, func(a, b compare.ValueMapEntry) int {
			return cmp.Or(cmp.Compare(b.Agreeing, a.Agreeing), cmp.Compare(a.Source, b.Source))
		})
	}
	return entries, harmless, err
}

func replacements(entries []compare.ValueMapEntry) []compare.Replacement {
	list := make([]compare.Replacement, len(entries))
	for i, entry := range entries {
		list[i] = compare.Replacement{From: entry.Source, To: entry.Target}
	}
	return list
}
