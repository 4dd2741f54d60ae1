package probe

import (
	"cmp"
	"context"
	"reflect"

	"driftline/model/compare"
	"driftline/probe/internal/rows/digest"
	"driftline/probe/internal/rows/rowsql"
)

// A digestRun is what became of digests in one comparison.
type digestRun struct {
	note string
	// worthNoting is false if no row was fetched, so that a migration's matching tables stay quiet.
	worthNoting bool
	queries     [2]*digest.Query
	// proven counts the matching pairs that the sides lack, and readAll fetches them after all.
	proven  int64
	readAll func(context.Context) error
}

// needAllRows fetches the rows that digests left on the servers, for what must try every pair.
func (c *Comparison) needAllRows(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	run := &c.sides.digests
	if run.proven == 0 {
		return nil
	}
	if err := run.readAll(ctx); err != nil {
		return err
	}
	if plan, _, err := c.sides.compile(c.settings); err != nil || !reflect.DeepEqual(plan, c.plan) {
		return &compare.ConnectorError{
			Message: "the tables' columns have changed since they were compared; compare them again",
		}
	}
	run.proven = 0
	return nil
}

// describe adds what digests would do to an execution.
func (run digestRun) describe(execution *compare.Execution) {
	if run.queries[0] == nil {
		execution.Reason = cmp.Or(run.note, execution.Reason)
		return
	}
	execution.Place = "on both servers, then here for the buckets that differ"
	execution.Reason = "the tables are on two servers that can digest them, and --no-digest is not set"
	var statements []compare.Statement
	for i, name := range rowsql.BothSides {
		statements = append(statements, compare.Statement{
			Purpose: "digest the " + string(name) + ", on its server",
			SQL:     run.queries[i].Sums(),
		})
		if repeats := run.queries[i].Repeats(); repeats != "" {
			statements = append(statements, compare.Statement{
				Purpose: "find the buckets of the " + string(name) + " that repeat a key, on its server",
				SQL:     repeats,
			})
		}
	}
	execution.Statements = append(statements, execution.Statements...)
}
