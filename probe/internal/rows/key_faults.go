package rows

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
)

// findKeyFaults counts the keys that repeat on these sides into the summary.
// It reports whether rows must cancel, as they must where a key repeats or both sides have a NULL in one.
func (c *Comparison) findKeyFaults(ctx context.Context, query *rowsql.Query, sides []compare.Side) (bool, error) {
	sidesWithNull := 0
	for _, name := range sides {
		counts, err := c.site.counts(ctx, "checking the keys of the "+string(name), query.KeyFaults(name), 2)
		if err != nil {
			return false, err
		}
		if name == compare.Source {
			c.summary.RepeatedKeys.Source = counts[0]
		} else {
			c.summary.RepeatedKeys.Target = counts[0]
		}
		if counts[1] > 0 {
			sidesWithNull++
		}
	}
	return c.summary.RepeatedKeys != compare.RepeatedKeys{} || sidesWithNull == len(rowsql.BothSides), nil
}

// expectedQuery is the query that will pair the rows, unless a key turns out to repeat.
func (c *Comparison) expectedQuery() (*rowsql.Query, error) {
	if len(c.plan.Keys) == 0 {
		return c.query.Cancelling()
	}
	return c.query, nil
}

// cancel makes the comparison's rows pair as in [rowsql.Query.Cancelling], and returns that form of a query.
func (c *Comparison) cancel(query *rowsql.Query) (*rowsql.Query, error) {
	c.noteCancelling()
	return query.Cancelling()
}

// noteCancelling records that rows cancel, and names the loose rules that this leaves idle.
func (c *Comparison) noteCancelling() {
	c.cancels = true
	var loose []string
	for _, column := range c.plan.Compared {
		if rowsql.IsLoose(column.Match) {
			loose = append(loose, fmt.Sprintf("%q", column.Name))
		}
	}
	if loose != nil {
		note := "rows that share a key, or have NULL in it, pair only if they are equal, so the tolerance or " +
			"similarity of %s did not apply to them, unless a key had one row left on each side"
		if len(c.plan.Keys) == 0 {
			note = "with no key, rows pair only if they are equal, so the tolerance or similarity of %s " +
				"did not apply; name a key for that"
		}
		c.summary.Notes = append(c.summary.Notes, fmt.Sprintf(note, strings.Join(loose, ", ")))
	}
}

// noteColumnsThatDiffer says where to look when there is no key, and as many rows were added as removed.
func (c *Comparison) noteColumnsThatDiffer(ctx context.Context) error {
	if len(c.plan.Keys) > 0 || c.summary.Added == 0 || c.summary.Added != c.summary.Removed {
		return nil
	}
	differs := make([]bool, len(c.plan.Compared))
	sums := make([]aggregate, len(differs))
	for n := range sums {
		sql, err := c.stored.DiffersAsAWhole(c.Dialect, n)
		if err != nil {
			return err
		}
		sums[n] = aggregate{sql, &differs[n]}
	}
	if err := c.gather(ctx, "finding the columns that differ", sums); err != nil {
		return err
	}
	var names []string
	for n, column := range c.plan.Compared {
		if differs[n] {
			names = append(names, strconv.Quote(column.Name))
		}
	}
	const mostNamed = 8
	if len(names) > 0 && len(names) < len(differs) && len(names) <= mostNamed {
		c.summary.Notes = append(c.summary.Notes,
			"column by column, the removed and the added rows hold the same values, except in "+strings.Join(names, ", "))
	}
	return nil
}
