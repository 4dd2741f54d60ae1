package probe

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"driftline/model/compare"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
)

// A rowIndex lists the rows that pass a filter, in key order, so that any page costs the same.
type rowIndex struct {
	filter compare.RowFilter
	total  int64
}

// Rows returns up to limit of the differing rows that pass a filter, in the
// order of their keys and starting at offset, and how many pass it in all.
// Under pushdown there are only the changed rows of the sample.
func (c *Comparison) Rows(
	ctx context.Context, filter compare.RowFilter, offset, limit int64,
) (rows []compare.Row, total int64, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.index == nil || c.index.filter != filter {
		index := &rowIndex{filter: filter}
		c.index = nil
		err := c.sides.scan(ctx, "sorting rows",
			fmt.Sprintf("CREATE OR REPLACE TABLE %s_index AS SELECT rowid AS id FROM %[1]s WHERE %s ORDER BY %s, id",
				c.table, c.condition(filter), c.layout.KeyOrder()), &index.total)
		if err != nil {
			return nil, 0, c.sides.explain(ctx, err)
		}
		c.index = index
	}
	offset, total = max(offset, 0), c.index.total
	if limit = min(limit, total-offset); limit > 0 {
		rows, err = c.fetch(ctx, fmt.Sprintf("SELECT id FROM %s_index WHERE rowid BETWEEN %d AND %d",
			c.table, offset, offset+limit-1), c.layout.KeyOrder())
	}
	return rows, total, c.sides.explain(ctx, err)
}

func (c *Comparison) condition(filter compare.RowFilter) string {
	condition := c.shown()
	if filter.Kind != "" {
		condition += " AND kind = " + strconv.Itoa(slices.Index(rowsql.Kinds, filter.Kind))
	}
	if filter.Column != "" {
		i := slices.IndexFunc(c.plan.Compared, func(column compare.Column) bool { return column.Name == filter.Column })
		if i < 0 {
			return "false"
		}
		condition += " AND " + c.layout.Differs(len(c.plan.Keys)+i)
	}
	if filter.Text != "" {
		var texts []string
		for _, value := range c.values() {
			texts = append(texts, c.sides.dialect.Text(value))
		}
		condition += fmt.Sprintf(" AND contains(lower(concat_ws(chr(0), %s)), lower(%s)) <> %t",
			strings.Join(texts, ", "), embedded.Literal(filter.Text), filter.WithoutText)
	}
	return condition
}

// values lists every value of a row: the key's parts, then each side of each
// other column, as read and as compared.
func (c *Comparison) values() (values []rowsql.Value) {
	for i, column := range c.layout.Columns {
		if i < len(c.plan.Keys) {
			values = append(values, c.layout.Key(i))
			continue
		}
		for _, side := range rowsql.BothSides {
			if operand := column.On(side); operand != nil {
				values = append(values, c.layout.Read(side, i))
				if len(operand.Steps) > 0 {
					values = append(values, c.layout.Compared(side, i))
				}
			}
		}
	}
	return values
}

// fetch returns the rows whose ids a query selects.
func (c *Comparison) fetch(ctx context.Context, idQuery, order string) (rows []compare.Row, err error) {
	var id int64
	var ids []string
	if err := c.sides.engine.Each(ctx, idQuery, []any{&id}, func() {
		ids = append(ids, strconv.FormatInt(id, 10))
	}); err != nil || ids == nil {
		return nil, err
	}
	values, selected := c.values(), []string{"kind"}
	for _, value := range values {
		selected = append(selected, c.sides.dialect.Text(value))
	}
	for i := range c.layout.Plan.Compared {
		selected = append(selected, c.layout.Differs(len(c.plan.Keys)+i))
	}
	var kind int
	texts := make([]sql.NullString, len(values))
	differs := make([]bool, len(c.layout.Plan.Compared))
	query := fmt.Sprintf("SELECT %s FROM %s WHERE rowid IN (%s) ORDER BY %s, rowid",
		strings.Join(selected, ", "), c.table, strings.Join(ids, ", "), order)
	err = c.sides.engine.Each(ctx, query, slices.Concat([]any{&kind}, pointers(texts), pointers(differs)), func() {
		spelled := make([]compare.Value, len(values))
		for i, value := range values {
			spelled[i] = valueOf(texts[i], value.Type)
		}
		rows = append(rows, c.row(rowsql.Kinds[kind], spelled, differs))
	})
	return rows, err
}

// row arranges what values lists.
func (c *Comparison) row(kind compare.RowKind, values []compare.Value, differs []bool) compare.Row {
	keys := len(c.plan.Keys)
	row := compare.Row{Kind: kind, Key: values[:keys:keys], Cells: make([]compare.Cell, len(c.layout.Columns)-keys)}
	values = values[keys:]
	take := func(operand *compare.Operand, present bool) (read, compared *compare.Value) {
		if operand == nil {
			return nil, nil
		}
		read, values = &values[0], values[1:]
		if len(operand.Steps) > 0 {
			compared, values = &values[0], values[1:]
		}
		if !present {
			return nil, nil
		}
		if compared != nil && *compared == *read {
			compared = nil
		}
		return read, compared
	}
	for i, column := range c.layout.Columns[keys:] {
		cell := &row.Cells[i]
		cell.Column, cell.Differs = column.Name, i < len(differs) && differs[i]
		cell.Source, cell.SourceCompared = take(column.Source, kind != compare.Added)
		cell.Target, cell.TargetCompared = take(column.Target, kind != compare.Removed)
	}
	return row
}
