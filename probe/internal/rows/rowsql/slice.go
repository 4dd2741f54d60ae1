package rowsql

import (
	"fmt"

	"driftline/model/compare"
)

// Slice narrows a query in the embedded engine to the nth of several slices. Rows that could pair lie in the same one.
// The query must not cancel yet.
func (q *Query) Slice(n, slices int) (*Query, error) {
	identities, err := q.identities()
	if err != nil {
		return nil, err
	}
	slice := *q
	slice.sides = map[compare.Side]*side{}
	for i, name := range BothSides {
		narrowed := *q.sides[name]
		narrowed.sql = fmt.Sprintf("(SELECT * FROM %s x WHERE hash(%s) %% %d = %d)",
			narrowed.sql, list([]string{"1"}, identities[i]), slices, n)
		slice.sides[name] = &narrowed
	}
	return &slice, nil
}

// identities gives each side's key, or with no key its whole row, in types that both sides share.
func (q *Query) identities() (identities [2][]string, _ error) {
	for i, name := range BothSides {
		for _, part := range q.KeyBytes(name) {
			identities[i] = append(identities[i], part.SQL)
		}
	}
	for n := 0; len(q.plan.Keys) == 0 && n < len(q.plan.Compared); n++ {
		forms, err := q.forms(n)
		if err != nil {
			return identities, err
		}
		identities[0] = append(identities[0], forms.Source.SQL)
		identities[1] = append(identities[1], forms.Target.SQL)
	}
	return identities, nil
}

// forms gives the forms of the nth compared column, over the columns of each side.
func (q *Query) forms(n int) (Forms, error) {
	column, value := q.plan.Compared[n], fmt.Sprint("v", len(q.plan.Keys)+n)
	return q.dialect.Forms(column.Match, Value{value, column.Source.Type}, Value{value, column.Target.Type})
}
