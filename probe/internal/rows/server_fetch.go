package rows

import (
	"context"
	"slices"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
)

// asCompared is the plan of the rows that leave a server, whose values have been through their steps.
func asCompared(plan compare.Plan) compare.Plan {
	done := compare.Plan{Keys: slices.Clone(plan.Keys), Compared: slices.Clone(plan.Compared)}
	after := func(o compare.Operand) *compare.Operand {
		o.Read, o.Steps = o.Type, nil
		return &o
	}
	for _, columns := range [][]compare.Column{done.Keys, done.Compared} {
		for i, column := range columns {
			columns[i].Source, columns[i].Target = after(*column.Source), after(*column.Target)
		}
	}
	return done
}

// answer runs a query on the server, and loads its rows into the embedded engine.
func (s *server) answer(ctx context.Context, purpose, query string) (embedded.Relation, error) {
	defer s.Timed(ctx, purpose)()
	source := model.Source{Connection: s.source.origin.Connection, Query: query}
	answer, err := s.conn.Attach(ctx, s.Engine, driver.AttachRequest{Source: source, Progress: func(int64) {}})
	return answer, s.failed(purpose, err)
}

func (s *server) ask(ctx context.Context, purpose, query string) (string, error) {
	answer, err := s.answer(ctx, purpose, query)
	return rowsql.SelectAll(answer), err
}

// store fills a table of differences with the rows of a statement, which runs for each part. A nil one leaves it empty.
func (s *server) store(
	ctx context.Context, stored rowsql.Stored, purpose string, statement func(part *rowsql.Query) string,
) error {
	var answers []embedded.Relation
	for i := 0; statement != nil && i < len(s.parts); i++ {
		answer, err := s.answer(ctx, purpose, statement(s.parts[i]))
		if err != nil {
			return err
		}
		answers = append(answers, answer)
	}
	return s.Exec(ctx, "storing rows", stored.FromServer(answers))
}

// errNoKeyToFetch refuses to list the differing rows of a comparison that has only counts and a sample.
var errNoKeyToFetch = needsValues("with no key, files and baselines name rows by")

func (s *server) fetchKeys(ctx context.Context, c *Comparison) error {
	if !s.lacksKeys {
		return nil
	}
	if len(c.plan.Keys) == 0 {
		return errNoKeyToFetch
	}
	allKeys := func(part *rowsql.Query) string { return part.AllKeys(c.settings.PushdownSampleRows) }
	if err := s.store(ctx, c.stored, "fetching the differing keys", allKeys); err != nil {
		return err
	}
	c.index = nil
	var fetched int64
	if err := s.Scan(ctx, "counting the keys", rowsql.Count(c.stored.Table), &fetched); err != nil {
		return err
	}
	hasChanged := fetched != c.summary.TotalMismatches()
	if hasChanged && !c.expectsChange {
		return errTablesChanged
	}
	s.lacksKeys = false
	if hasChanged {
		return c.tally(ctx)
	}
	return nil
}

func (s *server) fetchCells(ctx context.Context, c *Comparison, wanted func(difference) bool) (*rowsql.Stored, error) {
	var keys [][]compare.Value
	err := c.eachDifference(ctx, c.stored, func(row difference) {
		if wanted(row) {
			keys = append(keys, row.key)
		}
	})
	if err != nil {
		return nil, err
	}
	var statement func(*rowsql.Query) string
	if keys != nil {
		literals := s.dialect.KeyLiterals(c.stored.Layout, keys)
		statement = func(part *rowsql.Query) string { return part.ChangedAmong(literals) }
	}
	cells := c.stored
	cells.Table = s.Engine.NewName("pinned")
	return &cells, s.store(ctx, cells, "fetching the pinned values", statement)
}

// fetchAllRows has nothing to do, since a query over the sides runs on the server.
func (*server) fetchAllRows(context.Context, *Comparison) error { return nil }
