package rowsql

import (
	"fmt"
	"slices"
	"strings"

	"driftline/model/compare"
)

// IsUniqueBy reports whether a side's keys cannot repeat, given that these of its columns cannot.
func IsUniqueBy(plan compare.Plan, side compare.Side, columns []string) bool {
	for _, name := range columns {
		isKeyAsStored := func(key compare.Column) bool { return key.On(side).Name == name && len(key.On(side).Steps) == 0 }
		if !slices.ContainsFunc(plan.Keys, isKeyAsStored) {
			return false
		}
	}
	return len(columns) > 0
}

// A Tally is what a server counts of a comparison.
type Tally struct {
	SourceRows, TargetRows int64
	// Joined counts the rows of the join, Pairs those that both sides have, and Changed the pairs that differ.
	Joined, Pairs, Changed int64
	Columns                []ColumnTally
}

// A ColumnTally counts a compared column's mismatches, its lossy matches, and the pairs that the engine cannot judge.
type ColumnTally struct{ Mismatches, Lossy, Inexact int64 }

// Tally selects one row of counts, and no value. Fields says where in result each count belongs.
//
// With unpaired, the join has the rows of one side only too. They and the pairs then add up
// to the two sides only if no paired key repeats, whatever an earlier statement saw.
func (q *Query) Tally(unpaired bool) (statement string, result *Tally, fields []*int64) {
	result = &Tally{Columns: make([]ColumnTally, len(q.matches))}
	fields = []*int64{&result.SourceRows, &result.TargetRows, &result.Joined, &result.Pairs, &result.Changed}
	flags := []string{"(s.here IS NOT NULL AND t.here IS NOT NULL) AS paired"}
	counts := []string{
		"count(*) AS joined",
		countIf("paired") + " AS pairs",
		countIf("paired AND "+anyOf(q.cells("d#"))) + " AS changed",
	}
	count := func(name, condition string, field *int64) {
		if condition != "" {
			flags = append(flags, fmt.Sprintf("(%s) AS %s", condition, name))
			counts = append(counts, countIf("paired AND "+name)+" AS n"+name)
			fields = append(fields, field)
		}
	}
	for n, match := range q.matches {
		i, column := len(q.plan.Keys)+n, &result.Columns[n]
		count(fmt.Sprint("d", i), "NOT ("+match.SQL+")", &column.Mismatches)
		count(fmt.Sprint("w", i), match.Lossy, &column.Lossy)
		count(fmt.Sprint("x", i), match.Inexact, &column.Inexact)
	}
	join := "INNER"
	if unpaired {
		join = "FULL"
	}
	statement = fmt.Sprintf(`SELECT source_rows, target_rows, p.*
FROM (SELECT count(*) AS source_rows FROM %s x) a
CROSS JOIN (SELECT count(*) AS target_rows FROM %s x) b
CROSS JOIN (SELECT %s
FROM (SELECT %s
FROM %s) x) p`, q.tables[0].From, q.tables[1].From, list(counts), list(flags), q.Join(join))
	return statement, result, fields
}

// Sample selects the changed rows with the lowest keys, up to limit, or with no key the first rows of one
// side only. Its columns are the kind, whether the row has values, the key, and then for each compared
// column whether it differs and its two values as compared.
func (q *Query) Sample(limit int) string {
	join, order := "INNER", list(q.keys("k#"))
	if len(q.plan.Keys) == 0 {
		join, order = "FULL", "place, kind"
	}
	return fmt.Sprintf("SELECT %s\nFROM %s x ORDER BY %s LIMIT %d",
		list([]string{"kind", "true AS sampled"}, q.keys("k#"), q.cells("d#, s#, t#")), q.differing(join), order, limit)
}

// AllKeys selects every differing row as [Query.Sample] does, with NULL for the values of those outside the sample.
func (q *Query) AllKeys(limit int) string {
	if limit <= 0 {
		return fmt.Sprintf("SELECT kind, false AS sampled, %s\nFROM %s x",
			list(q.keys("k#"), q.cells("d#, CASE WHEN false THEN s# END AS s#, CASE WHEN false THEN t# END AS t#")),
			q.differing("FULL"))
	}
	// Numbering the rows to find the sample would sort them all on one worker, which can exhaust a warehouse.
	const name = "driftline_differing"
	sample := fmt.Sprintf("(SELECT %s, true AS sampled FROM %s WHERE %s ORDER BY %[1]s LIMIT %[4]d)",
		list(q.keys("k#")), name, IsKind(compare.Changed), limit)
	cells := q.cells("x.d#, CASE WHEN y.sampled THEN x.s# END AS s#, CASE WHEN y.sampled THEN x.t# END AS t#")
	return fmt.Sprintf("WITH %s AS %s\nSELECT x.kind, y.sampled IS NOT NULL AS sampled, %s\n"+
		"FROM %[1]s x LEFT JOIN %[4]s y ON %s", name, q.differing("FULL"), list(q.keys("x.k#"), cells), sample,
		strings.Join(append(q.keys("x.k# = y.k#"), "x."+IsKind(compare.Changed)), " AND "))
}

func (q *Query) cells(pattern string) []string {
	return numbered(pattern, len(q.plan.Keys), len(q.matches))
}

// differing is a subquery of the rows that differ.
func (q *Query) differing(join string) string {
	if len(q.parts) > 1 {
		return q.differingInAnyPart(join)
	}
	return q.differingHere(join)
}

func (q *Query) differingHere(join string) string {
	return fmt.Sprintf("(SELECT * FROM %s x WHERE kind <> %d OR %s)", q.joined(join), changed, anyOf(q.cells("d#")))
}

// joined is a subquery of the join's rows, each with its key, its kind were it to differ, and its cells.
func (q *Query) joined(join string) string {
	columns := append(q.keys("coalesce(s.v#, t.v#) AS k#"), fmt.Sprintf("coalesce(%s, %d) AS kind", unpairedKind, changed))
	if q.Cancels() {
		columns = append(columns, "coalesce(s.place, t.place) AS place")
	}
	for n, match := range q.matches {
		i := len(q.plan.Keys) + n
		columns = append(columns,
			fmt.Sprintf("(s.here IS NOT NULL AND t.here IS NOT NULL AND NOT (%s)) AS d%d", match.SQL, i),
			fmt.Sprintf("s.v%d AS s%[1]d, t.v%[1]d AS t%[1]d", i))
	}
	return fmt.Sprintf("(SELECT %s\nFROM %s)", list(columns), q.Join(join))
}
