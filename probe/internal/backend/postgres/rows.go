package postgres

import (
	"context"
	sqldriver "database/sql/driver"
	"fmt"
	"slices"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
)

// Attach loads a source in one stream, and so from one snapshot. That gives the
// rows that partition_on and partitions would, and they are not needed.
func (c *conn) Attach(
	ctx context.Context, engine *embedded.Engine, req driver.AttachRequest,
) (loaded embedded.Relation, err error) {
	err = c.read(ctx, func(s *session) error {
		query, err := s.selectOf(ctx, req.Source)
		if err != nil {
			return err
		}
		result, types, err := s.describeQuery(ctx, query)
		if err != nil {
			return err
		}
		loaded, err = s.load(ctx, engine, query+req.Limit(), s.columnsOf(result, types), req)
		return err
	})
	return loaded, err
}

func (s *session) columnsOf(result relation, types typeSet) []*column {
	columns := make([]*column, len(result.Schema))
	for i, ref := range result.types {
		columns[i] = newColumn(result.Schema[i].Name, types[ref], s.moneyScale)
	}
	return columns
}

func (s *session) selectOf(ctx context.Context, source model.Source) (string, error) {
	if source.Query != "" {
		return source.Query, nil
	}
	table, _, err := s.findTable(ctx, source)
	return "SELECT * FROM " + sqldb.Quote(table.Name...) + driver.Where(source), err
}

// load reads the rows again if an array turns out not to be the plain list that its type suggests.
func (s *session) load(
	ctx context.Context, engine *embedded.Engine, query string, columns []*column, req driver.AttachRequest,
) (embedded.Relation, error) {
	for progress := req.Progress; ; progress = func(int64) {} {
		staged := make(model.Schema, len(columns))
		for i, column := range columns {
			staged[i].Type = column.staged()
		}
		var rows embedded.Rows
		if !req.SchemaOnly {
			rows = s.stream(ctx, query, columns)
		}
		relation, err := engine.Load(ctx, staged, rows, progress)
		if err != nil {
			return relation, err
		}
		again := false
		for _, column := range columns {
			again = column.reshape() || again
		}
		if !again {
			for i, column := range columns {
				relation.Columns[i] = column.settle(relation.Columns[i].SQL)
				relation.Notes = slices.Concat(relation.Notes, column.notes())
			}
			return relation, nil
		}
		if _, err := engine.DB.ExecContext(ctx, "DROP TABLE "+relation.From); err != nil {
			return relation, err
		}
	}
}

func (s *session) stream(ctx context.Context, query string, columns []*column) embedded.Rows {
	return func(yield func([]sqldriver.Value, error) bool) {
		formats := make([]int16, len(columns))
		for i, column := range columns {
			formats[i] = column.format
		}
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		result := s.db.PgConn().ExecParams(ctx, query, nil, nil, nil, formats)
		row := make([]sqldriver.Value, len(columns))
		for result.NextRow() {
			err := decodeRow(row, result.Values(), columns)
			if !yield(row, err) || err != nil {
				stop() // or closing would read every row that is left
				_, _ = result.Close()
				return
			}
		}
		// The rows are complete only if the server confirms the end of the statement.
		if _, err := result.Close(); err != nil {
			yield(nil, err)
		}
	}
}

func decodeRow(row []sqldriver.Value, fields [][]byte, columns []*column) (err error) {
	for i, field := range fields {
		if field == nil {
			row[i] = nil
		} else if row[i], err = columns[i].decode(field); err != nil {
			return fmt.Errorf("column %q: %w", columns[i].name, err)
		}
	}
	return nil
}
