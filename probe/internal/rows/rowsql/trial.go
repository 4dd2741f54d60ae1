package rowsql

import (
	"cmp"
	"fmt"

	"driftline/model/compare"
)

// Flags selects the key of each pair that some compared column finds unequal, or equal only through a loss.
// It is for a query of columns on trial, whose keys are unique.
func (q *Query) Flags() string {
	selected := q.keys("s.v# AS k#")
	var flags []string
	for n, match := range q.matches {
		flags = append(flags, fmt.Sprint("differs", n), fmt.Sprint("lossy", n))
		selected = append(selected, fmt.Sprintf("coalesce(NOT (%s), %s) AS differs%d", match.SQL, falseOf(n), n),
			fmt.Sprintf("coalesce(%s, %s) AS lossy%d", cmp.Or(match.Lossy, "false"), falseOf(n), n))
	}
	return fmt.Sprintf("FROM (SELECT %s FROM %s) WHERE greatest(%s)", list(selected), q.Join("INNER"), list(flags))
}

// Cleared selects the lowest keys of the mismatches in column i that the nth column of a table of [Query.Flags]
// does not have. Before a key's texts come three counts: that column's mismatches, its losses, and those cleared.
func (s Stored) Cleared(dialect *Embedded, i int, flags string, n, limit int) string {
	var texts []string
	for k := range s.Plan.Keys {
		texts = append(texts, dialect.Text(s.Key(k)))
	}
	keys := list(numbered("k#", 0, len(texts)))
	differing := fmt.Sprintf("(FROM %s WHERE differs%d)", flags, n)
	lowest := fmt.Sprintf("SELECT count(*) OVER () AS cleared, %s FROM (FROM %s WHERE %s) ANTI JOIN %s USING (%[1]s) "+
		"ORDER BY %[1]s LIMIT %[5]d", keys, s.Table, s.Differs(i), differing, limit)
	return fmt.Sprintf("SELECT (%s), (%s), cleared, %s FROM (%s) ORDER BY %s",
		Count(differing), Count(fmt.Sprintf("%s WHERE lossy%d", flags, n)), list(texts), lowest, keys)
}

// CountLeft selects how many rows have no partner, and how many pairs column i finds unequal,
// and equal only through a loss.
func (q *Query) CountLeft(i int) string {
	layout, lossy := NewLayout(q.plan), "false"
	if q.matches[i-len(q.plan.Keys)].Lossy != "" {
		lossy = layout.Lossy(i)
	}
	unpaired := IsKind(compare.Removed) + " OR " + IsKind(compare.Added)
	return fmt.Sprintf("SELECT %s, %s, %s FROM (%s)",
		countIf(unpaired), countIf(layout.Differs(i)), countIf(lossy), q.Differences())
}

// CountFirstPairs selects how many pairs there are among the first rows of each side, and how many of those differ.
func (q *Query) CountFirstPairs(rows, pairs int64) (string, error) {
	tables := q.tables
	for i := range tables {
		tables[i].From = fmt.Sprintf("(FROM %s LIMIT %d)", tables[i].From, rows)
	}
	first, err := Compile(q.plan, q.dialect, tables[0], tables[1])
	if err != nil {
		return "", err
	}
	var differs []string
	for _, match := range first.matches {
		differs = append(differs, "NOT ("+match.SQL+")")
	}
	return fmt.Sprintf("SELECT count(*), %s FROM (SELECT %s AS differs FROM %s LIMIT %d)",
		countIf("differs"), anyOf(differs), first.Join("INNER"), pairs), nil
}
