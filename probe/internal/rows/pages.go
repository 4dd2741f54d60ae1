package rows

import (
	"context"
	"database/sql"

	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
	"driftline/probe/internal/rows/workspace"
)

// A rowIndex lists the rows that pass a filter, in key order, so that any page costs the same.
type rowIndex struct {
	filter compare.RowFilter
	total  int64
}

// Rows returns up to limit of the differing rows that pass a filter, from offset on, and how many pass it in all.
func (c *Comparison) Rows(
	ctx context.Context, filter compare.RowFilter, offset, limit int64,
) (rows []compare.Row, total int64, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.indexBy(ctx, filter); err != nil {
		return nil, 0, c.failure(ctx, err)
	}
	offset = max(offset, 0)
	limit = min(limit, c.index.total-offset)
	if limit > 0 {
		rows, err = c.fetch(ctx, c.stored.Page(offset, limit))
	}
	return rows, c.index.total, c.failure(ctx, err)
}

func (c *Comparison) indexBy(ctx context.Context, filter compare.RowFilter) error {
	if c.index != nil && c.index.filter == filter {
		return nil
	}
	c.index = nil
	index := &rowIndex{filter: filter}
	err := c.Scan(ctx, "sorting rows", c.stored.Index(c.stored.Passes(c.Dialect, filter)), &index.total)
	if err != nil {
		return err
	}
	c.index = index
	return nil
}

// FirstKeys returns the lowest rows of one kind, with their keys and no cells.
func (c *Comparison) FirstKeys(ctx context.Context, kind compare.RowKind, limit int64) ([]compare.Row, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.plan.Keys) > 0 {
		if err := c.site.fetchKeys(ctx, c); err != nil {
			return nil, c.failure(ctx, err)
		}
	}
	rows, err := c.fetch(ctx, c.stored.Lowest(max(limit, 0), rowsql.IsKind(kind)))
	for i := range rows {
		rows[i].Cells = nil
	}
	return rows, c.failure(ctx, err)
}

// fetch returns the rows whose ids a query selects, in the order of their keys.
func (c *Comparison) fetch(ctx context.Context, idQuery string) (rows []compare.Row, err error) {
	var id string
	var ids []string
	err = c.Engine.Each(ctx, idQuery, []any{&id}, func() { ids = append(ids, id) })
	if err != nil || ids == nil {
		return nil, err
	}
	var kind int
	values := c.stored.Values()
	query, positions := c.stored.Spell(c.Dialect, ids)
	var differs []any
	texts := make([][]any, len(positions))
	err = c.Engine.Each(ctx, query, append([]any{&kind, &differs}, workspace.Pointers(texts)...), func() {
		spelled := make([]compare.Value, len(values))
		for n, ofOneType := range texts {
			for at, cell := range ofOneType {
				text, isText := cell.(string)
				i := positions[n][at]
				spelled[i] = workspace.ValueOf(sql.NullString{String: text, Valid: isText}, values[i].Type)
			}
		}
		rows = append(rows, c.row(rowsql.Kinds[kind], spelled, differs))
	})
	return rows, err
}

// row arranges what [rowsql.Stored.Values] lists.
func (c *Comparison) row(kind compare.RowKind, values []compare.Value, differs []any) compare.Row {
	keys := len(c.plan.Keys)
	row := compare.Row{Kind: kind, Key: values[:keys:keys], Cells: make([]compare.Cell, len(c.stored.Columns)-keys)}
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
	for i, column := range c.stored.Columns[keys:] {
		cell := &row.Cells[i]
		cell.Column, cell.Differs = column.Name, i < len(differs) && differs[i] == any(true)
		cell.Source, cell.SourceCompared = take(column.Source, kind != compare.Added)
		cell.Target, cell.TargetCompared = take(column.Target, kind != compare.Removed)
	}
	return row
}
