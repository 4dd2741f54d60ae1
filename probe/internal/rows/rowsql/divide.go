package rowsql

import (
	"fmt"

	"driftline/model/compare"
)

// Slice narrows a query in the embedded engine to the nth of several slices. Rows that could pair lie in the same one.
// The query must not cancel yet.
func (q *Query) Slice(n, slices int) (*Query, error) {
	hashes, err := q.identityHashes()
	if err != nil {
		return nil, err
	}
	const isInSlice = "%s %% %d = %d"
	return q.where(fmt.Sprintf(isInSlice, hashes[0], slices, n), fmt.Sprintf(isInSlice, hashes[1], slices, n)), nil
}

// Divide splits a query in the embedded engine into parts, of which only the last cancels, since that takes several
// sorts. That part has the contested rows: those whose key repeats or holds NULL, or with no key those that both
// sides have. The parts read the rows of selectContested from the given table, which the caller must fill first.
func (q *Query) Divide(table string) (selectContested string, parts []*Query, _ error) {
	hashes, err := q.identityHashes()
	if err != nil {
		return "", nil, err
	}
	var selects, isContested [2]string
	for i, name := range BothSides {
		selects[i] = fmt.Sprintf("SELECT %s AS h FROM %s x", hashes[i], q.Side(name))
		isContested[i] = anyOf(append(q.keys("v# IS NULL"), fmt.Sprintf("(%s IN (FROM %s))", hashes[i], table)))
	}
	if len(q.plan.Keys) == 0 {
		selectContested = selects[0] + " INTERSECT " + selects[1]
		parts = []*Query{q.where("NOT "+isContested[0], "false"), q.where("false", "NOT "+isContested[1])}
	} else {
		const repeated = " GROUP BY h HAVING count(*) > 1"
		selectContested = selects[0] + repeated + " UNION " + selects[1] + repeated
		parts = []*Query{q.where("NOT "+isContested[0], "NOT "+isContested[1])}
	}
	cancelling, err := q.where(isContested[0], isContested[1]).Cancelling()
	return selectContested, append(parts, cancelling), err
}

// where narrows the source and the target to the rows that meet their conditions.
func (q *Query) where(source, target string) *Query {
	narrowed := *q
	narrowed.sides = map[compare.Side]*side{}
	for name, condition := range map[compare.Side]string{compare.Source: source, compare.Target: target} {
		rows := *q.sides[name]
		rows.sql = fmt.Sprintf("(SELECT * FROM %s x WHERE %s)", rows.sql, condition)
		narrowed.sides[name] = &rows
	}
	return &narrowed
}

// identityHashes are equal for a source row and a target row that could pair.
func (q *Query) identityHashes() (hashes [2]string, _ error) {
	identities, err := q.identities()
	for i, identity := range identities {
		hashes[i] = "hash(" + list([]string{"1"}, identity) + ")"
	}
	return hashes, err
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
