package rowsql

import (
	"fmt"
	"math"
	"slices"

	"driftline/model"
	"driftline/model/compare"
)

// A Likeness reduces a side's rows to scalars. If two rows' scalars have the
// same bytes and neither row is in doubt, they pair, match in every column and
// raise no warning. Equal keys always have the same bytes.
type Likeness struct {
	Doubt        string
	Keys, Values []Value
}

// KeyBytes gives the parts of a side's key, in types that both sides share.
func (q *Query) KeyBytes(name compare.Side) (parts []Value) {
	layout := NewLayout(q.plan)
	for i := range q.plan.Keys {
		part := layout.Key(i)
		part.SQL = cast(fmt.Sprintf("v%d", i), part.Type)
		if part.Type.Kind.IsFloat() { // so that -0.0 is 0.0, and every NaN the same
			part = sortKey(part)
		}
		parts = append(parts, flat(part))
	}
	return parts
}

// Likenesses reduces the source and the target, over their [Query.Side]s. It
// gives false if some column's types have no such form.
func (e *Embedded) Likenesses(q *Query) (map[compare.Side]*Likeness, bool) {
	likenesses, doubts := map[compare.Side]*Likeness{}, map[compare.Side][]string{}
	for _, name := range BothSides {
		likenesses[name], doubts[name] = &Likeness{Keys: q.KeyBytes(name)}, q.keys("v# IS NULL")
		for _, guard := range q.sides[name].guards {
			doubts[name] = append(doubts[name], guard.condition)
		}
	}
	for i, column := range q.plan.Compared {
		i += len(q.plan.Keys)
		value := fmt.Sprintf("v%d", i)
		if column.Match.Method == compare.Never {
			return nil, false
		}
		forms := e.provingForms(column.Match, Value{value, column.Source.Type}, Value{value, column.Target.Type})
		for n, name := range BothSides {
			form, steps := forms[n], column.On(name).Steps
			if !column.Match.NullsMatch {
				doubts[name] = append(doubts[name], value+" IS NULL")
			}
			if form.SQL != value {
				doubts[name] = append(doubts[name], fmt.Sprintf("%s IS NOT NULL AND %s IS NULL", value, form.SQL))
			}
			if n := slices.IndexFunc(steps, isParse); n >= 0 {
				doubts[name] = append(doubts[name], fmt.Sprintf("%s IS NOT NULL AND %s IS NULL",
					stepResult(i, n), value))
			}
			form.SQL = cast(form.SQL, form.Type)
			likenesses[name].Values = append(likenesses[name].Values, withinTolerance(column.Match, flat(form))...)
		}
	}
	for name, likeness := range likenesses {
		likeness.Doubt = fmt.Sprintf("coalesce(%s, true)", anyOf(doubts[name]))
	}
	return likenesses, true
}

// withinTolerance replaces a number with the cell that it lies in, on a grid
// just finer than the tolerance. A number too far out for float64 to place
// surely stands for itself.
func withinTolerance(match compare.Match, v Value) []Value {
	const margin, farthest, finest = 0.987654321, 0x1p36, 1e-9
	number := cast(v.SQL, floatType)
	var onGrid, cell string
	switch tolerance := match.AbsoluteTolerance; {
	case isLong(v.Type):
		return []Value{v}
	case tolerance > 1e-200 && tolerance < 1e200:
		onGrid = fmt.Sprintf("abs(%s) < %s", number, double(tolerance*farthest))
		cell = fmt.Sprintf("floor(%s / %s + 0.5)", number, double(tolerance*margin))
	case match.RelativeTolerance >= finest:
		onGrid = fmt.Sprintf("abs(%s) BETWEEN 1e-100 AND 1e100", number)
		cell = fmt.Sprintf("2 * floor(ln(abs(%s)) / %s + 0.5) + CAST(%[1]s < 0 AS INTEGER)",
			number, double(math.Log1p(min(match.RelativeTolerance, 1))*margin))
	default:
		return []Value{v}
	}
	return []Value{
		{fmt.Sprintf("CASE WHEN %s THEN %s END", onGrid, cell), floatType},
		{fmt.Sprintf("CASE WHEN NOT (%s) THEN %s END", onGrid, v.SQL), v.Type},
	}
}

// flat encodes a list or struct as bytes.
func flat(v Value) Value {
	if isNested(v.Type) {
		return sortKey(v)
	}
	return v
}

// sortKey wraps the value in a list, without which a short key would be an integer.
func sortKey(v Value) Value {
	return Value{fmt.Sprintf("create_sort_key([%s], 'asc nulls last')", v.SQL), model.Type{Kind: model.Binary}}
}

// Call applies a predicate to the likeness.
func (l Likeness) Call(predicate string) string {
	args := []string{l.Doubt}
	for _, v := range slices.Concat(l.Keys, l.Values) {
		args = append(args, cast(v.SQL, v.Type)) // the predicate trusts the type to tell the width
	}
	return fmt.Sprintf("%s(%s)", predicate, list(args))
}

// Visit shows a predicate each of some rows.
func (l Likeness) Visit(rows, predicate string) string {
	return Count(rows) + " WHERE " + l.Call(predicate)
}

// Keep selects the rows of a side for which a condition holds, as they were read.
// Stored under the name given, they are the table returned.
func (q *Query) Keep(name compare.Side, condition, stored string) (string, Table) {
	var selected []string
	table := Table{From: stored}
	for i, column := range Columns(q.plan) {
		if operand := column.On(name); operand != nil {
			table.Columns = append(table.Columns, make([]string, max(0, operand.Index+1-len(table.Columns)))...)
			selected = append(selected, fmt.Sprintf("r%d", i))
			table.Columns[operand.Index] = fmt.Sprintf("r%d", i)
		}
	}
	return fmt.Sprintf("SELECT %s FROM %s x WHERE %s", list(selected), q.Side(name), condition), table
}
