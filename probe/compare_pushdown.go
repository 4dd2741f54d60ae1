package probe

import (
	"context"
	"fmt"
	"slices"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
)

// pushedByDefault lists the engines on which two tables are compared in place without being asked.
var pushedByDefault = []model.Engine{model.Snowflake, model.Databricks, model.BigQuery}

// pushdownReason says why a comparison runs where its tables are, or is empty if it does not.
func pushdownReason(config compare.Config) (string, error) {
	source, target := config.Source, config.Target
	together := len(source.Table) > 0 && len(target.Table) > 0 && source.Connection.Key() == target.Connection.Key()
	switch asked := source.Pushdown || target.Pushdown; {
	case asked && !together:
		return "", &compare.ConfigError{
			Message: fmt.Sprintf("pushdown needs two tables on one connection, which %s and %s are not; "+
				"remove it to compare here", source, target),
		}
	case asked:
		return "pushdown is set", nil
	case together && !source.NoPushdown && !target.NoPushdown &&
		slices.Contains(pushedByDefault, source.Connection.Engine):
		return "both tables are on one warehouse connection", nil
	}
	return "", nil
}

// runsOnServer is false for DuckDB, whose files the local engine reads in place.
func runsOnServer(config compare.Config, reason string) bool {
	return reason != "" && config.Source.Connection.Engine != model.DuckDB
}

// A server holds both tables of a comparison, and runs its statements.
type server struct {
	conn    driver.Pushdown
	dialect *rowsql.Server
	tables  map[compare.Side]driver.ServerTable
}

// connect describes both tables through one connection.
func (p *Prober) connect(ctx context.Context, s *sides, config compare.Config) error {
	s.name(config)
	s.begin("reading")
	rows, err := p.openRows(ctx, &s.source)
	if err != nil {
		return s.blame(compare.Source, err)
	}
	conn, ok := rows.(driver.Pushdown)
	if !ok {
		return &compare.ConfigError{
			Message: fmt.Sprintf("driftline cannot compare inside %s; remove pushdown to compare here",
				config.Source.Connection.Engine),
		}
	}
	s.server = &server{conn: conn, tables: map[compare.Side]driver.ServerTable{}}
	if s.server.dialect, err = conn.Dialect(ctx); err != nil {
		return s.blame(compare.Source, err)
	}
	for _, name := range rowsql.BothSides {
		side := s.on(name)
		if s.server.tables[name], err = conn.Table(ctx, side.origin); err != nil {
			return s.blame(name, err)
		}
		for _, column := range s.server.tables[name].Schema {
			side.Columns = append(side.Columns, embedded.Column{Column: column})
		}
	}
	return nil
}

// ask runs a query on the server, and loads its answer into the local engine.
func (s *sides) ask(ctx context.Context, purpose, query string) (embedded.Relation, error) {
	defer s.timed(ctx, purpose)()
	source := model.Source{Connection: s.source.origin.Connection, Query: query}
	answer, err := s.server.conn.Attach(ctx, s.engine, driver.AttachRequest{Source: source, Progress: func(int64) {}})
	return answer, s.failedOnServer(purpose, err)
}

func (s *sides) failedOnServer(purpose string, err error) error {
	if err == nil {
		return nil
	}
	return &compare.ConnectorError{
		Message: s.redact(fmt.Sprintf("%s failed on %s: %v", purpose, s.source.origin.Connection, err)),
	}
}

// counts runs a query that gives one row of n counts, wherever the sides are.
func (s *sides) counts(ctx context.Context, purpose, query string, n int) ([]int64, error) {
	if s.server != nil {
		defer s.timed(ctx, purpose)()
		counts, err := s.server.conn.Counts(ctx, query, n)
		return counts, s.failedOnServer(purpose, err)
	}
	counts := make([]int64, n)
	return counts, s.scan(ctx, purpose, "SELECT COLUMNS(*)::BIGINT FROM ("+query+")", pointers(counts)...)
}

// isDeclaredUnique reports whether the server enforces that a side's keys do not repeat.
func (s *server) isDeclaredUnique(plan compare.Plan, name compare.Side) bool {
	return rowsql.IsUniqueBy(plan, name, s.tables[name].UniqueBy)
}

// mayRepeatKeys reports whether a writer could repeat a key after it was checked.
func (s *server) mayRepeatKeys(plan compare.Plan) bool {
	return !s.isDeclaredUnique(plan, compare.Source) || !s.isDeclaredUnique(plan, compare.Target)
}

var errTablesChanged = &compare.ConnectorError{Message: "the tables changed while they were being compared; try again"}

// countOnServer fills in the summary, and fetches only the sample.
func (c *Comparison) countOnServer(ctx context.Context) error {
	s, summary := c.sides, &c.summary
	s.begin("comparing")
	if err := s.check(ctx, c.plan, c.query, false); err != nil {
		return err
	}
	const totals, perColumn = 5, 3
	unsure := s.server.mayRepeatKeys(c.plan)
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
				Message: fmt.Sprintf("the column %q: %s cannot compare %s of such a size exactly; "+
					"change its rule's %s, or %s",
					column, s.server.dialect.Name, counted(inexact, "pair"), match.Setting, rowsql.CompareHere),
			}
		}
		summary.Columns[i].Mismatches = mismatches
		if lossy > 0 {
			summary.Warnings = append(summary.Warnings, compare.Warning{
				Column: column,
				Count:  lossy,
				Reason: match.Loss,
			})
		}
	}
	c.addHints()
	c.layout, c.lacksKeys = rowsql.NewLayout(asCompared(c.plan)), !summary.IsPerfectMatch()
	statement := ""
	if limit := c.settings.PushdownSampleRows; limit > 0 && summary.Changed > 0 {
		statement = c.query.Sample(limit)
	}
	if err := c.fetchRows(ctx, "fetching the sample", statement); err != nil {
		return err
	}
	return c.findExamples(ctx)
}
