package rowsql

import "fmt"

// A Trial sets a compared column beside the same column with no rule. Both are counted from the first
// compared column. Bare is -1 if without its rule the column cannot be compared at all.
type Trial struct{ Ruled, Bare int }

// CountForgiven selects, for each trial, how many pairs match only because of the rule. The first n
// compared columns are those of the comparison; cancels says whether its rows paired as in [Query.Cancelling].
func (q *Query) CountForgiven(trials []Trial, n int, cancels bool) (_ string, err error) {
	if cancels {
		if q, err = q.cancellingBy(n); err != nil {
			return "", err
		}
	}
	counts := make([]string, len(trials))
	for i, trial := range trials {
		ruled := len(q.plan.Keys) + trial.Ruled
		bare := fmt.Sprintf("s.r%d IS NULL AND t.r%[1]d IS NULL", ruled)
		if trial.Bare >= 0 {
			bare = q.matches[trial.Bare].SQL
		}
		counts[i] = fmt.Sprintf("%s AS n%d",
			countIf(fmt.Sprintf("(%s) AND NOT (%s)", q.matches[trial.Ruled].SQL, bare)), i)
	}
	return fmt.Sprintf("SELECT %s\nFROM %s", list(counts), q.Join("INNER")), nil
}
