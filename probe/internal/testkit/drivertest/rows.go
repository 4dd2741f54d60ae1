package drivertest

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"testing"

	"driftline/model"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
)

func (s *suite) rows(t *testing.T) {
	for _, table := range s.tables {
		table.checkRows(t, s.Open)
	}
}

func (table stored) checkRows(t *testing.T, open driver.Opener) {
	t.Helper()
	got, err := Read(t, open, table.source)
	if err != nil {
		t.Errorf("%s: %v", table.Name, err)
		return
	}
	table.checkSchema(t, got.Schema())
	if len(got.Values) != len(table.Rows) || got.Rows != -1 && got.Rows != int64(len(table.Rows)) {
		t.Errorf("%s gave %d rows and claimed %d, want %d", table.Name, len(got.Values), got.Rows, len(table.Rows))
		return
	}
	for i, want := range table.Rows {
		if !slices.EqualFunc(got.Values[i], want[:], spells) {
			t.Errorf("%s has row %q, want %v", table.Name, got.Values[i], want)
			return
		}
	}
}

func spells(text string, value any) bool {
	switch v := value.(type) {
	case int64:
		return text == strconv.FormatInt(v, 10)
	case float64:
		f, err := strconv.ParseFloat(text, 64)
		return err == nil && f == v
	case string:
		return text == v
	}
	return text == Null
}

// bothSides attaches two tables of one source at once, as a comparison does.
func (s *suite) bothSides(t *testing.T) {
	engine, err := embedded.Open(t.Context(), embedded.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	var sides sync.WaitGroup
	defer sides.Wait()
	for _, table := range []stored{s.plain(), s.tables[len(s.tables)-1]} {
		conn := Connect(t, s.Open, table.source.Connection).(driver.RowSource)
		sides.Go(func() {
			var count int
			relation, err := conn.Attach(t.Context(),
				engine, driver.AttachRequest{Source: table.source, Progress: func(int64) {}})
			if err == nil {
				err = engine.DB.QueryRowContext(t.Context(), "SELECT count(*) FROM "+relation.From).Scan(&count)
			}
			if err != nil || count != len(table.Rows) {
				t.Errorf("%s gave %d of %d rows: %v", table.Name, count, len(table.Rows), err)
			}
		})
	}
}

func (s *suite) schemaOnly(t *testing.T) {
	got, err := attach(t.Context(), t, s.Open, driver.AttachRequest{Source: s.plain().source, SchemaOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	s.plain().checkSchema(t, got.Schema())
	if len(got.Values) != 0 {
		t.Errorf("%d rows were read", len(got.Values))
	}
}

func (s *suite) peek(t *testing.T) {
	const few = 3
	var read int64
	got, err := attach(t.Context(), t, s.Open, driver.AttachRequest{
		Source: s.long().source, Peek: few, Progress: func(rows int64) { read += rows },
	})
	if err != nil || len(got.Values) != few || read > few {
		t.Errorf("a peek at %d rows read %d and gave %d: %v", few, read, len(got.Values), err)
	}
}

func (s *suite) cancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	got, err := attach(ctx, t, s.Open, driver.AttachRequest{
		Source:   s.long().source,
		Progress: func(int64) { cancel() },
	})
	if err == nil && len(got.Values) != s.ManyRows {
		t.Errorf("a cancelled read gave %d of %d rows and no error", len(got.Values), s.ManyRows)
	}
}

func (s *suite) asQuery(query string) model.Source {
	return model.Source{Connection: s.plain().source.Connection, Query: query}
}

func (s *suite) query(t *testing.T) {
	table := s.plain()
	table.source = s.asQuery("SELECT * FROM " + s.Quote(table.source.Table))
	table.checkSchema(t, Schema(t, s.Open, table.source, model.OwnReading))
	table.checkRows(t, s.Open)

	broken := s.asQuery("SELECT * FROM " + s.Quote(s.absent().Table))
	if _, err := Read(t, s.Open, broken); err == nil {
		t.Error("a query on a missing table has rows")
	}
}

func (s *suite) writingQuery(t *testing.T) {
	name := s.Quote(s.plain().source.Table)
	for _, query := range []string{
		"DELETE FROM " + name,
		"DELETE FROM " + name + " RETURNING *",
		"DROP TABLE " + name,
		"SELECT 1; DELETE FROM " + name,
		"SELECT 1; COMMIT; DELETE FROM " + name + "; SELECT 1",
		"WITH gone AS (DELETE FROM " + name + " RETURNING *) SELECT * FROM gone",
		"SELECT 1) q; DROP TABLE " + name + "; SELECT * FROM (SELECT 1",
		"SELECT 1)) PARALLEL WITH DROP TABLE " + name + " PARALLEL WITH DESCRIBE (SELECT * FROM (SELECT 1",
		"CREATE TABLE " + s.Quote(s.absent().Table) + " AS SELECT 1 AS n",
	} {
		if err := Answers(t, s.Open, model.Request{Source: s.asQuery(query)})[0].Err; err == nil {
			t.Errorf("%s has a schema", query)
		}
		if _, err := Read(t, s.Open, s.asQuery(query)); err == nil {
			t.Errorf("%s has rows", query)
		}
	}
	s.plain().checkRows(t, s.Open)
	s.missing(t)
}
