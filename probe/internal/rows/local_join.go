package rows

import (
	"context"

	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
)

// join stores the remainder's rows that differ. The query is the remainder's, cancelling if it must.
func (l *local) join(ctx context.Context, c *Comparison, query *rowsql.Query, rest *remainder) error {
	queries := []*rowsql.Query{query}
	var err error
	if c.cancels {
		queries, err = l.divideIfLarge(ctx, query, rest)
	}
	if err == nil {
		err = l.store(ctx, c, queries)
	}
	// The engine spills a join only in batches of thousands of rows, which is too much where cells are large.
	for slices := 8; embedded.OutOfMemory(err) && slices <= 512; slices *= 8 {
		if queries, err = slicesOf(rest.query, slices, c.cancels); err == nil {
			err = l.store(ctx, c, queries)
		}
	}
	return err
}

// store fills the table of differences from queries that each have some of the rows.
func (l *local) store(ctx context.Context, c *Comparison, queries []*rowsql.Query) error {
	const manyColumns, fewRows = 200, 10000
	if len(c.plan.Compared) > manyColumns && max(l.source.Rows, l.target.Rows) <= fewRows && !c.cancels {
		defer l.Engine.PauseOptimizer(ctx)() // which would take longer than the join
	}
	fill := rowsql.Create
	for _, query := range queries {
		if err := l.Exec(ctx, "comparing rows", fill(c.stored.Table, query.Differences())); err != nil {
			return err
		}
		fill = rowsql.Insert
	}
	return nil
}

// divideIfLarge spares most rows of a large remainder the sorts of cancelling. A small one stays
// whole, because with no key those sorts also put an edited row beside its original.
func (l *local) divideIfLarge(ctx context.Context, whole *rowsql.Query, rest *remainder) ([]*rowsql.Query, error) {
	if isLarge, err := l.isLarge(ctx, rest); !isLarge || err != nil {
		return []*rowsql.Query{whole}, err
	}
	contested := l.Engine.NewName("contested")
	rest.tables = append(rest.tables, contested)
	selectContested, parts, err := rest.query.Divide(contested)
	if err != nil {
		return nil, err
	}
	return parts, l.Exec(ctx, "finding the rows that must cancel", rowsql.Create(contested, selectContested))
}

// isLarge reports whether either side of a remainder has more than siftFrom rows.
func (l *local) isLarge(ctx context.Context, rest *remainder) (bool, error) {
	for _, name := range rowsql.BothSides {
		rows := l.on(name).Rows
		if rows > l.siftFrom && !rest.isWhole {
			if err := l.Scan(ctx, "counting the rows that are left", rowsql.Count(rest.query.Side(name)), &rows); err != nil {
				return false, err
			}
		}
		if rows > l.siftFrom {
			return true, nil
		}
	}
	return false, nil
}

// slicesOf gives queries that each read the sides again, and keep one slice of their rows.
func slicesOf(whole *rowsql.Query, slices int, cancels bool) (queries []*rowsql.Query, _ error) {
	for n := range slices {
		query, err := whole.Slice(n, slices)
		if err == nil && cancels {
			query, err = query.Cancelling()
		}
		if err != nil {
			return nil, err
		}
		queries = append(queries, query)
	}
	return queries, nil
}
