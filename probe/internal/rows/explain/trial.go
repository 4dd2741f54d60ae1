package explain

import (
	"context"
	"database/sql"
	"slices"

	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
	"driftline/probe/internal/rows/workspace"
)

// A candidate is a suggestion on trial.
type candidate struct {
	compare.Suggestion
	// position is the column's in the comparison's layout, and planned is the column under the rule.
	position int
	planned  compare.Column
	// stored has at least the column's mismatches.
	stored rowsql.Stored
	// losses counts the pairs that would match only because a conversion loses something.
	losses int64
	// advice words a hint.
	advice string
}

// shownExamples is how many keys a suggestion gives.
const shownExamples = 3

// proposeUnder plans the column under a change, as a run would with that rule first. It gives nothing if such a
// run would be refused.
func (m mismatches) proposeUnder(
	ctx context.Context, settings compare.Settings, change compare.Rule,
) ([]candidate, error) {
	one := candidate{Suggestion: suggestionOf(settings, m.column, change), position: m.position, stored: m.stored}
	one.Differing = m.Count
	settings.Rules = append([]compare.Rule{one.Rule}, settings.Rules...)
	plan, err := m.Sides.Resolve(settings)
	i := slices.IndexFunc(plan.Compared, func(column compare.Column) bool { return column.Name == m.column.Name })
	if err == nil && i >= 0 {
		one.planned = plan.Compared[i]
		err = m.Sides.Prepare(ctx, one.planned)
	}
	switch err.(type) { //nolint:errorlint // neither is ever wrapped
	case nil:
	case *compare.ConfigError, *compare.DataIntegrityError:
		return nil, nil
	default:
		return nil, err
	}
	if i < 0 {
		return nil, nil
	}
	return []candidate{one}, nil
}

// try counts what each candidate clears, and keeps those that clear a mismatch and cause none.
func (r *Result) try(ctx context.Context, candidates []candidate) (kept []candidate, err error) {
	if len(candidates) == 0 {
		return nil, nil
	}
	if r.Cancels {
		return r.tryEach(ctx, candidates)
	}
	for some := range slices.Chunk(candidates, triedAtOnce) {
		cleared, err := r.tryTogether(ctx, some)
		if err != nil {
			return nil, err
		}
		kept = append(kept, cleared...)
	}
	return kept, nil
}

// triedAtOnce bounds the table of flags, which a statement for each candidate reads.
const triedAtOnce = 128

func (r *Result) tryTogether(ctx context.Context, candidates []candidate) (kept []candidate, _ error) {
	plan := compare.Plan{Keys: r.Plan.Keys}
	for _, one := range candidates {
		plan.Compared = append(plan.Compared, one.planned)
	}
	query, err := r.Sides.Compile(plan)
	if err != nil {
		return nil, err
	}
	flags := r.Engine.NewName("trial")
	defer r.Drop(ctx, flags)
	if err := r.Exec(ctx, "trying rules", rowsql.Create(flags, query.Flags())); err != nil {
		return nil, err
	}
	for n, one := range candidates {
		var still int64
		parts := make([]sql.NullString, len(r.Plan.Keys))
		fields := append([]any{&still, &one.losses, &one.Explained}, workspace.Pointers(parts)...)
		query := one.stored.Cleared(r.Dialect, one.position, flags, n, shownExamples)
		err := r.Engine.Each(ctx, query, fields, func() {
			one.Examples = append(one.Examples, workspace.KeyOf(r.Rows.Layout, parts))
		})
		if err != nil {
			return nil, err
		}
		if one.Explained > 0 && still == one.Differing-one.Explained {
			kept = append(kept, one)
		}
	}
	return kept, nil
}

// tryEach is try for rows that pair by being equal. A rule then changes which rows pair, so each
// takes a comparison of its own, and is kept if that leaves fewer differences.
func (r *Result) tryEach(ctx context.Context, candidates []candidate) (kept []candidate, _ error) {
	for _, one := range candidates {
		n := one.position - len(r.Plan.Keys)
		plan := compare.Plan{Keys: r.Plan.Keys, Compared: slices.Clone(r.Plan.Compared)}
		plan.Compared[n] = one.planned
		query, err := r.Sides.Compile(plan)
		if err == nil {
			query, err = query.Cancelling()
		}
		if err != nil {
			return nil, err
		}
		var unpaired, still int64
		if err := r.Scan(ctx, "trying a rule", query.CountLeft(one.position), &unpaired, &still, &one.losses); err != nil {
			return nil, err
		}
		newPairs := (r.Summary.Removed + r.Summary.Added - unpaired) / 2
		one.Explained = newPairs + r.Summary.Columns[n].Mismatches - still
		one.Differing = max(one.Differing, one.Explained)
		if one.Explained > 0 && newPairs >= 0 {
			kept = append(kept, one)
		}
	}
	return kept, nil
}
