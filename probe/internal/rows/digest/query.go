package digest

import (
	"crypto/rand"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
)

// Buckets is prime, so that integer keys with any common step spread over all of them.
const Buckets = 16381

// A Query is the SQL for one side. Of its conditions, any one is enough.
type Query struct {
	table    Table
	salt     string
	key, row []string // the parts of their text
	// integerKey is the key, if it is one integer on both sides.
	integerKey string
	isUnique   bool
	// doubtful rows must be fetched whatever the sums say.
	doubtful []string
	// unfit rows rule digests out, each for the reason at the same place.
	unfit, reasons []string
}

// Compile gives the SQL of the source and the target. An error says why digests could not give the local result.
func Compile(plan compare.Plan, tables [2]Table) (queries [2]*Query, err error) {
	salt := "'" + rand.Text()[:20] + "'" // 100 bits that no row can have been chosen to suit
	for i, side := range rowsql.BothSides {
		q := &Query{table: tables[i], salt: salt, isUnique: rowsql.IsUniqueBy(plan, side, tables[i].UniqueBy)}
		for _, column := range rowsql.Columns(plan) {
			if operand := column.On(side); operand != nil {
				q.ruleOut(tables[i].Columns[operand.Index].Retypes,
					fmt.Sprintf("the column %q of the %s holds a value that changes its type", column.Name, side))
			}
		}
		queries[i] = q
	}
	for n, column := range slices.Concat(plan.Keys, plan.Compared) {
		if err := addColumn(queries, column, n < len(plan.Keys)); err != nil {
			return queries, err
		}
	}
	if key := plan.Keys[0]; len(plan.Keys) == 1 && len(key.Source.Steps)+len(key.Target.Steps) == 0 {
		if source, target := tables[0].Columns[key.Source.Index].Integer,
			tables[1].Columns[key.Target.Index].Integer; source != "" && target != "" {
			queries[0].integerKey, queries[1].integerKey = source, target
		}
	}
	return queries, nil
}

func addColumn(queries [2]*Query, column compare.Column, isKey bool) error {
	// Where both sides have the same steps, values that are equal part of the way are equal at the end.
	mayStopShort := !isKey && column.Source.Read.Equal(column.Target.Read) &&
		reflect.DeepEqual(column.Source.Steps, column.Target.Steps)
	var values [2]value
	for i, side := range rowsql.BothSides {
		v, operand := &values[i], column.On(side)
		v.Dialect, v.Column = queries[i].table.Dialect, queries[i].table.Columns[operand.Index]
		left := operand.Steps
		for len(left) > 0 && (!mayStopShort || left[0].Op != compare.OpPadZeros) && v.apply(left[0]) {
			left, v.Bare = left[1:], ""
		}
		showsSignOfZero := v.Form == Float && slices.ContainsFunc(left, func(step compare.Step) bool {
			return step.To.Kind == model.String
		})
		if len(left) > 0 &&
			(!mayStopShort || showsSignOfZero || !column.Match.NullsMatch && slices.ContainsFunc(left, makesNull)) {
			return fmt.Errorf("%s cannot apply %s to the column %q exactly", v.Engine, left[0].Op, column.Name)
		}
		if mayStopShort {
			v.rough = nil
		}
	}
	source, target := values[0], values[1]
	if column.Match.Method == compare.Never {
		return fmt.Errorf("no value of the column %q can match across its two types", column.Name)
	}
	if source.Form == "" || source.Form != target.Form ||
		source.Form == List && !column.Source.Read.Equal(column.Target.Read) {
		return fmt.Errorf("the column %q has no encoding that both servers share, as %s and %s",
			column.Name, column.Source.Type, column.Target.Type)
	}
	for i, v := range values {
		queries[i].add(v, max(source.Scale, target.Scale), column, isKey)
	}
	return nil
}

func makesNull(step compare.Step) bool {
	return step.Op == compare.OpNullValues || step.Op == compare.OpParseTime
}

func (q *Query) add(v value, scale int, column compare.Column, isKey bool) {
	q.row = append(q.row, v.encode(scale)...)
	if isKey || !column.Match.NullsMatch {
		q.doubtful = append(q.doubtful, v.cheapest()+" IS NULL")
	}
	for _, inexact := range append(v.rough, v.Unsure) {
		if isKey { // it might repeat a key in another bucket
			q.ruleOut(inexact, fmt.Sprintf("%s cannot spell every value of the key %q exactly", v.Engine, column.Name))
		} else if inexact != "" {
			q.doubtful = append(q.doubtful, inexact)
		}
	}
	if isKey {
		q.key = slices.Clone(q.row)
	}
}

func (q *Query) ruleOut(condition, reason string) {
	if condition != "" {
		q.unfit = append(q.unfit, condition)
		q.reasons = append(q.reasons, reason)
	}
}

func (q *Query) hash(parts ...string) string {
	return fmt.Sprintf(q.table.Hash, q.table.Concat(parts...))
}

// identity is equal for equal keys.
func (q *Query) identity() string {
	if q.integerKey != "" {
		return q.integerKey
	}
	return q.hash(q.key...)
}

func (q *Query) bucket() string {
	number := q.identity()
	if q.integerKey == "" {
		number = q.table.Word(number, 0)
	}
	return fmt.Sprintf("coalesce(abs(%s %% %d), 0)", number, Buckets)
}

// Sums gives, for each bucket: its number, its rows, how many of them have a hash,
// their worst doubt (0 for none, 1 to fetch them, or 2 more than the place of a reason), and two sums.
func (q *Query) Sums() string {
	var ruledOut []string
	for i, condition := range q.unfit {
		ruledOut = append(ruledOut, fmt.Sprintf(" WHEN %s THEN %d", condition, i+2))
	}
	doubt := fmt.Sprintf("CASE%s WHEN %s THEN 1 ELSE 0 END",
		strings.Join(ruledOut, ""), strings.Join(q.doubtful, " OR "))
	return fmt.Sprintf("SELECT b, count(*), count(h), max(doubt), sum(%s), sum(%s)\n"+
		"FROM (SELECT %s AS b, %s AS doubt,\n%s AS h\nFROM %s %s) hashed\nGROUP BY b",
		q.table.Word("h", 0), q.table.Word("h", 1), q.bucket(), doubt, q.hash(append([]string{q.salt}, q.row...)...),
		q.table.From, q.table.Fence)
}

// Repeats lists the buckets in which a key repeats. It is empty if the server ensures that none does.
func (q *Query) Repeats() string {
	if q.isUnique {
		return ""
	}
	return fmt.Sprintf("SELECT DISTINCT b FROM (SELECT %s AS b, %s AS k FROM %s) hashed GROUP BY k, "+
		"b HAVING count(*) > 1", q.bucket(), q.identity(), q.table.From)
}

// Within is true of the rows in these buckets.
func (q *Query) Within(buckets []int) string {
	if len(buckets) == 0 {
		return "FALSE"
	}
	return fmt.Sprintf("%s IN (%s)", q.bucket(), strings.ReplaceAll(strings.Trim(fmt.Sprint(buckets), "[]"), " ", ","))
}
