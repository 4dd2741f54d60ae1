package rowsql

import (
	"fmt"
	"slices"

	"driftline/model/compare"
)

// These statements try a server on literal rows. The first key of their plan numbers each side's rows from 0,
// and every row meets every row of the other side. Pair n * rows + m is that of the rows n and m.

// KnownAnswers selects, for each other key and each compared column, the numbers of the pairs that match, as a list.
func (q *Query) KnownAnswers(rows int) string {
	var lists []string
	for _, match := range q.verdicts() {
		lists = append(lists, fmt.Sprintf("coalesce(string_agg(%s::VARCHAR, ',') FILTER (%s), '-1')",
			pairNumber(rows), match.SQL))
	}
	return fmt.Sprintf("SELECT %s\nFROM %s s CROSS JOIN %s t",
		list(lists), q.Side(compare.Source), q.Side(compare.Target))
}

// WrongAnswers counts all pairs, and then for each of [Query.KnownAnswers] those that the engine judges otherwise.
// It leaves out the values and pairs for which it would have stopped a run.
func (q *Query) WrongAnswers(rows int, known []string) string {
	counts := []string{"count(*) AS pairs"}
	for n, match := range q.verdicts() {
		isJudged := fmt.Sprintf("NOT s.g%d AND NOT t.g%[1]d", n)
		if match.Inexact != "" {
			isJudged += " AND NOT coalesce(" + match.Inexact + ", false)"
		}
		isWrong := fmt.Sprintf("CASE WHEN %s THEN (%s) <> (%s IN (%s)) END",
			isJudged, match.SQL, pairNumber(rows), known[n])
		counts = append(counts, fmt.Sprintf("%s AS n%d", countIf(isWrong), n))
	}
	return fmt.Sprintf("SELECT %s\nFROM %s s CROSS JOIN %s t",
		list(counts), q.guarded(compare.Source), q.guarded(compare.Target))
}

func pairNumber(rows int) string { return fmt.Sprintf("(s.v0 * %d + t.v0)", rows) }

// verdicts says when each key after the first pairs, and when each compared column matches.
func (q *Query) verdicts() (conditions []Condition) {
	for _, pairs := range q.keys("coalesce(s.v# = t.v#, false)")[1:] {
		conditions = append(conditions, Condition{SQL: pairs})
	}
	return append(conditions, q.matches...)
}

// guarded adds to a side, as g<n>, whether any guard of the nth verdict's column finds the row.
func (q *Query) guarded(name compare.Side) string {
	flags := []string{"*"}
	for n, column := range slices.Concat(q.plan.Keys[1:], q.plan.Compared) {
		var conditions []string
		for _, guard := range q.sides[name].guards {
			if guard.Column.Name == column.Name {
				conditions = append(conditions, "("+guard.condition+")")
			}
		}
		flags = append(flags, fmt.Sprintf("coalesce(%s, false) AS g%d", anyOf(conditions), n))
	}
	return fmt.Sprintf("(SELECT %s FROM %s x)", list(flags), q.Side(name))
}
