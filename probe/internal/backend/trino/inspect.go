package trino

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/driver"
)

// readCatalog sorts for itself, which spares the cluster a stage.
func (s *server) readCatalog(ctx context.Context, catalog, filter string) ([]model.Table, error) {
	rows, err := warehouse.Texts(ctx, s, "SELECT table_schema, table_name, column_name, data_type, is_nullable, "+
		"ordinal_position FROM "+
		s.Quote(catalog)+".information_schema.columns WHERE "+filter, 6)
	slices.SortFunc(rows, func(a, b []string) int { return cmp.Or(len(a[5])-len(b[5]), strings.Compare(a[5], b[5])) })
	tables := warehouse.TablesOf(rows, func(table *model.Table, row []string) {
		t := typeOf(row[1])
		t.NotNull = row[2] == "NO"
		table.Schema = append(table.Schema, model.Column{Name: row[0], Type: t, Native: row[1]})
	})
	if err != nil || len(tables) == 0 {
		return nil, err
	}
	views, err := warehouse.Texts(ctx, s, "SELECT table_schema, table_name FROM "+s.Quote(catalog)+
		".information_schema.tables WHERE table_type = 'VIEW' AND "+filter, 2)
	for i, table := range tables {
		tables[i].Kind = model.BaseTable
		if slices.ContainsFunc(views, func(view []string) bool { return slices.Equal(view, table.Name) }) {
			tables[i].Kind = model.View
		}
	}
	return tables, err
}

// fullName is in lower case, as Trino keeps every name.
func (s *server) fullName(name model.TableName) (catalog, schema, table string) {
	catalog, schema, table = name.Parts()
	return cmp.Or(strings.ToLower(catalog), s.catalog), cmp.Or(strings.ToLower(schema),
		s.schema), strings.ToLower(table)
}

// Describe takes two queries for each catalog, and one for each view.
func (s *server) Describe(ctx context.Context, sources []model.Source) []warehouse.Found {
	type batch struct {
		schemas, names []string
		tables         []model.Table
		err            error
	}
	batches := map[string]*batch{}
	for _, source := range sources {
		if catalog, schema, name := s.fullName(source.Table); catalog != "" && schema != "" {
			b := cmp.Or(batches[catalog], &batch{})
			b.schemas, b.names, batches[catalog] = append(b.schemas, schema), append(b.names, name), b
		}
	}
	for catalog, b := range batches {
		b.tables, b.err = s.readCatalog(ctx, catalog,
			"table_schema IN ("+literals(b.schemas)+") AND table_name IN ("+literals(b.names)+")")
	}
	return warehouse.Each(ctx, sources, func(ctx context.Context, source model.Source) warehouse.Found {
		catalog, schema, name := s.fullName(source.Table)
		if catalog == "" || schema == "" {
			return warehouse.Found{
				Err: fmt.Errorf("table %s needs its catalog and schema; "+
					"write catalog.schema.table, or end the URI with /catalog/schema", source.Table),
			}
		}
		table, listed := warehouse.Pick(batches[catalog].tables, schema, name)
		switch err := batches[catalog].err; {
		case err != nil:
			return warehouse.Found{Err: err}
		case !listed: // nor is one that is forbidden or broken
			return warehouse.Found{Err: cmp.Or(s.ask(ctx, source), fmt.Errorf("table %s exists, "+
				"but information_schema does not list its columns; read it with a query", source.Table))}
		case table.Kind == model.View: // which is listed with the columns that it was created with
			return warehouse.Found{Table: table, Stored: table.Schema, Err: s.ask(ctx, source)}
		}
		return warehouse.Found{Table: table}
	})
}

// ask has Trino plan a query of the table, and says why it cannot.
func (s *server) ask(ctx context.Context, source model.Source) error {
	_, err := warehouse.Texts(ctx, s, "SELECT 1 FROM "+s.Quote(source.Table...)+" LIMIT 0", 1)
	switch errorName(err) {
	case "TABLE_NOT_FOUND", "SCHEMA_NOT_FOUND":
		return sqldb.MissingTable(source)
	case "INVALID_VIEW", "VIEW_IS_STALE":
		return driver.BrokenView(s.Classify(err))
	}
	return err
}

func literals(texts []string) string {
	return warehouse.Joined(slices.Compact(slices.Sorted(slices.Values(texts))), ", ", literal)
}

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func (s *server) List(ctx context.Context) ([]model.Table, error) {
	if s.catalog == "" {
		return nil, errors.New("listing tables needs a catalog; end the URI with /catalog")
	}
	tables, err := s.readCatalog(ctx, s.catalog, "table_schema <> 'information_schema'")
	for i, table := range tables {
		tables[i].InDefaultSchema = table.Name[0] == s.schema
	}
	return tables, err
}

// DescribeQuery does not prepare the query, which would put all its text in a header.
func (s *server) DescribeQuery(ctx context.Context, query string) (schema model.Schema, _ error) {
	empty := "SELECT * FROM " + warehouse.Enclosed(query) + " LIMIT 0"
	columns, err := warehouse.ColumnTypes(ctx, s.DB, empty)
	if errorName(err) == "SYNTAX_ERROR" {
		return nil, &driver.Error{Err: fmt.Errorf("%w: %w", sqldb.ErrNotOneSelect, s.Classify(err))}
	} else if err != nil {
		return nil, err
	}
	for _, column := range columns {
		schema = append(schema, model.Column{Name: column.Name(), Native: nameOf(column)})
	}
	// the client has changed the case of its fields
	if slices.ContainsFunc(schema, func(c model.Column) bool { return strings.Contains(c.Native, "row(") }) {
		from, names := s.Subquery(empty, schema)
		types := warehouse.Joined(names, ", ", func(name string) string { return "typeof(" + name + ")" })
		rows, err := warehouse.Texts(ctx, s, "SELECT "+types+" FROM (VALUES 1) LEFT JOIN "+from+" ON true", len(names))
		if err != nil || len(rows) != 1 {
			return nil, err
		}
		for i, native := range rows[0] {
			schema[i].Native = native
		}
	}
	for i, column := range schema {
		schema[i].Type = typeOf(column.Native)
	}
	return schema, nil
}
