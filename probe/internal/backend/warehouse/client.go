package warehouse

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"driftline/model"
	"driftline/probe/internal/driver"
)

// A Querier is a [sql.DB], or something that stands before one.
type Querier interface {
	QueryContext(ctx context.Context, statement string, args ...any) (*sql.Rows, error)
}

// ColumnTypes runs a statement that gives no rows, for its columns.
func ColumnTypes(ctx context.Context, db Querier, statement string) ([]*sql.ColumnType, error) {
	rows, err := db.QueryContext(ctx, statement)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	rows.Next() // or the client would take it for abandoned, and cancel it
	return columns, errors.Join(err, rows.Err())
}

// Query is [Client.Query] for a client of database/sql.
func Query(ctx context.Context, db Querier, statement string, yield func([]any) error) error {
	rows, err := db.QueryContext(ctx, statement)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	fields := make([]any, len(columns))
	for rows.Next() {
		row := make([]any, len(columns))
		for i := range row {
			fields[i] = &row[i]
		}
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if err := yield(row); err != nil {
			return err
		}
	}
	return errors.Join(rows.Err(), ctx.Err())
}

// Texts reads the first columns of a small result as text, with "" for NULL.
func Texts(ctx context.Context, client Client, statement string, columns int) (rows [][]string, err error) {
	err = client.Query(ctx, statement, func(row []any) error {
		if len(row) < columns {
			return fmt.Errorf("the server sent %d columns, not %d", len(row), columns)
		}
		texts := make([]string, columns)
		for i := range texts {
			if row[i] != nil {
				texts[i] = fmt.Sprint(row[i])
			}
		}
		rows = append(rows, texts)
		return nil
	})
	return rows, err
}

// atOnce is how many tables are described at a time, where each takes a request.
const atOnce = 8

// Each describes tables one request at a time, several at once. Every answer starts the timeout
// again. If ctx ends all the same, Each returns at once, with the answers that it has.
func Each(ctx context.Context, sources []model.Source, describe func(context.Context, model.Source) Found) []Found {
	type answer struct {
		at int
		Found
	}
	asked, answers := make(chan int, len(sources)), make(chan answer, len(sources))
	for i := range sources {
		asked <- i
	}
	close(asked)
	for range min(atOnce, len(sources)) {
		go func() {
			for i := range asked {
				if ctx.Err() != nil {
					return
				}
				var found Found
				found.Err = recovered(func() error {
					found = describe(ctx, sources[i])
					return found.Err
				})
				answers <- answer{i, found}
			}
		}()
	}
	found, isAnswered := make([]Found, len(sources)), make([]bool, len(sources))
	for n := 0; n < len(sources) && ctx.Err() == nil; n++ {
		select {
		case a := <-answers:
			found[a.at], isAnswered[a.at] = a.Found, true
			driver.Heard(ctx)
		case <-ctx.Done():
		}
	}
	for i := range found {
		if !isAnswered[i] {
			found[i].Err = ctx.Err()
		}
	}
	return found
}

// WithColumns describes tables that a listing only named. One that cannot be
// described keeps its fault, and one dropped meanwhile is left out.
func WithColumns(
	ctx context.Context, server Server, connection model.Connection, named []model.Table,
) (tables []model.Table, _ error) {
	driver.Heard(ctx)
	var wanted []model.Table
	var sources []model.Source
	for _, table := range named {
		if driver.WantsColumns(ctx, table) {
			wanted = append(wanted, table)
			sources = append(sources, model.Source{Connection: connection, Table: table.Name})
		} else {
			tables = append(tables, table)
		}
	}
	for i, found := range server.Describe(ctx, sources) {
		table := wanted[i]
		table.Schema, table.PrimaryKey = found.Schema, found.PrimaryKey
		if found.Kind != "" {
			table.Kind, table.Comment = found.Kind, found.Comment
		}
		if found.Err != nil {
			if classified := server.Classify(found.Err); classified != nil {
				found.Err = classified
			}
			table.Fault = driver.FaultOf(found.Err, sources[i])
		}
		if table.Fault == nil || table.Fault.Verdict != model.TableMissing {
			tables = append(tables, table)
		}
	}
	return tables, ctx.Err()
}

// TablesOf groups the rows of a catalog query, which are in the order of each
// table's columns and begin with its schema and its name.
func TablesOf(rows [][]string, add func(table *model.Table, row []string)) (tables []model.Table) {
	places := map[[2]string]int{}
	for _, row := range rows {
		place, seen := places[[2]string(row)]
		if !seen {
			place, places[[2]string(row)] = len(tables), len(tables)
			tables = append(tables, model.Table{Name: slices.Clone(row[:2])})
		}
		add(&tables[place], row[2:])
	}
	return tables
}

// Pick returns a copy of the table with this schema and name.
func Pick(tables []model.Table, schema, name string) (model.Table, bool) {
	for _, table := range tables {
		if table.Name[0] == schema && table.Name[1] == name {
			table.Schema = slices.Clone(table.Schema)
			return table, true
		}
	}
	return model.Table{}, false
}

// KindOf reads a catalog's words for a kind of relation.
func KindOf(words string) model.TableKind {
	switch words = strings.ToLower(words); {
	case strings.Contains(words, "materialized") && strings.Contains(words, "view"):
		return model.MaterializedView
	case strings.Contains(words, "view"):
		return model.View
	}
	return model.BaseTable
}

// Enclosed puts a query in parentheses, where no statement that writes is
// valid. The line breaks keep a closing comment from swallowing one.
func Enclosed(query string) string { return "(\n" + query + "\n)" }

// Renaming is [Server.Subquery] where an alias can name a subquery's columns,
// which reaches those that share a name or have none.
func Renaming(query string, schema model.Schema, quote func(...string) string) (from string, columns []string) {
	quoted := make([]string, len(schema))
	for i := range schema {
		columns = append(columns, fmt.Sprintf("c%d", i))
		quoted[i] = quote(columns[i])
	}
	return fmt.Sprintf("%s AS %s (%s)", Enclosed(query), quote("q"), strings.Join(quoted, ", ")), columns
}

// Joined spells each item and puts a separator between them.
func Joined[T any](items []T, separator string, spell func(T) string) string {
	spelled := make([]string, len(items))
	for i, item := range items {
		spelled[i] = spell(item)
	}
	return strings.Join(spelled, separator)
}
