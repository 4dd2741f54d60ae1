package clickhouse

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/driver"
)

// An ephemeral column exists only during an INSERT.
const columnsQuery = `
SELECT c.database, c.table, t.engine, t.comment, c.name, c.type
FROM (SELECT * FROM system.columns WHERE default_kind != 'EPHEMERAL' AND %s) AS c
JOIN (SELECT database, name, engine, comment FROM system.tables WHERE %s) AS t ON t.database = c.database AND t.name = c.table
ORDER BY c.position`

// readCatalog gives filter the name of the column that holds a table's name.
func (s *server) readCatalog(ctx context.Context, filter func(table string) string) ([]model.Table, error) {
	rows, err := warehouse.Texts(ctx, s, fmt.Sprintf(columnsQuery, filter("table"), filter("name")), 6)
	return warehouse.TablesOf(rows, func(table *model.Table, row []string) {
		table.Kind = warehouse.KindOf(row[0])
		table.Comment = row[1]
		table.InDefaultSchema = table.Name[0] == s.database
		table.Schema = append(table.Schema, columnOf(row[2], row[3]))
	}), err
}

func columnOf(name, native string) model.Column {
	return model.Column{Name: name, Type: typeOf(native), Native: native}
}

func (s *server) fullName(name model.TableName) (database, table string) {
	_, database, table = name.Parts()
	return cmp.Or(database, s.database), table
}

// Describe takes one query, and reports no primary key, since ClickHouse's need not be unique.
func (s *server) Describe(ctx context.Context, sources []model.Source) []warehouse.Found {
	if len(sources) == 0 {
		return nil
	}
	var databases, names []string
	for _, source := range sources {
		database, name := s.fullName(source.Table)
		databases = append(databases, database)
		names = append(names, name)
	}
	tables, err := s.readCatalog(ctx, func(table string) string {
		return fmt.Sprintf("database IN (%s) AND %s IN (%s)",
			warehouse.Joined(slices.Compact(databases), ", ", literal), table, warehouse.Joined(names, ", ", literal))
	})
	return warehouse.Each(ctx, sources, func(ctx context.Context, source model.Source) warehouse.Found {
		if len(source.Table) > 2 {
			return warehouse.Found{
				Err: fmt.Errorf("table %s has three names, and clickhouse takes only database.table", source.Table),
			}
		}
		database, name := s.fullName(source.Table)
		if table, listed := warehouse.Pick(tables, database, name); err != nil || listed {
			return warehouse.Found{Table: table, Err: err}
		}
		return warehouse.Found{Err: s.whyUnlisted(ctx, source)}
	})
}

// whyUnlisted asks for the table itself, because the catalog also leaves out one that is forbidden.
func (s *server) whyUnlisted(ctx context.Context, source model.Source) error {
	_, err := warehouse.Texts(ctx, s, "DESCRIBE TABLE "+s.Quote(source.Table...), 1)
	if code := codeOf(err); code == unknownTable || code == unknownDatabase {
		return sqldb.MissingTable(source)
	}
	return cmp.Or(err, fmt.Errorf("system.columns does not list the columns of %s; read it with a query", source.Table))
}

func (s *server) List(ctx context.Context) ([]model.Table, error) {
	return s.readCatalog(ctx, func(table string) string {
		return "database NOT IN ('system', 'information_schema', 'INFORMATION_SCHEMA', '') AND NOT startsWith(" +
			table + ", '.inner')"
	})
}

// DescribeQuery first has the query parsed alone. Otherwise it could close our brackets and add a
// statement that writes, by PARALLEL WITH. A server too old for formatQuery lacks that clause too.
func (s *server) DescribeQuery(ctx context.Context, query string) (schema model.Schema, _ error) {
	rows, err := warehouse.Texts(ctx, s, "SELECT formatQuery("+literal(query)+")", 1)
	if err == nil || codeOf(err) == unknownFunction {
		rows, err = warehouse.Texts(ctx, s, "DESCRIBE (SELECT * FROM "+warehouse.Enclosed(query)+")", 2)
	}
	if codeOf(err) == syntaxError {
		return nil, &driver.Error{Err: fmt.Errorf("%w: %w", sqldb.ErrNotOneSelect, s.Classify(err))}
	}
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		schema = append(schema, columnOf(row[0], row[1]))
	}
	return schema, nil
}
