package rowsql

import (
	"fmt"
	"slices"
	"strings"

	"driftline/model/compare"
)

// Cancelling returns the query for sides that have no key, or whose key repeats or holds NULL.
//
// Equal rows pair first, copy by copy. If a key then has one row left on each side, those two pair.
// No other row pairs. With the key id:
//
//	source   target
//	1, a     1, a     are equal, and pair
//	1, b     1, c     are the last of their key, and pair as a changed row
//	2, a     2, a     are equal, and pair
//	         2, a     is one copy more, and is added
//	NULL, a  NULL, b  have no key to pair by: one is removed, and one added
//
// This only chooses the pairs. Each is then judged by the same conditions as a pair of unique keys.
// An error is a [*compare.ConfigError].
func (q *Query) Cancelling() (*Query, error) { return q.cancellingBy(len(q.plan.Compared)) }

// Cancels reports whether q is the result of [Query.Cancelling].
func (q *Query) Cancels() bool { return q.numbered != nil }

// IsLoose reports whether a column matches values that are only near each other, which cannot cancel.
func IsLoose(match compare.Match) bool {
	return hasTolerance(match) || match.MaxLevenshteinDistance > 0 || match.MinJaroWinklerSimilarity > 0
}

// cancellingBy takes rows for equal if their keys and their first n compared columns are.
func (q *Query) cancellingBy(n int) (*Query, error) {
	var forms [2][]string
	for i, column := range q.plan.Compared[:n] {
		source, target, err := q.sortForms(column, len(q.plan.Keys)+i)
		if err != nil {
			return nil, refusal(column, err)
		}
		forms[0] = append(forms[0], source...)
		forms[1] = append(forms[1], target...)
	}
	cancelling := *q
	cancelling.numbered = map[compare.Side]string{}
	for own, name := range BothSides {
		cancelling.numbered[name] = q.numberPairs(q.withOtherSide(own, forms), len(forms[own]), q.copyOrder(name))
	}
	return &cancelling, nil
}

// sortForms gives what to sort each side's column i by, so that values that match lie together.
func (q *Query) sortForms(column compare.Column, i int) (source, target []string, _ error) {
	value := fmt.Sprintf("v%d", i)
	// apartIf keeps a source row from ever equalling a target row, where a condition holds.
	apartIf := func(condition string) {
		source = append(source, fmt.Sprintf("CASE WHEN %s THEN 1 ELSE 0 END", condition))
		target = append(target, fmt.Sprintf("CASE WHEN %s THEN 2 ELSE 0 END", condition))
	}
	if !column.Match.NullsMatch {
		apartIf(value + " IS NULL")
	}
	if column.Match.Method == compare.Never {
		apartIf(value + " IS NOT NULL")
		return source, target, nil
	}
	forms, err := q.forms(i - len(q.plan.Keys))
	return append(source, forms.Source.SQL), append(target, forms.Target.SQL), err
}

// withOtherSide lists one side's rows whole, and the other's only as what they are sorted by.
func (q *Query) withOtherSide(own int, forms [2][]string) string {
	names := q.sides[BothSides[own]].names
	selectFrom := func(side int, columns []string) string {
		sorted := q.keys("v# AS key#")
		for n, form := range forms[side] {
			sorted = append(sorted, fmt.Sprintf("%s AS form%d", form, n))
		}
		return fmt.Sprintf("SELECT %s\nFROM %s x",
			list([]string{"1 AS one", fmt.Sprint(side, " AS is_target")}, sorted, columns), q.Side(BothSides[side]))
	}
	return fmt.Sprintf("(%s\nUNION ALL %s)",
		selectFrom(own, names), selectFrom(1-own, slices.Repeat([]string{"NULL"}, len(names))))
}

// copyOrder numbers equal rows by the values that could match without being the same, so that
// those that are the same tend to pair.
func (q *Query) copyOrder(name compare.Side) string {
	order := []string{"one"}
	for n, column := range q.plan.Compared {
		operand := column.On(name)
		if len(operand.Steps) > 0 && !isNested(operand.Read) {
			order = append(order, fmt.Sprint("r", len(q.plan.Keys)+n))
		}
	}
	return list(order)
}

