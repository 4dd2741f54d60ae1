package quality

import (
	"context"
	"fmt"

	"driftline/model"
	"driftline/model/compare"
	"driftline/model/odcs"
)

// Breaking returns the names of a table's columns, and up to limit of the rows that count against a rule.
func (s *Session) Breaking(
	ctx context.Context, at int, rule odcs.Rule, limit int,
) ([]string, [][]compare.Value, error) {
	r, err := s.relation(ctx, at)
	if err != nil {
		return nil, nil, err
	}
	if len(rule.Columns) == 0 || len(r.columns) == 0 || rule.Metric == odcs.Query || rule.Metric == odcs.Age {
		return nil, nil, refusal("the rule measures the whole table, so no one row breaks it")
	}
	condition, err := s.breaks(ctx, at, rule)
	if err != nil {
		return nil, nil, err
	}
	var shown key
	for _, column := range r.columns {
		if r.isLocal {
			column.sql = natural(column.sql, column.Type, 0)
		}
		shown = append(shown, column.sql)
	}
	statement := fmt.Sprintf("SELECT %s FROM %s WHERE %s", shown.each("%[1]s AS driftline_c%[2]d", ", "), r.from,
		condition)
	if k, err := r.key(rule.Columns); err == nil && rule.Metric == odcs.Duplicates {
		statement += " ORDER BY " + k.list() // so that equal rows stand together
	}
	got, err := s.run(ctx, at, fmt.Sprint(statement, " LIMIT ", limit), len(shown))
	rows := make([][]compare.Value, len(got.rows))
	for i, row := range got.rows {
		for c, text := range row {
			isText := r.columns[c].Kind == model.String && !r.columns[c].isMixed
			rows[i] = append(rows[i], compare.Value{Text: text.String, Null: !text.Valid, IsText: isText})
		}
	}
	return r.schema.Names(), rows, err
}
