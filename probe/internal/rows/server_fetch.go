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

// store fills a table of differences with a statement's rows, or with none if it is empty.
func (s *server) store(ctx context.Context, stored rowsql.Stored, purpose, statement string) error {
	if statement == "" {
		return s.Exec(ctx, "storing rows", stored.FromServer(nil))
	}
	answer, err := s.answer(ctx, purpose, statement)
	if err != nil {
		return err
	}
	return s.Exec(ctx, "storing rows", stored.FromServer(&answer))
}

func (s *server) fetchKeys(ctx context.Context, c *Comparison) error {
	if !s.lacksKeys {
		return nil
	}
	err := s.store(ctx, c.stored, "fetching the differing keys", c.query.AllKeys(c.settings.PushdownSampleRows))
	if err != nil {
		return err
	}
	c.index = nil
	var fetched int64
	if err := s.Scan(ctx, "counting the keys", rowsql.Count(c.stored.Table), &fetched); err != nil {
		return err
	}
	if fetched != c.summary.TotalMismatches() {
		return errTablesChanged
	}
	s.lacksKeys = false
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
	statement := ""
	if keys != nil {
		statement = c.query.ChangedAmong(s.dialect.KeyLiterals(c.stored.Layout, keys))
	}
	cells := c.stored
	cells.Table = s.Engine.NewName("pinned")
	return &cells, s.store(ctx, cells, "fetching the pinned values", statement)
}

// fetchAllRows has nothing to do, since a query over the sides runs on the server.
func (*server) fetchAllRows(context.Context, *Comparison) error { return nil }
