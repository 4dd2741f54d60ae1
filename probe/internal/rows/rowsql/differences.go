package rowsql

import (
	"fmt"

	"driftline/model"
	"driftline/model/compare"
)

// A Layout describes a table of differing rows. Its column "kind" holds a
// value of [Kinds], and the others are named by these methods, for the ith of [Columns].
type Layout struct {
	Plan    compare.Plan
	Columns []compare.Column
}

// NewLayout returns the layout in which [Query.Differences] selects a plan's rows.
func NewLayout(plan compare.Plan) Layout { return Layout{plan, Columns(plan)} }

// Key is part i of the key, from whichever side has the row.
func (l Layout) Key(i int) Value {
	return Value{fmt.Sprintf("k%d", i), wider(l.Columns[i].Source.Type, l.Columns[i].Target.Type)}
}

// wider holds the values of two types that are equal, both integers or both floats.
func wider(source, target model.Type) model.Type {
	switch {
	case source.Equal(target):
		return source
	case source.Kind.IsFloat():
		return floatType
	case max(integerDigits[source.Kind], integerDigits[target.Kind]) > integerDigits[model.Int64]:
		return hugeType
	}
	return integerType
}

// KeyOrder follows ORDER BY to put the rows in the order of their keys.
// With no key that is the order in which they are stored, which is that of their values.
func (l Layout) KeyOrder() string {
	if len(l.Plan.Keys) == 0 {
		return "rowid"
	}
	return list(numbered("k#", 0, len(l.Plan.Keys))) + ", kind"
}

// Read is a side's value as it was read.
func (l Layout) Read(side compare.Side, i int) Value {
	read := l.held(side, i)
	if side == compare.Target && l.mayEcho(i) {
		read.SQL = fmt.Sprintf("CASE WHEN %s THEN %s ELSE %s END", l.echoes(i).SQL, l.held(compare.Source, i).SQL, read.SQL)
	}
	return read
}

// held is the table's column for [Layout.Read].
func (l Layout) held(side compare.Side, i int) Value {
	return Value{fmt.Sprintf("%cr%d", side[0], i), l.Columns[i].On(side).Read}
}

// mayEcho reports whether the table leaves out the target's text in column i where the source's is the same.
// Text costs the most to store, and most cells of a changed row are equal. A wide table would cost more to plan.
func (l Layout) mayEcho(i int) bool {
	const widest = 100
	isText := func(o *compare.Operand) bool { return o != nil && o.Read.Kind == model.String && len(o.Steps) == 0 }
	keys := len(l.Plan.Keys)
	return keys > 0 && i >= keys && len(l.Columns) <= widest && isText(l.Columns[i].Source) && isText(l.Columns[i].Target)
}

// echoes is true where the target's text is left out.
func (l Layout) echoes(i int) Value {
	return Value{fmt.Sprintf("e%d", i), model.Type{Kind: model.Boolean}}
}

// Compared is a side's value after its steps.
func (l Layout) Compared(side compare.Side, i int) Value {
	operand := l.Columns[i].On(side)
	if len(operand.Steps) == 0 {
		return l.Read(side, i)
	}
	return Value{fmt.Sprintf("%cv%d", side[0], i), operand.Type}
}

// Differs is true in a changed row whose compared column i is a mismatch, and otherwise false.
func (l Layout) Differs(i int) string { return fmt.Sprintf("d%d", i) }

// Lossy is true where column i matches only because a conversion loses something.
// Only a column whose [Condition] has a loss has one.
func (l Layout) Lossy(i int) string { return fmt.Sprintf("w%d", i) }

// Differences selects the rows that differ, in the plan's [Layout]. Each side's keys must be
// unique, unless the query cancels.
func (q *Query) Differences() string {
	layout := NewLayout(q.plan)
	columns := []string{unpairedKind + " AS unpaired"}
	for i := range layout.Columns {
		columns = append(columns, layout.selectFromJoin(i)...)
	}
	var differs, lossy []string
	for i, match := range q.matches {
		i += len(q.plan.Keys)
		differs = append(differs, layout.Differs(i))
		columns = append(columns, fmt.Sprintf("coalesce(s.here = t.here, %s) AND NOT (%s) AS %s",
			falseOf(i), match.SQL, layout.Differs(i)))
		if match.Lossy != "" {
			lossy = append(lossy, layout.Lossy(i))
			columns = append(columns, fmt.Sprintf("coalesce(s.here = t.here AND %s, %s) AS %s",
				match.Lossy, falseOf(i), layout.Lossy(i)))
		}
	}
	hidden, order := "unpaired", ""
	if q.Cancels() {
		columns = append(columns, "coalesce(s.place, t.place) AS place")
		hidden, order = "unpaired, place", "\nORDER BY place"
	}
	kind := fmt.Sprintf("CAST(coalesce(unpaired, CASE WHEN %s THEN %d ELSE %d END) AS TINYINT)",
		anyOf(differs), changed, matching)
	return fmt.Sprintf("SELECT %s AS kind, * EXCLUDE (%s)\nFROM (SELECT %s\nFROM %s)\nWHERE unpaired IS NOT NULL OR %s%s",
		kind, hidden, list(columns), q.Join("FULL"), anyOf(append(differs, lossy...)), order)
}

// selectFromJoin selects the table's columns that hold the values of column i.
func (l Layout) selectFromJoin(i int) (selected []string) {
	add := func(value string, as Value) { selected = append(selected, value+" AS "+as.SQL) }
	if i < len(l.Plan.Keys) {
		add(cast(fmt.Sprintf("coalesce(s.v%d, t.v%[1]d)", i), l.Key(i).Type), l.Key(i))
	}
	for _, side := range BothSides {
		read, compared := fmt.Sprintf("%c.r%d", side[0], i), fmt.Sprintf("%c.v%d", side[0], i)
		switch operand := l.Columns[i].On(side); {
		case operand == nil:
		case len(operand.Steps) > 0:
			add(read, l.held(side, i))
			add(compared, l.Compared(side, i))
		case side == compare.Target && l.mayEcho(i):
			differs := fmt.Sprintf("s.v%d IS DISTINCT FROM t.v%[1]d", i)
			add(fmt.Sprintf("CASE WHEN %s THEN %s END", differs, compared), l.held(side, i))
			add("NOT ("+differs+")", l.echoes(i))
		default: // the two are one value, which the join would carry twice under two names
			add(compared, l.held(side, i))
		}
	}
	return selected
}

// falseOf spells false in a way of its own for each column. The engine gives s.v1 = t.v1 and s.v2 = t.v2
// one hash, and would otherwise compare each such expression with every other.
func falseOf(i int) string { return fmt.Sprintf("%d < 0", i) }
