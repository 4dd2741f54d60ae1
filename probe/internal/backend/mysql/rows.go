package mysql

import (
	"context"
	sqldriver "database/sql/driver"
	"errors"
	"fmt"
	"io"
	"strings"

	"driftline/model"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
)

// Attach loads a source with one statement, and so from one snapshot.
func (c *conn) Attach(
	ctx context.Context, engine *embedded.Engine, req driver.AttachRequest,
) (embedded.Relation, error) {
	if query := req.Source.Query; query != "" && req.SchemaOnly {
		schema, err := c.describeQuery(ctx, query)
		if err != nil {
			return embedded.Relation{}, c.classify(ctx, err)
		}
		return engine.Load(ctx, schema, nil, req.Progress)
	} else if query != "" {
		return c.loadQuery(ctx, engine, query, req.Progress)
	}
	table, err := c.findTable(ctx, req.Source)
	if err != nil {
		return embedded.Relation{}, err
	}
	if req.SchemaOnly {
		return engine.Load(ctx, table.Schema, nil, req.Progress)
	}
	query, from := table.selectAll()+driver.Where(req.Source), table.filtered(req.Source)
	kept, err := c.keepUnmapped(ctx, table.Schema, from)
	if err != nil {
		return embedded.Relation{}, c.classify(ctx, err)
	}
	if kept != from {
		query = table.selectFrom(kept)
	}
	return c.load(ctx, engine, query+req.Limit(), table.Schema, req.Progress)
}

func (c *conn) loadQuery(
	ctx context.Context, engine *embedded.Engine, query string, progress func(int64),
) (embedded.Relation, error) {
	schema, err := c.describeQuery(ctx, query)
	if err != nil {
		return embedded.Relation{}, c.classify(ctx, err)
	}
	from := enclosed(query) + " AS q"
	switch kept, err := c.keepUnmapped(ctx, schema, from); {
	case numberOf(err) != 0: // its columns cannot be named from outside, as when two have one name
	case err != nil:
		return embedded.Relation{}, c.classify(ctx, err)
	case kept != from:
		return c.load(ctx, engine, "SELECT * FROM "+kept, schema, progress)
	}
	return c.load(ctx, engine, query, nil, progress)
}

// filtered is the table, or a subquery of its filter, to follow FROM.
func (r relation) filtered(source model.Source) string {
	if source.Where == "" {
		return quote(r.Name...)
	}
	return "(" + r.selectAll() + driver.Where(source) + ") AS q"
}

func (r relation) selectAll() string { return r.selectFrom(quote(r.Name...)) }

// selectFrom names each column, since * leaves out invisible ones.
func (r relation) selectFrom(from string) string {
	var columns []string
	for _, column := range r.Schema {
		columns = append(columns, quote(column.Name))
	}
	return "SELECT " + strings.Join(columns, ", ") + " FROM " + from
}

// load streams a query's rows. The catalog's schema, if there is one, is more exact than the result's.
func (c *conn) load(
	ctx context.Context, engine *embedded.Engine, query string, schema model.Schema, progress func(int64),
) (loaded embedded.Relation, err error) {
	err = c.query(ctx, query, nil, func(rows sqldriver.Rows) error {
		sent := resultSchema(rows)
		if schema == nil {
			schema = sent
		}
		columns, staged := make([]*column, len(schema)), make(model.Schema, len(schema))
		for i := range schema {
			columns[i] = newColumn(schema[i], sent[i].Type)
			staged[i].Type = columns[i].staged
		}
		if loaded, err = engine.Load(ctx, staged, stream(rows, columns), progress); err != nil {
			return err
		}
		for i, column := range columns {
			loaded.Columns[i] = column.settle(loaded.Columns[i].SQL)
			loaded.Notes = append(loaded.Notes, column.notes()...)
		}
		return nil
	})
	return loaded, c.classify(ctx, err)
}

func stream(rows sqldriver.Rows, columns []*column) embedded.Rows {
	return func(yield func([]sqldriver.Value, error) bool) {
		row := make([]sqldriver.Value, len(columns))
		for {
			err := rows.Next(row)
			if errors.Is(err, io.EOF) { // the server's own word; a lost connection is another error
				return
			}
			for i := 0; i < len(row) && err == nil; i++ {
				if row[i] != nil && columns[i].decode != nil {
					if row[i], err = columns[i].decode(row[i]); err != nil {
						err = fmt.Errorf("column %q: %w", columns[i].Name, err)
					}
				}
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
	}
}
