package probe

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"driftline/model/compare"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
)

// compile plans a comparison of the sides.
func (s *sides) compile(settings compare.Settings) (compare.Plan, *rowsql.Query, error) {
	plan, err := compare.Resolve(settings, s.source.input(), s.target.input())
	if err != nil {
		return plan, nil, err
	}
	query, err := s.compilePlan(plan)
	return plan, query, err
}

// compilePlan compiles a plan for the engine that holds the sides' rows.
func (s *sides) compilePlan(plan compare.Plan) (*rowsql.Query, error) {
	if s.server != nil {
		return rowsql.Compile(plan, s.server.dialect, s.server.tables[compare.Source].Table,
			s.server.tables[compare.Target].Table)
	}
	return rowsql.Compile(plan, s.dialect, s.source.table(plan, compare.Source), s.target.table(plan, compare.Target))
}

// compare runs settings on the sides. The result shares them.
func (s *sides) compare(ctx context.Context, settings compare.Settings) (*Comparison, error) {
	plan, query, err := s.compile(settings)
	if err != nil {
		return nil, err
	}
	c := &Comparison{
		sides: s, settings: settings, plan: plan, query: query, summary: newSummary(plan, settings.Threshold),
		table: s.engine.NewName("differences"), layout: rowsql.NewLayout(plan),
	}
	for _, name := range rowsql.BothSides {
		for _, note := range s.on(name).Notes {
			c.summary.Notes = append(c.summary.Notes, fmt.Sprintf("%s: %s", name, note))
		}
	}
	if s.digests.worthNoting {
		c.summary.Notes = append(c.summary.Notes, s.digests.note)
	}
	c.summary.Pushdown = s.pushdown != ""
	if s.server != nil {
		return c, c.countOnServer(ctx)
	}
	if err := c.findDifferences(ctx, query); err != nil {
		return nil, err
	}
	if err := c.takeWarnings(ctx, query); err != nil {
		return nil, err
	}
	if c.summary.Pushdown {
		if err := c.markSample(ctx); err != nil {
			return nil, err
		}
	}
	if err := c.tally(ctx); err != nil {
		return nil, err
	}
	return c, c.noteAmbiguousText(ctx)
}

// findDifferences checks the sides, counts their rows, and fills the table with those that differ.
func (c *Comparison) findDifferences(ctx context.Context, whole *rowsql.Query) error {
	s := c.sides
	if err := s.engine.ExpectColumns(ctx, len(s.source.Columns)+len(s.target.Columns)); err != nil {
		return err
	}
	for _, name := range rowsql.BothSides {
		if side := s.on(name); side.Rows < 0 {
			if err := s.scan(ctx, "counting the "+string(name), "SELECT count(*) FROM "+side.From,
				&side.Rows); err != nil {
				return err
			}
		}
	}
	c.summary.SourceRows = s.source.Rows + s.digests.proven
	c.summary.TargetRows = s.target.Rows + s.digests.proven
	s.advance(func(p *compare.Progress) {
		*p = compare.Progress{Stage: "comparing", SourceRows: s.source.Rows, TargetRows: s.target.Rows}
	})
	rest, err := s.sift(ctx, c.plan, whole)
	defer func() {
		for _, table := range rest.tables {
			_ = s.once(ctx, "freeing memory", "DROP TABLE IF EXISTS "+table) // closing the engine frees it too
		}
	}()
	if err != nil {
		return err
	}
	if err := s.check(ctx, c.plan, rest.query, rest.query == whole); err != nil {
		return err
	}
	return s.exec(ctx, "comparing rows", "CREATE TABLE "+c.table+" AS "+rest.query.Differences())
}

// once runs a statement in the local engine. The log gets only its purpose.
func (s *sides) once(ctx context.Context, purpose, statement string) error {
	defer s.timed(ctx, purpose)()
	_, err := s.engine.DB.ExecContext(ctx, statement)
	return err
}

// exec is once, with a second try if more memory can be had.
func (s *sides) exec(ctx context.Context, purpose, statement string) error {
	return s.withMemory(ctx, func() error { return s.once(ctx, purpose, statement) })
}

// scan is exec for a query that gives one row.
func (s *sides) scan(ctx context.Context, purpose, query string, fields ...any) error {
	defer s.timed(ctx, purpose)()
	return s.withMemory(ctx, func() error { return s.engine.DB.QueryRowContext(ctx, query).Scan(fields...) })
}

func (s *sides) withMemory(ctx context.Context, run func() error) error {
	err := run()
	if embedded.OutOfMemory(err) && s.engine.Grow(ctx) {
		err = run()
	}
	return err
}

func (s *sides) timed(ctx context.Context, purpose string) (done func()) {
	start := time.Now()
	return func() { s.log.InfoContext(ctx, fmt.Sprintf("%s took %.3f s", purpose, time.Since(start).Seconds())) }
}

// takeWarnings counts the lossy matches, and removes the rows that were kept only for that.
func (c *Comparison) takeWarnings(ctx context.Context, query *rowsql.Query) error {
	var counts []string
	var warnings []compare.Warning
	for i, match := range query.Matches() {
		if match.Lossy != "" {
			counts = append(counts, "count(*) FILTER ("+c.layout.Lossy(len(c.plan.Keys)+i)+")")
			warnings = append(warnings, compare.Warning{Column: c.plan.Compared[i].Name, Reason: match.Loss})
		}
	}
	if len(warnings) == 0 {
		return nil
	}
	fields := make([]any, len(warnings))
	for i := range warnings {
		fields[i] = &warnings[i].Count
	}
	if err := c.sides.scan(ctx, "counting lossy matches", "SELECT "+strings.Join(counts, ", ")+" FROM "+c.table,
		fields...); err != nil {
		return err
	}
	c.summary.Warnings = slices.DeleteFunc(warnings, func(w compare.Warning) bool { return w.Count == 0 })
	return c.sides.exec(ctx, "discarding lossy matches", fmt.Sprintf("DELETE FROM %s WHERE kind >= %d",
		c.table, len(rowsql.Kinds)))
}
