package rows

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
	"driftline/probe/internal/rows/workspace"
)

// A difference is a differing row as a baseline sees it.
type difference struct {
	id    int64
	kind  compare.RowKind
	key   []compare.Value
	cells []differingCell
}

type differingCell struct {
	column int // among those compared
	digest string
}

// eachDifference visits the differing rows in the order of their keys.
func (c *Comparison) eachDifference(ctx context.Context, stored rowsql.Stored, visit func(difference)) error {
	defer c.Timed(ctx, "listing differences")()
	var mismatched []int
	for n, column := range c.summary.Columns {
		if column.Mismatches > 0 {
			mismatched = append(mismatched, n)
		}
	}
	var id int64
	var kind int
	var listed string
	parts := make([]sql.NullString, len(c.identityNames()))
	fields := append([]any{&id, &kind, &listed}, workspace.Pointers(parts)...)
	return c.Engine.Each(ctx, stored.Pins(c.Dialect, mismatched), fields, func() {
		row := difference{id: id, kind: rowsql.Kinds[kind]}
		for i, part := range parts {
			row.key = append(row.key, workspace.ValueOf(part, c.identityType(i)))
		}
		for cell := range strings.FieldsSeq(listed) {
			position, digest, _ := strings.Cut(cell, ":")
			n, _ := strconv.Atoi(position)
			row.cells = append(row.cells, differingCell{n, digest})
		}
		visit(row)
	})
}

// Baseline lists every difference, with a digest of each differing cell's values.
func (c *Comparison) Baseline(ctx context.Context) (compare.Baseline, error) {
	return c.baselineWhere(ctx, func(int64) bool { return true })
}

// BaselineOf lists up to limit of the differences that pass a filter, from offset on.
func (c *Comparison) BaselineOf(
	ctx context.Context, filter compare.RowFilter, offset, limit int64,
) (compare.Baseline, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var id int64
	chosen := map[int64]bool{}
	err := c.indexBy(ctx, filter)
	if err == nil {
		page := c.stored.Page(offset, min(limit, c.index.total))
		err = c.Engine.Each(ctx, page, []any{&id}, func() { chosen[id] = true })
	}
	if err != nil {
		return compare.Baseline{}, c.failure(ctx, err)
	}
	return c.baselineWhere(ctx, func(id int64) bool { return chosen[id] })
}

func (c *Comparison) baselineWhere(ctx context.Context, isWanted func(id int64) bool) (compare.Baseline, error) {
	if c.summary.Pushdown {
		return compare.Baseline{}, needsValues("a baseline is saved from")
	}
	baseline := compare.Baseline{PrimaryKeys: c.identityNames()}
	err := c.eachDifference(ctx, c.stored, func(row difference) {
		if !isWanted(row.id) {
			return
		}
		switch row.kind {
		case compare.Added:
			baseline.Added = append(baseline.Added, row.key)
		case compare.Removed:
			baseline.Removed = append(baseline.Removed, row.key)
		default:
			change := compare.AcceptedChange{Key: row.key, Digests: map[string]string{}}
			for _, cell := range row.cells {
				name := c.plan.Compared[cell.column].Name
				change.Columns = append(change.Columns, name)
				change.Digests[name] = cell.digest
			}
			baseline.Changed = append(baseline.Changed, change)
		}
	})
	return baseline, c.failure(ctx, err)
}

// Accept takes the differences that a baseline lists out of the summary, the rows
// and the files. A cell whose digest has changed stays. No other method may run
// at the same time.
func (c *Comparison) Accept(ctx context.Context, baseline compare.Baseline) error {
	accepted, err := c.newAcceptance(baseline)
	if err == nil {
		err = c.site.fetchKeys(ctx, c)
	}
	if err == nil {
		err = accepted.fetchPinned(ctx)
	}
	if err != nil {
		return c.failure(ctx, err)
	}
	var cleared [][]driver.Value // a row's id and one of its columns, or rowsql.WholeRow
	var rows, moved int64
	err = c.eachDifference(ctx, c.stored, func(row difference) {
		columns, pinnedOtherwise, isListed := accepted.of(row)
		moved += pinnedOtherwise
		if isListed && len(columns) == len(row.cells) {
			rows++
			columns = []int{rowsql.WholeRow}
		}
		for _, n := range columns {
			cleared = append(cleared, []driver.Value{row.id, int64(n)})
		}
	})
	if err == nil {
		err = c.clear(ctx, cleared)
	}
	if err != nil {
		return c.failure(ctx, err)
	}
	c.summary.Accepted += rows
	c.baselines = append(c.baselines, baseline)
	if moved > 0 {
		c.summary.Notes = append(c.summary.Notes, fmt.Sprintf(
			"the baseline lists %s with other values, so it does not accept the present ones",
			workspace.Counted(moved, "cell")))
	}
	return c.failure(ctx, c.tally(ctx))
}

// clear unflags cells and deletes rows in the table of differences.
func (c *Comparison) clear(ctx context.Context, cleared [][]driver.Value) error {
	integer := model.Column{Type: model.Type{Kind: model.Int64}}
	list, err := c.Engine.Load(ctx, model.Schema{integer, integer}, func(yield func([]driver.Value, error) bool) {
		for i := 0; i < len(cleared) && yield(cleared[i], nil); i++ {
		}
	}, func(int64) {})
	if err != nil {
		return err
	}
	columns := make([]int64, len(cleared))
	for i, cell := range cleared {
		columns[i] = cell[1].(int64)
	}
	slices.Sort(columns)
	for _, n := range slices.Compact(columns) {
		if err := c.Exec(ctx, "accepting differences", c.stored.Accept(list, int(n))); err != nil {
			return err
		}
	}
	return nil
}
