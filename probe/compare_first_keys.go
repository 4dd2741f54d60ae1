package probe

import (
	"context"
	"fmt"
	"slices"

	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
)

// FirstKeys returns the lowest rows of one kind, with their keys and no cells.
// Unlike [Comparison.Rows], it reaches every differing row under pushdown too.
func (c *Comparison) FirstKeys(ctx context.Context, kind compare.RowKind, limit int64) (rows []compare.Row, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err = c.needKeys(ctx); err == nil {
		order := c.layout.KeyOrder()
		rows, err = c.fetch(ctx, fmt.Sprintf("SELECT rowid FROM %s WHERE kind = %d ORDER BY %s LIMIT %d",
			c.table, slices.Index(rowsql.Kinds, kind), order, max(limit, 0)), order)
	}
	for i := range rows {
		rows[i].Cells = nil
	}
	return rows, c.sides.explain(ctx, err)
}
