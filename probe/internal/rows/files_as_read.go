package rows

import (
	"fmt"
	"slices"

	"driftline/model/compare"
	"driftline/probe/internal/rows/rowfile"
	"driftline/probe/internal/rows/rowsql"
)

// filesAsRead are the files that hold every column, with its values as they were before any rule.
func (c *Comparison) filesAsRead() (files []discrepancyFile) {
	leftOut := map[compare.Side][]compare.Column{}
	for _, name := range rowsql.BothSides {
		leftOut[name] = c.leftOut(name)
	}
	add := func(kind compare.RowKind, count int64, columns []rowfile.Column, names ...compare.Side) {
		if count == 0 {
			return
		}
		rows := c.stored.OfKind(kind)
		keyIsUnique := kind == compare.Changed && !c.cancels
		for _, name := range names {
			if leftOut[name] != nil {
				rows = rows.WithLeftOut(name, c.on(name).table(c.plan, name), c.on(name).values(leftOut[name]), keyIsUnique)
			}
		}
		file := rowfile.Rows{From: rows.Where("true"), Columns: columns, Count: count}
		files = append(files, discrepancyFile{string(kind) + "_rows", file})
	}
	add(compare.Added, c.summary.Added, c.columnsAsRead(compare.Target, leftOut, false), compare.Target)
	add(compare.Removed, c.summary.Removed, c.columnsAsRead(compare.Source, leftOut, false), compare.Source)

	var changed []rowfile.Column
	for i, key := range c.plan.Keys {
		changed = append(changed, rowfile.Column{Name: key.Name, Value: c.stored.Read(compare.Source, i)})
	}
	for _, name := range rowsql.BothSides {
		changed = append(changed, c.columnsAsRead(name, leftOut, true)...)
	}
	add(compare.Changed, c.summary.Changed, append(changed, c.matchColumns()...), rowsql.BothSides[:]...)
	return files
}

// columnsAsRead lists a side's columns in its own order, and by its own names. In a pair they take the
// comparison's names, with the side's, and a key is listed again only where the target may spell it otherwise.
func (c *Comparison) columnsAsRead(
	side compare.Side, leftOut map[compare.Side][]compare.Column, inPair bool,
) []rowfile.Column {
	type placed struct {
		rowfile.Column
		index int
	}
	var all []placed
	add := func(column compare.Column, operand *compare.Operand, value rowsql.Value) {
		name := operand.Name
		if inPair {
			name = column.Name + "_" + string(side)
		}
		all = append(all, placed{rowfile.Column{Name: name, Value: value}, operand.Index})
	}
	for i, column := range c.stored.Columns {
		operand := column.On(side)
		isListedAsKey := inPair && i < len(c.plan.Keys) &&
			(side == compare.Source || len(column.Source.Steps)+len(column.Target.Steps) == 0)
		if operand != nil && !isListedAsKey {
			add(column, operand, c.stored.Read(side, i))
		}
	}
	for n, column := range leftOut[side] {
		add(column, column.Source, rowsql.LeftOut(side, n, column.Source.Read))
	}
	slices.SortFunc(all, func(a, b placed) int { return a.index - b.index })
	columns := make([]rowfile.Column, len(all))
	for i, one := range all {
		columns[i] = one.Column
	}
	return columns
}

// leftOut plans each column of a side that the comparison ignored, as the source of a comparison with itself.
func (c *Comparison) leftOut(name compare.Side) (columns []compare.Column) {
	isPlanned := map[int]bool{}
	for _, column := range c.stored.Columns {
		if operand := column.On(name); operand != nil {
			isPlanned[operand.Index] = true
		}
	}
	whole := c.on(name).input()
	for i, stored := range whole.Schema {
		if isPlanned[i] || whole.Untyped {
			continue
		}
		alone := whole
		alone.Schema = whole.Schema[i : i+1]
		plan, err := compare.Resolve(compare.Settings{AnyKeys: true}, alone, alone)
		if err != nil {
			c.fileWarnings = append(c.fileWarnings,
				fmt.Sprintf("the files lack the %s's column %q, which nests too deep to be read", name, stored.Name))
			continue
		}
		plan.Compared[0].Source.Index = i
		columns = append(columns, plan.Compared[0])
	}
	return columns
}

// values reads the columns that [Comparison.leftOut] planned.
func (s *side) values(columns []compare.Column) []string {
	table := s.table(compare.Plan{SourceOnly: columns}, compare.Source)
	values := make([]string, len(columns))
	for n, column := range columns {
		values[n] = table.Columns[column.Source.Index]
	}
	return values
}
