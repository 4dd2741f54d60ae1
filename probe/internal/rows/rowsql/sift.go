package rowsql

import (
	"fmt"
	"math"
	"slices"

	"driftline/model"
	"driftline/model/compare"
)

// A HashInput is what a sieve hashes of a side's rows. Two rows whose inputs have the same bytes pair,
// match in every column and raise no warning, unless either is unprovable. Equal keys have the same bytes.
type HashInput struct {
	// Unprovable is true of the rows that must be joined whatever their hashes say.
	Unprovable   string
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

// HashInputs reduces the source and the target, over their [Query.Side]s. It
// gives false if some column's types have no such form.
func (e *Embedded) HashInputs(q *Query) (map[compare.Side]*HashInput, bool) {
	inputs, unprovable := map[compare.Side]*HashInput{}, map[compare.Side][]string{}
	for _, name := range BothSides {
		inputs[name], unprovable[name] = &HashInput{Keys: q.KeyBytes(name)}, q.keys("v# IS NULL")
		for _, guard := range q.sides[name].guards {
			unprovable[name] = append(unprovable[name], guard.condition)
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
				unprovable[name] = append(unprovable[name], value+" IS NULL")
			}
			if form.SQL != value {
				unprovable[name] = append(unprovable[name], fmt.Sprintf("%s IS NOT NULL AND %s IS NULL", value, form.SQL))
			}
			if n := slices.IndexFunc(steps, isParse); n >= 0 {
				unprovable[name] = append(unprovable[name], fmt.Sprintf("%s IS NOT NULL AND %s IS NULL",
					stepResult(i, n), value))
			}
			form.SQL = cast(form.SQL, form.Type)
			inputs[name].Values = append(inputs[name].Values, withinTolerance(column.Match, flat(form))...)
		}
	}
	for name, input := range inputs {
		input.Unprovable = fmt.Sprintf("coalesce(%s, true)", anyOf(unprovable[name]))
	}
	return inputs, true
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

// KeyHashInput reduces a side's rows to their keys. One that holds NULL is unprovable.
func (q *Query) KeyHashInput(name compare.Side) HashInput {
	return HashInput{Unprovable: anyOf(q.keys("v# IS NULL")), Keys: q.KeyBytes(name)}
}

// RemovedKeys selects, once each, the keys that only the source has.
func (q *Query) RemovedKeys() string {
	return fmt.Sprintf("SELECT %s FROM %s x EXCEPT SELECT %[1]s FROM %[3]s x",
		list(q.keys("v#")), q.Side(compare.Source), q.Side(compare.Target))
}

// TargetKeysAnd is a subquery of the target's keys, and of those in a table of [Query.RemovedKeys].
func (q *Query) TargetKeysAnd(table string) string {
	return fmt.Sprintf("(SELECT %s FROM %s x UNION ALL FROM %s)", list(q.keys("v#")), q.Side(compare.Target), table)
}

// WholeRows is [Embedded.HashInputs] for rows that cancel: all of a row is its key, and no tolerance applies.
func (e *Embedded) WholeRows(q *Query) (map[compare.Side]*HashInput, bool) {
	exact := *q
	exact.plan.Compared = slices.Clone(q.plan.Compared)
	for i := range exact.plan.Compared {
		match := &exact.plan.Compared[i].Match
		match.AbsoluteTolerance, match.RelativeTolerance = 0, 0
	}
	inputs, ok := e.HashInputs(&exact)
	for _, input := range inputs {
		input.Keys, input.Values = append(input.Keys, input.Values...), nil
	}
	return inputs, ok
}

// Call applies a predicate to the input.
func (l HashInput) Call(predicate string) string {
	args := []string{l.Unprovable}
	for _, v := range slices.Concat(l.Keys, l.Values) {
		args = append(args, cast(v.SQL, v.Type)) // the predicate trusts the type to tell the width
	}
	return fmt.Sprintf("%s(%s)", predicate, list(args))
}

// Visit shows a predicate each of some rows.
func (l HashInput) Visit(rows, predicate string) string {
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
	return fmt.Sprintf("SELECT %s FROM %s x WHERE %s", list(selected, []string{"here AS kept"}), q.Side(name), condition), table
}
