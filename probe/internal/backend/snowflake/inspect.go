package snowflake

import (
	"context"
	"errors"
	"fmt"
	"strings"

	client "github.com/snowflakedb/gosnowflake/v2"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/driver"
)

// Describe asks for each table, because information_schema would wake a warehouse and bill for it.
func (s *server) Describe(ctx context.Context, sources []model.Source) []warehouse.Found {
	return warehouse.Each(ctx, sources, func(ctx context.Context, source model.Source) (found warehouse.Found) {
		found.Table, found.Err = s.describe(ctx, "DESCRIBE TABLE "+s.Quote(source.Table...))
		// A schema or database that the role cannot see says nothing of the table.
		if numberOf(found.Err) == absentOrForbidden && strings.Contains(found.Err.Error(), "Table ") {
			found.Err = driver.Missing("%w, or the role has no right to it: snowflake does not say which",
				sqldb.MissingTable(source))
		}
		if number := numberOf(found.Err); number == viewDoesNotExpand || number == viewHasOtherColumns {
			found.Err = driver.BrokenView(s.Classify(found.Err))
		}
		return found
	})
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

func (s *server) List(ctx context.Context) ([]model.Table, error) {
	here, err := warehouse.Texts(ctx, s, "SELECT CURRENT_DATABASE(), CURRENT_SCHEMA()", 2)
	if err != nil {
		return nil, err
	} else if len(here) != 1 || here[0][0] == "" {
		return nil, errors.New("listing tables needs a database on which the role has USAGE")
	}
	// created_on, name, kind, database, schema
	rows, err := warehouse.Texts(ctx, s, "SHOW TERSE OBJECTS IN DATABASE "+s.Quote(here[0][0]), 5)
	if err != nil {
		return nil, err
	}
	var named []model.Table
	for _, row := range rows {
		if !strings.EqualFold(row[4], "INFORMATION_SCHEMA") {
			named = append(named, model.Table{
				Name:            model.TableName{row[4], row[1]},
				Kind:            warehouse.KindOf(row[2]),
				InDefaultSchema: row[4] == here[0][1],
			})
		}
	}
	return warehouse.WithColumns(ctx, s, s.connection, named)
}

func (s *server) DescribeQuery(ctx context.Context, query string) (schema model.Schema, _ error) {
	if strings.Contains(query, "->>") { // which chains statements into one
		return nil, fmt.Errorf("%w; leave out ->>", sqldb.ErrNotOneSelect)
	}
	columns, err := warehouse.ColumnTypes(client.WithMultiStatement(ctx, 1), s.DB,
		"SELECT * FROM "+warehouse.Enclosed(query)+" LIMIT 0")
	if numberOf(err) == syntaxError {
		return nil, &driver.Error{Err: fmt.Errorf("%w: %w", sqldb.ErrNotOneSelect, s.Classify(err))}
	}
	for _, column := range columns {
		native := nameOf(column)
		schema = append(schema, model.Column{Name: column.Name(), Type: typeOf(native), Native: native})
	}
	return schema, err
}
