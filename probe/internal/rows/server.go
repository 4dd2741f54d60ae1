package rows

import (
	"context"
	"fmt"

	"driftline/model/compare"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
	"driftline/probe/internal/rows/workspace"
)

// server is the site that runs a comparison in the database that holds both tables.
// Only counts, keys and a sample that was asked for come back.
type server struct {
	*sides
	reason  string
	conn    driver.Pushdown
	dialect *rowsql.Server
	tables  map[compare.Side]driver.ServerTable
	// lacksKeys is set while the table of differences holds only the sample.
	lacksKeys bool
}

// openServer describes both tables through one connection.
func openServer(ctx context.Context, both *sides, reason string) (*server, error) {
	s := &server{sides: both, reason: reason, tables: map[compare.Side]driver.ServerTable{}}
	s.Begin("reading")
	rows, err := s.connect(ctx, &s.source)
	if err != nil {
		return nil, s.cannotRead(compare.Source, err)
	}
	var canPushDown bool
	if s.conn, canPushDown = rows.(driver.Pushdown); !canPushDown {
		return nil, &compare.ConfigError{
			Message: fmt.Sprintf("driftline cannot compare inside %s; remove pushdown to compare here",
				s.source.origin.Connection.Engine),
		}
	}
	if s.dialect, err = s.conn.Dialect(ctx); err != nil {
		return nil, s.cannotRead(compare.Source, err)
	}
	for _, name := range rowsql.BothSides {
		side := s.on(name)
		if s.tables[name], err = s.conn.Table(ctx, side.origin); err != nil {
			return nil, s.cannotRead(name, err)
		}
		for _, column := range s.tables[name].Schema {
			side.Columns = append(side.Columns, embedded.Column{Column: column})
		}
	}
	return s, nil
}

func (s *server) compile(plan compare.Plan) (*rowsql.Query, error) {
	return rowsql.Compile(plan, s.dialect, s.tables[compare.Source].Table, s.tables[compare.Target].Table)
}

// run fills in the summary, and fetches only the sample.
func (s *server) run(ctx context.Context, c *Comparison) error {
	s.Begin("comparing")
	c.summary.Pushdown = true
	if err := s.check(ctx, c); err != nil {
		return err
	}
	if err := s.tally(ctx, c); err != nil {
		return err
	}
	c.result().AddHints()
	c.stored.Layout = rowsql.NewLayout(asCompared(c.plan))
	c.stored.IsSample = true
	s.lacksKeys = !c.summary.IsPerfectMatch()
	statement := ""
	if limit := c.settings.PushdownSampleRows; limit > 0 && c.summary.Changed > 0 {
		statement = c.query.Sample(limit)
	}
	if err := s.store(ctx, c.stored, "fetching the sample", statement); err != nil {
		return err
	}
	return c.findExamples(ctx)
}

// check finds what stops a run: a value that a cast cannot convert, then a repeated key.
func (s *server) check(ctx context.Context, c *Comparison) error {
	for _, name := range rowsql.BothSides {
		if err := checkValues(ctx, s, c.query, name); err != nil {
			return err
		}
	}
	for _, name := range s.mayRepeatKeys(c.plan) {
		repeated, err := countRepeats(ctx, s, c.query, name)
		if err != nil {
			return err
		}
		if repeated > 0 {
			return s.repeatError(c.plan, name, repeated, nil)
		}
	}
	return nil
}

// mayRepeatKeys lists the sides on which the server does not enforce that the key is unique.
func (s *server) mayRepeatKeys(plan compare.Plan) (names []compare.Side) {
	for _, name := range rowsql.BothSides {
		if !rowsql.IsUniqueBy(plan, name, s.tables[name].UniqueBy) {
			names = append(names, name)
		}
	}
	return names
}

var errTablesChanged = compare.ConnectorErrorf("the tables changed while they were being compared; try again")

func (s *server) tally(ctx context.Context, c *Comparison) error {
	const totals, perColumn = 5, 3
	summary := &c.summary
	unsure := s.mayRepeatKeys(c.plan) != nil // a writer could repeat a key after it was checked
	counts, err := s.counts(ctx, "comparing rows", c.query.Tally(unsure), totals+perColumn*len(c.plan.Compared))
	if err != nil {
		return err
	}
	joined, pairs := counts[2], counts[3]
	summary.SourceRows, summary.TargetRows, summary.Changed = counts[0], counts[1], counts[4]
	summary.Removed, summary.Added = summary.SourceRows-pairs, summary.TargetRows-pairs
	if min(summary.Removed, summary.Added) < 0 || unsure && joined != pairs+summary.Removed+summary.Added {
		return errTablesChanged
	}
	for i, match := range c.query.Matches() {
		column := c.plan.Compared[i].Name
		mismatches := counts[totals+perColumn*i]
		lossy := counts[totals+perColumn*i+1]
		inexact := counts[totals+perColumn*i+2]
		if inexact > 0 {
			return &compare.ConfigError{
				Message: fmt.Sprintf("the column %q: %s cannot compare %s %s exactly; "+
					"change its rule's %s, or %s",
					column, s.dialect.Name, workspace.Counted(inexact, "pair"), match.Limit, match.Setting,
					rowsql.CompareHere),
			}
		}
		summary.Columns[i].Mismatches = mismatches
		if lossy > 0 {
			summary.Warnings = append(summary.Warnings, compare.Warning{Column: column, Count: lossy, Reason: match.Loss})
		}
	}
	return nil
}

func (s *server) counts(ctx context.Context, purpose, query string, n int) ([]int64, error) {
	defer s.Timed(ctx, purpose)()
	counts, err := s.conn.Counts(ctx, query, n)
	return counts, s.failed(purpose, err)
}

// guardError gives no example, since no value may leave the server for a message.
func (s *server) guardError(
	_ context.Context, _ *rowsql.Query, name compare.Side, guard rowsql.Guard, count int64,
) error {
	if !guard.Inexact {
		return s.castError(name, guard, count, nil)
	}
	return &compare.ConfigError{
		Message: fmt.Sprintf("the column %q: %s cannot apply %s exactly to %s of %s; change the rule, or %s",
			guard.Column.Name, s.dialect.Name, guard.Step.Op, workspace.Counted(count, "value"), s.label(name),
			rowsql.CompareHere),
	}
}

// failed reports that a statement failed on the server.
func (s *server) failed(purpose string, err error) error {
	if err == nil {
		return nil
	}
	return s.connectorErrorf("%s failed on %s: %w", purpose, s.source.origin.Connection, err)
}

func (s *server) describe(c *Comparison) compare.Execution {
	mayRepeat := s.mayRepeatKeys(c.plan)
	limit := c.settings.PushdownSampleRows
	var statements script
	statements.addChecks(c.query, mayRepeat...)
	statements.add("count the differences", c.query.Tally(mayRepeat != nil))
	if limit > 0 {
		statements.add("fetch pushdown_sample_rows changed rows", c.query.Sample(limit))
	}
	if c.settings.OutputPath != "" {
		statements.add("fetch the keys of the differing rows, for output_path", c.query.AllKeys(limit))
	}
	return compare.Execution{Place: "in " + s.source.origin.Connection.String(), Reason: s.reason, Statements: statements}
}
