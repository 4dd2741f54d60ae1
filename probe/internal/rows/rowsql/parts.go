package rowsql

import (
	"fmt"
	"strings"

	"driftline/model/compare"
)

// widestSelect is how many columns a statement for a server may select. Postgres allows 1,664.
const widestSelect = 1600

// Parts splits a query by its columns, so that no statement of a part is too wide for a server. Every part has
// the keys. A part's statements for rows select the rows that differ in any part, with its own cells.
func (q *Query) Parts() ([]*Query, error) {
	plans := splitPlan(q.plan)
	if len(plans) == 1 {
		return []*Query{q}, nil
	}
	parts := make([]*Query, len(plans))
	for i, plan := range plans {
		part, err := Compile(plan, q.dialect, q.tables[0], q.tables[1])
		if err != nil {
			return nil, err
		}
		part.parts = parts
		parts[i] = part
	}
	return parts, nil
}

func splitPlan(plan compare.Plan) []compare.Plan {
	var keys int
	for _, key := range plan.Keys {
		keys += selectWidth(key)
	}
	plans, width := []compare.Plan{{Keys: plan.Keys}}, keys
	for _, column := range Columns(plan)[len(plan.Keys):] {
		if width += selectWidth(column); width > widestSelect {
			plans, width = append(plans, compare.Plan{Keys: plan.Keys}), keys+selectWidth(column)
		}
		last := &plans[len(plans)-1]
		switch {
		case column.Target == nil:
			last.SourceOnly = append(last.SourceOnly, column)
		case column.Source == nil:
			last.TargetOnly = append(last.TargetOnly, column)
		default:
			last.Compared = append(last.Compared, column)
		}
	}
	return plans
}

// selectWidth is the most that a column adds to any SELECT: its value as read, after each step
// and as compared, and two more to sort it by.
func selectWidth(column compare.Column) (width int) {
	for _, side := range BothSides {
		if operand := column.On(side); operand != nil {
			width = max(width, 4+len(operand.Steps))
		}
	}
	return width
}

// CountChanged counts the pairs that differ in any part.
func (q *Query) CountChanged() string {
	return fmt.Sprintf("SELECT count(*) AS changed FROM %s x", q.differingKeys("INNER"))
}

// differingKeys is a subquery of the kind and key of each row that differs in any part.
func (q *Query) differingKeys(join string) string {
	columns := list([]string{"kind"}, q.keys("k#"))
	selects := make([]string, len(q.parts))
	for i, part := range q.parts {
		selects[i] = fmt.Sprintf("SELECT %s FROM %s x", columns, part.differingHere(join))
	}
	return fmt.Sprintf("(SELECT %s FROM (%s) x GROUP BY %[1]s)", columns, strings.Join(selects, "\nUNION ALL "))
}

func (q *Query) differingInAnyPart(join string) string {
	columns := list([]string{"w.kind"}, q.keys("w.k#"), q.cells("coalesce(p.d#, false) AS d#, p.s#, p.t#"))
	return fmt.Sprintf("(SELECT %s\nFROM %s w\nLEFT JOIN %s p ON %s)",
		columns, q.differingKeys(join), q.joined("INNER"), strings.Join(q.keys("w.k# = p.k#"), " AND "))
}
