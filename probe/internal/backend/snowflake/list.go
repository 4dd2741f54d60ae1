package snowflake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/driver"
)

// pageSize is the most rows that a SHOW gives.
const pageSize = 10_000

// The columns of SHOW TERSE.
const nameColumn, kindColumn, schemaColumn, shownColumns = 1, 2, 4, 5

func (s *server) List(ctx context.Context) ([]model.Table, error) {
	here, err := warehouse.Texts(ctx, s, "SELECT CURRENT_DATABASE(), CURRENT_SCHEMA()", 2)
	if err != nil {
		return nil, err
	} else if len(here) != 1 || here[0][0] == "" {
		return nil, errors.New("listing tables needs a database on which the role has USAGE")
	}
	rows, err := s.objectsIn(ctx, here[0][0])
	if err != nil {
		return nil, err
	}
	var named []model.Table
	for _, row := range rows {
		if schema := row[schemaColumn]; !strings.EqualFold(schema, "INFORMATION_SCHEMA") {
			named = append(named, model.Table{
				Name:            model.TableName{schema, row[nameColumn]},
				Kind:            warehouse.KindOf(row[kindColumn]),
				InDefaultSchema: schema == here[0][1],
			})
		}
	}
	return warehouse.WithColumns(ctx, s, s.connection, named)
}

// objectsIn goes schema by schema if one page is not enough, because a page ends at a name, which schemas may share.
func (s *server) objectsIn(ctx context.Context, database string) ([][]string, error) {
	rows, err := warehouse.Texts(ctx, s,
		fmt.Sprintf("SHOW TERSE OBJECTS IN DATABASE %s LIMIT %d", s.Quote(database), pageSize), shownColumns)
	if err != nil || len(rows) < pageSize {
		return rows, err
	}
	schemas, err := s.show(ctx, "SCHEMAS IN DATABASE "+s.Quote(database))
	if err != nil {
		return nil, err
	}
	rows = nil
	for _, schema := range schemas {
		objects, err := s.show(ctx, "OBJECTS IN SCHEMA "+s.Quote(database, schema[nameColumn]))
		if err != nil {
			return nil, err
		}
		rows = append(rows, objects...)
	}
	return rows, nil
}

// show reads every page of a SHOW whose rows have distinct names.
func (s *server) show(ctx context.Context, what string) (rows [][]string, _ error) {
	seen := map[string]bool{}
	for from := ""; ; from = " FROM " + literal(rows[len(rows)-1][nameColumn]) {
		statement := fmt.Sprintf("SHOW TERSE %s LIMIT %d%s", what, pageSize, from)
		page, err := warehouse.Texts(ctx, s, statement, shownColumns)
		if err != nil {
			return nil, err
		}
		driver.Heard(ctx)
		isLast := len(page) < pageSize
		page = slices.DeleteFunc(page, func(row []string) bool { return seen[row[nameColumn]] })
		for _, row := range page {
			seen[row[nameColumn]] = true
		}
		if rows = append(rows, page...); isLast {
			return rows, nil
		} else if len(page) == 0 {
			return nil, errors.New("snowflake sent the same page of a listing twice")
		}
	}
}
