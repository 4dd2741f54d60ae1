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
	// parts are the queries that ran: one, unless the tables are very wide.
	parts []*rowsql.Query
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
func (s *server) run(ctx context.Context, c *Comparison) (err error) {
	s.Begin("comparing")
	c.summary.Pushdown = true
	if s.parts, err = c.query.Parts(); err != nil {
		return err
	}
	for _, name := range rowsql.BothSides {
		for _, part := range s.parts {
			if err := checkValues(ctx, s, part, name); err != nil {
				return err
			}
		}
	}
	if err := s.choosePairing(ctx, c); err != nil {
		return err
	}
	if err := s.tally(ctx, c); err != nil {
		return err
	}
	c.stored.Layout = rowsql.NewLayout(asCompared(c.plan))
	c.stored.IsSample = true
	s.lacksKeys = !c.summary.IsPerfectMatch()
	var sample func(*rowsql.Query) string
	hasSample := c.summary.Changed > 0 || len(c.plan.Keys) == 0 && s.lacksKeys
	if limit := c.settings.PushdownSampleRows; limit > 0 && hasSample {
		sample = func(part *rowsql.Query) string { return part.Sample(limit) }
	}
	if err := s.store(ctx, c.stored, "fetching the sample", sample); err != nil {
		return err
	}
	return c.findExamples(ctx)
}

// choosePairing has the rows cancel where their key will not do. Without AnyKeys, a repeated key is an error instead.
func (s *server) choosePairing(ctx context.Context, c *Comparison) (err error) {
	if !c.settings.AnyKeys {
		return s.refuseRepeats(ctx, c.plan)
	}
	if len(c.plan.Keys) > 0 {
		mustCancel, err := c.findKeyFaults(ctx, s.parts[0], s.mayRepeatKeys(c.plan))
		if !mustCancel || err != nil {
			return err
		}
	}
	if len(s.parts) > 1 {
		return &compare.ConfigError{
			Message: fmt.Sprintf("with no unique key, %s are more than %s can sort under pushdown; "+
				"name a unique key, leave some columns out, or %s",
				workspace.Counted(int64(len(c.plan.Compared)), "column"), s.dialect.Name, rowsql.CompareHere),
		}
	}
	s.parts[0], err = c.cancel(s.parts[0])
	return err
}

func (s *server) refuseRepeats(ctx context.Context, plan compare.Plan) error {
	for _, name := range s.mayRepeatKeys(plan) {
		repeated, err := countRepeats(ctx, s, s.parts[0], name)
		if err != nil {
			return err
		}
		if repeated > 0 {
			return s.repeatError(plan, name, repeated, nil)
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

func (s *server) countDistinct(
	ctx context.Context, c *Comparison, name compare.Side, compared []int, limit int64,
) ([]int64, error) {
	var only compare.Plan // a wide table's other columns would not fit
	positions := make([]int, len(compared))
	for i, n := range compared {
		only.Compared = append(only.Compared, c.plan.Compared[n])
		positions[i] = i
	}
	query, err := s.compile(only)
	if err != nil {
		return nil, err
	}
	return s.counts(ctx, "trying keys", query.CountDistinct(name, positions, limit), 1+len(compared))
}

// canCountForgiven makes no server run a second join unasked, as a warehouse bills for it.
func (s *server) canCountForgiven(_ context.Context, c *Comparison) (bool, error) {
	const mostColumns = 150 // which leaves room to select each twice
	return c.settings.CountForgiven && len(s.parts) == 1 && len(c.plan.Compared) <= mostColumns, nil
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

func (s *server) describe(c *Comparison) (compare.Execution, error) {
	query, err := c.expectedQuery()
	if err != nil {
		return compare.Execution{}, err
	}
	parts, err := query.Parts()
	if err != nil {
		return compare.Execution{}, err
	}
	limit := c.settings.PushdownSampleRows
	var statements script
	statements.addChecks(c, s.mayRepeatKeys(c.plan)...)
	for _, part := range parts {
		tally, _, _ := part.Tally(s.mayRepeatLater(c))
		statements.add("count the differences", tally)
		if limit > 0 {
			statements.add("fetch pushdown_sample_rows changed rows", part.Sample(limit))
		}
		if c.settings.OutputPath != "" && len(c.plan.Keys) > 0 {
			statements.add("fetch the keys of the differing rows, for output_path", part.AllKeys(limit))
		}
	}
	place := "in " + s.source.origin.Connection.String()
	return compare.Execution{Place: place, Reason: s.reason, Statements: statements}, nil
}
