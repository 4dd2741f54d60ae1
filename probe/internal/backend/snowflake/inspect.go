package snowflake

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/driver"
)

// Describe asks for each table, because information_schema would wake a warehouse and bill for it.
func (s *server) Describe(ctx context.Context, sources []model.Source) []warehouse.Found {
	views := &viewFinder{server: s}
	return warehouse.Each(ctx, sources, func(ctx context.Context, source model.Source) warehouse.Found {
		found := s.find(ctx, source, views)
		switch number := numberOf(found.Err); {
		case number == viewDoesNotExpand || number == viewHasOtherColumns:
			found.Err = driver.BrokenView(s.Classify(found.Err))
		case number != absentOrForbidden || found.Stored != nil:
		// A schema or database that the role cannot see says nothing of the table.
		case strings.Contains(found.Err.Error(), "Table "):
			found.Err = driver.Missing("%w, or the role has no right to it: snowflake does not say which%s",
				sqldb.MissingTable(source), s.caseHint(ctx, source.Table))
		default:
			denial := s.Classify(found.Err)
			denial.Hint += s.caseHint(ctx, source.Table)
			found.Err = denial
		}
		return found
	})
}

func (s *server) find(ctx context.Context, source model.Source, views *viewFinder) (found warehouse.Found) {
	if found.Table, found.Err = s.describe(ctx, "DESCRIBE TABLE "+s.Quote(source.Table...)); found.Err != nil {
		return found
	}
	var isView bool
	if isView, found.Err = views.isView(ctx, source.Table); isView {
		found.Stored = found.Schema
		found.Schema, found.Err = s.refresh(ctx, source.Table, found.Stored)
	}
	return found
}

// caseHint names the table that a name in lower case would find in Snowflake's own SQL, if there is one.
func (s *server) caseHint(ctx context.Context, name model.TableName) string {
	capitals := make(model.TableName, len(name))
	for i, segment := range name {
		capitals[i] = strings.ToUpper(segment)
	}
	if slices.Equal(name, capitals) {
		return ""
	}
	if _, err := s.describe(ctx, "DESCRIBE TABLE "+s.Quote(capitals...)); err != nil {
		return ""
	}
	return fmt.Sprintf("; names match in their stored letter case, so did you mean %s?", capitals)
}

func (s *server) describe(ctx context.Context, statement string) (table model.Table, _ error) {
	rows, err := warehouse.Texts(ctx, s, statement, 6) // name, type, kind, null?, default, primary key
	for _, row := range rows {
		t := typeOf(row[1])
		t.NotNull = row[3] == "N"
		table.Schema = append(table.Schema, model.Column{Name: row[0], Type: t, Native: row[1]})
		if row[5] == "Y" {
			table.PrimaryKey = append(table.PrimaryKey, row[0])
		}
	}
	return table, err
}

func (s *server) DescribeQuery(ctx context.Context, query string) (schema model.Schema, _ error) {
	if strings.Contains(query, "->>") { // which chains statements into one
		return nil, fmt.Errorf("%w; leave out ->>", sqldb.ErrNotOneSelect)
	}
	columns, err := warehouse.ColumnTypes(ctx, s, "SELECT * FROM "+warehouse.Enclosed(query)+" LIMIT 0")
	if numberOf(err) == syntaxError {
		return nil, &driver.Error{Err: fmt.Errorf("%w: %w", sqldb.ErrNotOneSelect, s.Classify(err))}
	}
	for _, column := range columns {
		native := nameOf(column)
		schema = append(schema, model.Column{Name: column.Name(), Type: typeOf(native), Native: native})
	}
	return schema, err
}
