package explain

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
	"driftline/probe/internal/rows/workspace"
)

// shownExamples is how many keys a suggestion gives.
const shownExamples = 3

// propose plans the column under a change, as a run would with that rule first. It gives nothing if such a
// run would be refused.
func (m mismatches) propose(change compare.Rule, largestGap float64) []candidate {
	one := candidate{Suggestion: suggestionOf(m.Settings, m.column, change), position: m.position}
	one.Differing, one.LargestGap = m.count, largestGap
	settings := m.Settings
	settings.Rules = append([]compare.Rule{one.Rule}, settings.Rules...)
	plan, err := m.Sides.Resolve(settings)
	i := slices.IndexFunc(plan.Compared, func(column compare.Column) bool { return column.Name == m.column.Name })
	if err != nil || i < 0 {
		return nil
	}
	one.planned = plan.Compared[i]
	return []candidate{one}
}

// compileColumns compiles a comparison of only these columns, in which one may come many times.
func (r *Result) compileColumns(columns ...compare.Column) (*rowsql.Query, error) {
	plan := compare.Plan{Keys: r.Plan.Keys, Compared: columns}
	return r.Sides.Compile(plan)
}

// try counts what each candidate clears, all in one join, and keeps those that clear a mismatch and cause none.
func (r *Result) try(ctx context.Context, candidates []candidate) (kept []candidate, err error) {
	if candidates, err = r.withoutFailing(ctx, candidates); err != nil || len(candidates) == 0 {
		return nil, err
	}
	var columns []compare.Column
	for _, one := range candidates {
		columns = append(columns, one.planned)
	}
	query, err := r.compileColumns(columns...)
	if err != nil {
		return nil, err
	}
	var selected, flags []string
	for i := range r.Plan.Keys {
		selected = append(selected, fmt.Sprintf("s.v%d AS k%[1]d", i))
	}
	for n, match := range query.Matches() {
		flags = append(flags, fmt.Sprint("differs", n))
		selected = append(selected, fmt.Sprintf("NOT (%s) AS %s", match.SQL, flags[n]))
	}
	trial := r.Engine.NewName("trial")
	err = r.Exec(ctx, "trying rules",
		fmt.Sprintf("CREATE TABLE %s AS FROM (SELECT %s FROM %s) WHERE greatest(%s)",
			trial, strings.Join(selected, ", "), query.Join("INNER"), strings.Join(flags, ", ")))
	if err != nil {
		return nil, err
	}
	defer r.Drop(ctx, trial)
	for n, one := range candidates {
		still, err := r.countCleared(ctx, &one, fmt.Sprintf("(FROM %s WHERE %s)", trial, flags[n]))
		if err != nil {
			return nil, err
		}
		if one.Explained > 0 && still == one.Differing-one.Explained {
			kept = append(kept, one)
		}
	}
	return kept, nil
}

// withoutFailing drops the candidates under which a cast would meet a value that stops the run.
func (r *Result) withoutFailing(ctx context.Context, candidates []candidate) (sound []candidate, _ error) {
	for _, one := range candidates {
		query, err := r.compileColumns(one.planned)
		for _, side := range rowsql.BothSides {
			if err == nil && slices.ContainsFunc(one.planned.On(side).Steps, func(step compare.Step) bool {
				return step.Op == compare.OpCast
			}) {
				err = r.Sides.CheckValues(ctx, query, side)
			}
		}
		switch err.(type) { //nolint:errorlint // neither is ever wrapped
		case nil:
			sound = append(sound, one)
		case *compare.ConfigError, *compare.DataIntegrityError:
		default:
			return nil, err
		}
	}
	return sound, nil
}

// countCleared fills in a candidate's count and examples, given the pairs that differ under it, and counts those.
func (r *Result) countCleared(ctx context.Context, one *candidate, differing string) (still int64, _ error) {
	var texts, keys []string
	for i := range r.Plan.Keys {
		texts = append(texts, r.Dialect.Text(r.Rows.Key(i)))
		keys = append(keys, r.Rows.Key(i).SQL)
	}
	parts := make([]sql.NullString, len(keys))
	query := fmt.Sprintf("SELECT (SELECT count(*) FROM %[1]s), cleared, %[2]s FROM (SELECT count(*) OVER () AS "+
		"cleared, %[3]s "+
		"FROM (FROM %[4]s WHERE %[5]s) ANTI JOIN %[1]s USING (%[3]s) ORDER BY %[3]s LIMIT %[6]d) ORDER BY %[3]s",
		differing, strings.Join(texts, ", "), strings.Join(keys, ", "), r.Rows.Table, r.Rows.Differs(one.position),
		shownExamples)
	err := r.Engine.Each(ctx, query, append([]any{&still, &one.Explained}, workspace.Pointers(parts)...), func() {
		one.Examples = append(one.Examples, workspace.KeyOf(r.Rows.Layout, parts))
	})
	return still, err
}