// numberPairs gives each row of the own side a place and a pair, which its partner, if it has one, shares.
func (q *Query) numberPairs(rows string, forms int, copyOrder string) string {
	wrap := func(columns ...string) { rows = fmt.Sprintf("(SELECT *, %s\nFROM %s x)", list(columns), rows) }
	keys := append([]string{"one"}, q.keys("key#")...)
	ranks := []string{fmt.Sprintf("dense_rank() OVER (ORDER BY %s) AS place", list(keys, numbered("form#", 0, forms)))}
	if len(q.plan.Keys) > 0 {
		ranks = append(ranks, fmt.Sprintf("dense_rank() OVER (ORDER BY %s) AS key_place", list(keys)))
	}
	wrap(ranks...)
	wrap("row_number() OVER (PARTITION BY place, is_target ORDER BY "+copyOrder+") AS nth",
		"sum(is_target) OVER (PARTITION BY place) AS in_target",
		"sum(1 - is_target) OVER (PARTITION BY place) AS in_source")
	const cancels = "nth <= in_source AND nth <= in_target"
	place, pair := "place", "CASE WHEN "+cancels+" THEN nth END"
	if len(q.plan.Keys) > 0 {
		left := "sum(CASE WHEN " + cancels + " THEN 0 ELSE %s END) OVER (PARTITION BY key_place) AS %s"
		wrap(fmt.Sprintf(left, "is_target", "left_in_target"), fmt.Sprintf(left, "1 - is_target", "left_in_source"))
		isLast := "left_in_source = 1 AND left_in_target = 1 AND " + strings.Join(q.keys("key# IS NOT NULL"), " AND ")
		place = fmt.Sprintf("CASE WHEN NOT (%s) AND %s THEN key_place ELSE place END", cancels, isLast)
		pair = fmt.Sprintf("CASE WHEN %s THEN nth WHEN %s THEN 0 END", cancels, isLast)
	}
	return fmt.Sprintf("(SELECT *, %s AS pair_place, %s AS pair\nFROM %s x WHERE here = 1)", place, pair, rows)
}

// KeyFaults selects how many keys of one side repeat, and how many of its rows have a NULL in their key.
func (q *Query) KeyFaults(name compare.Side) string {
	hasNull := anyOf(q.keys("v# IS NULL"))
	return fmt.Sprintf("SELECT %s AS repeated, coalesce(sum(CASE WHEN %s THEN n ELSE 0 END), 0) AS unkeyed\n"+
		"FROM (SELECT %s, count(*) AS n FROM %s x GROUP BY %[3]s) x",
		countIf("n > 1 AND NOT ("+hasNull+")"), hasNull, list(q.keys("v#")), q.Side(name))
}

// CountDistinct selects how many rows a side has, and then how many different values that are
// not NULL each of some compared columns has. A limit above 0 looks at only that many rows.
func (q *Query) CountDistinct(name compare.Side, compared []int, limit int64) string {
	values, counts := []string{"here"}, []string{"count(*) AS n"}
	for _, n := range compared {
		value := fmt.Sprint("v", len(q.plan.Keys)+n)
		if _, isHere := q.dialect.(*Embedded); isHere { // where large values would not fit in memory
			value = fmt.Sprintf("CASE WHEN %[1]s IS NOT NULL THEN hash(%[1]s) END", value)
		}
		values = append(values, fmt.Sprintf("%s AS c%d", value, n))
		counts = append(counts, fmt.Sprintf("count(DISTINCT c%d) AS n%[1]d", n))
	}
	rows := fmt.Sprintf("SELECT %s FROM %s x", list(values), q.Side(name))
	if limit > 0 {
		rows += fmt.Sprint(" LIMIT ", limit)
	}
	return fmt.Sprintf("SELECT %s\nFROM (%s) x", list(counts), rows)
}
