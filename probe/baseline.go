package probe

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
func (c *Comparison) eachDifference(ctx context.Context, visit func(difference)) error {
	defer c.sides.timed(ctx, "listing differences")()
	var keys []string
	for i := range c.plan.Keys {
		keys = append(keys, c.sides.dialect.Text(c.layout.Key(i)))
	}
	cells := []string{"''"}
	for n, column := range c.summary.Columns {
		if i := len(keys) + n; column.Mismatches > 0 {
			cells = append(cells, fmt.Sprintf("CASE WHEN %s THEN concat('%d:', %s, ' ') END",
				c.layout.Differs(i), n, c.digest(i)))
		}
	}
	var id int64
	var kind int
	var listed string
	parts := make([]sql.NullString, len(keys))
	query := fmt.Sprintf("SELECT rowid, kind, concat(%s), %s FROM %s ORDER BY %s",
		strings.Join(cells, ", "), strings.Join(keys, ", "), c.table, c.layout.KeyOrder())
	return c.sides.engine.Each(ctx, query, append([]any{&id, &kind, &listed}, pointers(parts)...), func() {
		row := difference{id: id, kind: rowsql.Kinds[kind], key: c.keyOf(parts)}
		for cell := range strings.FieldsSeq(listed) {
			position, digest, _ := strings.Cut(cell, ":")
			n, _ := strconv.Atoi(position)
			row.cells = append(row.cells, differingCell{n, digest})
		}
		visit(row)
	})
}

// digest is the first half of the SHA-256 of a cell's two values as compared, each
// spelled LENGTH:TEXT, or ":" for NULL. Saved baselines depend on it never changing.
func (c *Comparison) digest(i int) string {
	source := c.sides.dialect.Text(c.layout.Compared(compare.Source, i))
	target := c.sides.dialect.Text(c.layout.Compared(compare.Target, i))
	return fmt.Sprintf("left(sha256(concat(strlen(%[1]s), ':', %[1]s, ',', strlen(%[2]s), ':', %[2]s)), 32)",
		source, target)
}

// Baseline lists every difference, with a digest of each differing cell's values.
// Errors are as for [Prober.Compare].
func (c *Comparison) Baseline(ctx context.Context) (compare.Baseline, error) {
	if c.summary.Pushdown {
		return compare.Baseline{}, needsValues("a baseline is saved from")
	}
	baseline := compare.Baseline{PrimaryKeys: c.summary.Keys}
	err := c.eachDifference(ctx, func(row difference) {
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
	return baseline, c.sides.explain(ctx, err)
}

// Accept takes the differences that a baseline lists out of the summary, the rows
// and the files. A cell whose digest has changed stays. No other method may run
// at the same time. Errors are as for [Prober.Compare].
func (c *Comparison) Accept(ctx context.Context, baseline compare.Baseline) error {
	accepted, err := c.newAcceptance(baseline)
	if err == nil {
		err = c.needKeys(ctx)
	}
	if err == nil {
		err = accepted.fetchPinned(ctx)
	}
	if err != nil {
		return c.sides.explain(ctx, err)
	}
	var cleared [][]driver.Value // a row's id and one of its columns, or wholeRow
	var rows, moved int64
	err = c.eachDifference(ctx, func(row difference) {
		columns, pinnedOtherwise, isListed := accepted.of(row)
		moved += pinnedOtherwise
		if isListed && len(columns) == len(row.cells) {
			rows, columns = rows+1, []int{wholeRow}
		}
		for _, n := range columns {
			cleared = append(cleared, []driver.Value{row.id, int64(n)})
		}
	})
	if err == nil {
		err = c.clear(ctx, cleared)
	}
	if err != nil {
		return c.sides.explain(ctx, err)
	}
	c.summary.Accepted += rows
	if moved > 0 {
		c.summary.Notes = append(c.summary.Notes, "the baseline lists "+counted(moved, "cell")+" with other values, "+
			"so it does not accept the present ones")
	}
	return c.sides.explain(ctx, c.tally(ctx))
}

const wholeRow = -1

// clear unflags cells and deletes rows in the table of differences.
func (c *Comparison) clear(ctx context.Context, cleared [][]driver.Value) error {
	integer := model.Column{Type: model.Type{Kind: model.Int64}}
	list, err := c.sides.engine.Load(ctx, model.Schema{integer, integer}, func(yield func([]driver.Value, error) bool) {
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
		statement := fmt.Sprintf("UPDATE %s SET %s = false", c.table, c.layout.Differs(len(c.plan.Keys)+int(n)))
		if n == wholeRow {
			statement = "DELETE FROM " + c.table
		}
		statement += fmt.Sprintf(" WHERE rowid IN (SELECT %s FROM %s WHERE %s = %d)",
			list.Columns[0].SQL, list.From, list.Columns[1].SQL, n)
		if err := c.sides.exec(ctx, "accepting differences", statement); err != nil {
			return err
		}
	}
	return nil
}
