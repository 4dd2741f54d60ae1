package rowsql

import (
	"fmt"
	"slices"

	"driftline/model/compare"
)

// IsUniqueBy reports whether a side's keys cannot repeat, given that these of its columns cannot.
func IsUniqueBy(plan compare.Plan, side compare.Side, columns []string) bool {
	return len(columns) > 0 && !slices.ContainsFunc(columns, func(name string) bool {
		return !slices.ContainsFunc(plan.Keys, func(key compare.Column) bool {
			return key.On(side).Name == name && len(key.On(side).Steps) == 0
		})
	})
}

// Tally selects one row of counts, and no value: the rows of the source, of the target and
// of their join, the pairs and the changed pairs. Then, for each compared column, its
// mismatches, its lossy matches, and the pairs that the engine cannot judge.
//
// With unpaired, the join has the rows of one side only too. They and the pairs then add up
// to the two sides only if no paired key repeats, whatever an earlier statement saw.
func (q *Query) Tally(unpaired bool) string {
	const paired = "s.here IS NOT NULL AND t.here IS NOT NULL"
	flags := []string{"(" + paired + ") AS paired"}
	counts := []string{"count(*) AS joined", countIf("paired") + " AS pairs"}
	counts = append(counts, countIf("paired AND "+anyOf(q.cells("d#")))+" AS changed")
	for i, match := range q.matches {
		i += len(q.plan.Keys)
		for n, condition := range [...]string{"NOT (" + match.SQL + ")", match.Lossy, match.Inexact} {
			name := fmt.Sprintf("%c%d", "dwx"[n], i)
			if condition == "" {
				counts = append(counts, "0 AS n"+name)
			} else {
				flags = append(flags, fmt.Sprintf("(%s) AS %s", condition, name))
				counts = append(counts, countIf("paired AND "+name)+" AS n"+name)
			}
		}
	}
	join := "INNER"
	if unpaired {
		join = "FULL"
	}
	return fmt.Sprintf("SELECT source_rows, target_rows, p.*\nFROM (SELECT count(*) AS source_rows FROM %s x) a\n"+
		"CROSS JOIN (SELECT count(*) AS target_rows FROM %s x) b\nCROSS JOIN (SELECT %s\nFROM (SELECT %s\n"+
		"FROM %s) x) p",
		q.sides[compare.Source].from, q.sides[compare.Target].from, list(counts), list(flags), q.Join(join))
}

// Sample selects the changed rows with the lowest keys, up to limit. Its columns
// are the kind, whether the row has values, the key, and then for each compared
// column whether it differs and its two values as compared.
func (q *Query) Sample(limit int) string {
	return fmt.Sprintf("SELECT kind, true AS sampled, %s\nFROM %s x ORDER BY %s LIMIT %d",
		list(q.keys("k#"), q.cells("d#, s#, t#")), q.differing("INNER"), list(q.keys("k#")), limit)
}

// AllKeys selects every differing row as [Query.Sample] does, with NULL for the values of those outside the sample.
func (q *Query) AllKeys(limit int) string {
	ranked := fmt.Sprintf("(SELECT *, false AS sampled FROM %s x)", q.differing("FULL"))
	if limit > 0 {
		ranked = fmt.Sprintf("(SELECT *, (kind = 0 AND row_number() OVER (ORDER BY kind, "+
			"%s) <= %d) AS sampled FROM %s x)", list(q.keys("k#")), limit, q.differing("FULL"))
	}
	return fmt.Sprintf("SELECT kind, sampled, %s\nFROM %s x",
		list(q.keys("k#"), q.cells("d#, CASE WHEN sampled THEN s# END AS s#, CASE WHEN sampled THEN t# END AS t#")),
		ranked)
}

func (q *Query) cells(pattern string) []string {
	return numbered(pattern, len(q.plan.Keys), len(q.matches))
}

func (q *Query) differing(join string) string {
	columns := append(q.keys("coalesce(s.v#, t.v#) AS k#"),
		fmt.Sprintf("coalesce(%s, %d) AS kind", unpairedKind, changed))
	for i, match := range q.matches {
		columns = append(columns, fmt.Sprintf("(s.here IS NOT NULL AND t.here IS NOT NULL AND NOT (%s)) AS d%d, "+
			"s.v%[2]d AS s%[2]d, t.v%[2]d AS t%[2]d", match.SQL, len(q.plan.Keys)+i))
	}
	return fmt.Sprintf("(SELECT * FROM (SELECT %s\nFROM %s) x WHERE kind > 0 OR %s)",
		list(columns), q.Join(join), anyOf(q.cells("d#")))
}
