package digest

import (
	"crypto/rand"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/awkward"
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
	// mustFetch finds the rows that must be fetched whatever the sums say.
	mustFetch []string
	// compared has each compared column's value, spelled so that equal values are equal.
	compared []string
	// unfit rows rule digests out, each for the reason at the same place.
	unfit, reasons []string
	// uses are what the server must be tried on.
	uses []use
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
	if len(plan.Keys) == 1 {
		key := plan.Keys[0]
		source, target := tables[0].Columns[key.Source.Index].Integer, tables[1].Columns[key.Target.Index].Integer
		steps := slices.Concat(key.Source.Steps, key.Target.Steps)
		if source != "" && target != "" && !slices.ContainsFunc(steps, changesInteger) {
			queries[0].integerKey, queries[1].integerKey = source, target
		}
	}
	return queries, nil
}

// changesInteger is false of the step that only gives two integer keys one type.
func changesInteger(step compare.Step) bool { return step.Op != compare.OpKeyForm }

func addColumn(queries [2]*Query, column compare.Column, isKey bool) error {
	// The same steps give equal values the same result. So where both sides have the same, a server
	// may skip the last of them: the digests then prove fewer rows equal, but no wrong ones.
	maySkipSteps := !isKey && column.Source.Read.Equal(column.Target.Read) &&
		reflect.DeepEqual(column.Source.Steps, column.Target.Steps)
	var values [2]value
	var uses [2]use
	for i, side := range rowsql.BothSides {
		v, operand := &values[i], column.On(side)
		v.Dialect, v.Column = queries[i].table.Dialect, queries[i].table.Columns[operand.Index]
		left := operand.Steps
		for len(left) > 0 && (!maySkipSteps || left[0].Op != compare.OpPadZeros) && v.apply(left[0]) {
			left, v.Bare = left[1:], ""
		}
		applied := operand.Steps[:len(operand.Steps)-len(left)]
		uses[i] = use{column: column, read: awkward.Narrowed(operand.Read), steps: applied}
		showsSignOfZero := v.Form == Float && slices.ContainsFunc(left, func(step compare.Step) bool {
			return step.To.Kind == model.String
		})
		if len(left) > 0 &&
			(!maySkipSteps || showsSignOfZero || !column.Match.NullsMatch && slices.ContainsFunc(left, makesNull)) {
			return fmt.Errorf("%s cannot apply %s to the column %q exactly", v.Engine, left[0].Op, column.Name)
		}
		if maySkipSteps {
			v.unfinished = nil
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
		scale := max(source.Scale, target.Scale)
		queries[i].add(v, scale, column, isKey)
		uses[i].scale = scale
		queries[i].uses = append(queries[i].uses, uses[i])
	}
	return nil
}

func makesNull(step compare.Step) bool {
	return step.Op == compare.OpNullValues || step.Op == compare.OpParseTime
}

func (q *Query) add(v value, scale int, column compare.Column, isKey bool) {
	q.row = append(q.row, v.encode(scale)...)
	if isKey || !column.Match.NullsMatch {
		q.mustFetch = append(q.mustFetch, v.cheapest()+" IS NULL")
	}
	for _, inexact := range append(v.unfinished, v.Unsure) {
		if isKey { // it might repeat a key in another bucket
			q.ruleOut(inexact, fmt.Sprintf("%s cannot spell every value of the key %q exactly", v.Engine, column.Name))
		} else if inexact != "" {
			q.mustFetch = append(q.mustFetch, inexact)
		}
	}
	if isKey {
		q.key = slices.Clone(q.row)
	} else {
		q.compared = append(q.compared, v.distinct())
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

func (q *Query) rowHash() string { return q.hash(append([]string{q.salt}, q.row...)...) }

// identity is equal for equal keys, or with no key for equal rows.
func (q *Query) identity() string {
	switch {
	case q.integerKey != "":
		return q.integerKey
	case q.key == nil:
		return q.rowHash()
	}
	return q.hash(q.key...)
}

// remainder divides a row's identity by a multiple of [Buckets].
func (q *Query) remainder(divisor int) string { return q.remainderOf(q.identity(), divisor) }

func (q *Query) remainderOf(identity string, divisor int) string {
	return fmt.Sprintf("coalesce(abs(mod(%s, %d)), 0)", q.asInteger(identity), divisor)
}

func (q *Query) asInteger(identity string) string {
	if q.integerKey == "" {
		return q.table.Word(identity, 0)
	}
	return identity
}

// The verdicts on a row. Each from firstReason on rules digests out, for the reason at its place.
const (
	canProve = iota
	mustFetch
	firstReason
)

func (q *Query) verdict() string {
	var cases []string
	for i, condition := range q.unfit {
		cases = append(cases, fmt.Sprintf("WHEN %s THEN %d", condition, firstReason+i))
	}
	if q.mustFetch != nil {
		cases = append(cases, fmt.Sprintf("WHEN %s THEN %d", strings.Join(q.mustFetch, " OR "), mustFetch))
	}
	if cases == nil {
		return fmt.Sprint(canProve)
	}
	return fmt.Sprintf("CASE %s ELSE %d END", strings.Join(cases, " "), canProve)
}

// hashed is a subquery of the rows that meet a condition: each one's hash as h, its remainder
// under a name, and any more columns.
func (q *Query) hashed(divisor int, name, condition string, more ...string) string {
	columns := append(more, q.rowHash()+" AS h")
	from := q.table.From
	if condition != "" {
		from += " WHERE " + condition
	}
	if q.key == nil { // the hash is the identity too, and is worked out once
		return fmt.Sprintf("(SELECT x.*, %s AS %s FROM (SELECT %s\nFROM %s %s) x)",
			q.remainderOf("h", divisor), name, strings.Join(columns, ",\n"), from, q.table.Fence)
	}
	return fmt.Sprintf("(SELECT %s AS %s, %s\nFROM %s %s)",
		q.remainder(divisor), name, strings.Join(columns, ",\n"), from, q.table.Fence)
}

// Sums gives, for each bucket: its number, its rows, how many of them have a hash, their worst verdict, and two sums.
// If it counts keys, their number follows.
func (q *Query) Sums() string { return q.sumsWhere("") }

func (q *Query) sumsWhere(condition string) string {
	t := q.table
	selected := []string{"b", "count(*)", "count(h)", "max(verdict)", t.sum(t.Word("h", 0)), t.sum(t.Word("h", 1))}
	more := []string{q.verdict() + " AS verdict"}
	if q.countsKeys() { // two keys that share a word only have their bucket fetched
		selected, more = append(selected, t.countDistinct("k")), append(more, q.asInteger(q.identity())+" AS k")
	}
	return fmt.Sprintf("SELECT %s\nFROM %s hashed\nGROUP BY b",
		t.answer(selected...), q.hashed(Buckets, "b", condition, more...))
}

// countsKeys reports whether a key could repeat. The sums' own statement must look, since another may see other rows.
func (q *Query) countsKeys() bool { return q.key != nil && !q.isUnique }

func (q *Query) inBuckets(buckets []int) string { return among(q.remainder(Buckets), buckets) }

func among(number string, choices []int) string {
	if len(choices) == 0 {
		return "FALSE"
	}
	listed := make([]string, len(choices))
	for i, choice := range choices {
		listed[i] = strconv.Itoa(choice)
	}
	return fmt.Sprintf("%s IN (%s)", number, strings.Join(listed, ","))
}
