package rows

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/rows/rowsql"
	"driftline/probe/internal/rows/workspace"
)

// Peek returns the first rows of a table or of files, spelled as a comparison would show them.
func Peek(
	ctx context.Context, source model.Source, limit int64, opts Options,
) (model.Schema, [][]compare.Value, error) {
	if source.Query != "" || source.Where != "" || limit < 1 {
		return nil, nil, &compare.ConfigError{Message: "a peek is at one or more rows of a whole table or file"}
	}
	s, err := openSides(ctx, compare.Config{Source: source}, opts)
	if err != nil {
		return nil, nil, err
	}
	defer s.close()
	s.source.Relation, err = s.attach(ctx, compare.Source, driver.AttachRequest{Peek: limit, Progress: func(int64) {}})
	var rows [][]compare.Value
	if err == nil && len(s.source.Columns) > 0 {
		rows, err = s.spellFirst(ctx, limit)
	}
	if err != nil {
		return nil, nil, s.failure(ctx, s.connectorErrorf("cannot read %s: %w", source, s.Engine.WithAdvice(err)))
	}
	return s.source.Schema(), rows, nil
}

func (s *sides) spellFirst(ctx context.Context, limit int64) (rows [][]compare.Value, _ error) {
	// Planning the side against itself gives each column the type that a comparison would read it as.
	plan, err := compare.Resolve(compare.Settings{AnyKeys: true, StrictTypes: true}, s.source.input(), s.source.input())
	if err != nil {
		return nil, err
	}
	table := s.source.table(plan, compare.Source)
	types, selected := make([]model.Type, len(s.source.Columns)), make([]string, len(s.source.Columns))
	for _, column := range rowsql.Columns(plan) {
		i := column.Source.Index
		types[i] = column.Source.Read
		selected[i] = s.Dialect.Text(rowsql.Value{SQL: table.Columns[i], Type: types[i]})
	}
	texts := make([]sql.NullString, len(selected))
	query := fmt.Sprintf("SELECT %s FROM %s LIMIT %d", strings.Join(selected, ", "), table.From, limit)
	err = s.Engine.Each(ctx, query, workspace.Pointers(texts), func() {
		row := make([]compare.Value, len(texts))
		for i, text := range texts {
			row[i] = workspace.ValueOf(text, types[i])
		}
		rows = append(rows, row)
	})
	return rows, err
}
