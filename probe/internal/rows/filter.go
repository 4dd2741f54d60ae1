package rows

import (
	"context"
	"errors"
	"fmt"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
)

// filtersOf lists the filters of a comparison. An error says that one is not a single expression.
func filtersOf(config compare.Config) (filters []compare.Filter, _ error) {
	for i, source := range []model.Source{config.Source, config.Target} {
		name := rowsql.BothSides[i]
		if err := driver.CheckFilter(source); err != nil {
			return nil, &compare.ConfigError{
				Message: fmt.Sprintf("the %s's filter must be one boolean expression, but %v", name, err),
			}
		}
		if source.Where != "" {
			filters = append(filters, compare.Filter{Side: name, Where: source.Where})
		}
	}
	return filters, nil
}

// errNothingLeft keeps a mistyped filter from passing for a match.
var errNothingLeft = &compare.ConfigError{
	Message: "the filter leaves no row on either side, so nothing was compared; widen it, or remove it",
}

// filterFiles applies a file source's filter. A database applies its own.
func (s *sides) filterFiles(
	ctx context.Context, source model.Source, relation embedded.Relation,
) (embedded.Relation, error) {
	engine := source.Connection.Engine
	if source.Where == "" || engine.OfTables() != model.Files || relation.Untyped {
		return relation, nil
	}
	var hasSubquery bool
	if err := s.Scan(ctx, "parsing the filter", rowsql.HasSubquery(source.Where), &hasSubquery); err != nil {
		return relation, err
	}
	if hasSubquery { // which could read any file
		return relation, errors.New("the filter of a file cannot hold a subquery")
	}
	filtered := rowsql.Filter(relation, source.Where)
	if err := s.Scan(ctx, "filtering", rowsql.Count(filtered.From), &filtered.Rows); err != nil {
		return relation, fmt.Errorf("its filter failed: %w", err)
	}
	if relation.Reread != nil {
		filtered.Reread = func(ctx context.Context, retyping embedded.Retyping) (embedded.Relation, error) {
			exact, err := relation.Reread(ctx, retyping)
			if err != nil {
				return exact, err
			}
			return s.filterFiles(ctx, source, exact)
		}
	}
	return filtered, nil
}
