package rowsql

import (
	"fmt"

	"driftline/model/compare"
)

// Guards lists what can stop the run on one side. The statement, if there are
// any, gives for each how many values do.
func (q *Query) Guards(name compare.Side) (guards []Guard, statement string) {
	guards = q.sides[name].guards
	var counts []string
	for i, guard := range guards {
		counts = append(counts, fmt.Sprintf("%s AS n%d", countIf(guard.condition), i))
	}
	return guards, fmt.Sprintf("SELECT %s\nFROM %s x", list(counts), q.Side(name))
}

// Offenders selects the first few values, as text, that a guard of this side finds.
func (q *Query) Offenders(name compare.Side, guard Guard, limit int) string {
	return fmt.Sprintf("SELECT DISTINCT %s AS shown FROM %s x WHERE %s ORDER BY 1 LIMIT %d",
		guard.value, q.Side(name), guard.condition, limit)
}

// CountRepeats counts the rows of one side that share their key, in which NULL equals NULL.
func (q *Query) CountRepeats(name compare.Side) string {
	return fmt.Sprintf("SELECT coalesce(sum(n), 0) AS repeated FROM %s x", q.repeats(name))
}

// RepeatedKeys selects the lowest keys that repeat: how often, then each part as text.
func (q *Query) RepeatedKeys(name compare.Side, limit int) string {
	var parts []string
	for i, key := range q.plan.Keys {
		parts = append(parts, fmt.Sprintf("%s AS k%d",
			q.dialect.Text(Value{fmt.Sprintf("v%d", i), key.On(name).Type}), i))
	}
	return fmt.Sprintf("SELECT n, %s FROM %s x ORDER BY %s LIMIT %d",
		list(parts), q.repeats(name), list(q.keys("v#")), limit)
}

func (q *Query) repeats(name compare.Side) string {
	return fmt.Sprintf("(SELECT %s, count(*) AS n FROM %s x GROUP BY %[1]s HAVING count(*) > 1)",
		list(q.keys("v#")), q.Side(name))
}
