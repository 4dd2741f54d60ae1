package warehouse

import (
	"context"
	sqldriver "database/sql/driver"
	"fmt"
	"iter"
	"strings"

	"driftline/model"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
)

// batchSize is how many rows pass from the client to the engine at a time.
const batchSize = 1024

// Attach implements [driver.RowSource]. One statement reads the whole source.
func (c *Conn) Attach(
	ctx context.Context, engine *embedded.Engine, req driver.AttachRequest,
) (embedded.Relation, error) {
	found := c.describe(ctx, req.Source)[0]
	if found.Err != nil {
		return embedded.Relation{}, found.Err
	}
	if req.SchemaOnly {
		return engine.Load(ctx, found.Schema, nil, req.Progress)
	}
	from, values := c.columnsOf(req.Source, found.Schema)
	relation, err := c.load(ctx, engine, found.Schema, values, from+req.Limit(), req.Progress)
	if err == nil && relation.Rows == 0 {
		err = c.confirmEmpty(ctx, from)
	}
	return relation, err
}

// columnsOf gives SQL for a source that may follow FROM and calls it q, and for each of its columns.
func (c *Conn) columnsOf(source model.Source, schema model.Schema) (from string, values []string) {
	from, names := c.server.Quote(source.Table...)+" AS "+c.server.Quote("q")+driver.Where(source), schema.Names()
	if source.Query != "" {
		from, names = c.server.Subquery(queryOf(source), schema)
	}
	for _, name := range names {
		values = append(values, c.server.Quote("q", name))
	}
	return from, values
}

// load selects some values, which have a schema's types, into the engine.
func (c *Conn) load(
	ctx context.Context, engine *embedded.Engine, schema model.Schema, values []string, from string,
	progress func(int64),
) (embedded.Relation, error) {
	exact := make([]string, len(values))
	for i, value := range values {
		exact[i] = c.server.Exact(value, schema[i].Type)
	}
	stage := newStage(schema)
	rows := c.stream(ctx, "SELECT "+strings.Join(exact, ", ")+" FROM "+from, stage.decode)
	relation, err := engine.Load(ctx, stage.schema, rows, progress)
	if err != nil {
		return embedded.Relation{}, err
	}
	return stage.settle(relation)
}

// confirmEmpty tells an empty table from an empty reply, which some clients cannot.
func (c *Conn) confirmEmpty(ctx context.Context, from string) error {
	count := c.server.Exact("count(*)", model.Type{Kind: model.Int64})
	rows, err := awaitValue(ctx, func() ([][]string, error) {
		return Texts(ctx, c.server, "SELECT "+count+" FROM "+from, 1)
	})
	if err == nil && (len(rows) != 1 || rows[0][0] != "0") {
		return &driver.Error{
			Class: "ConnectionError",
			Err:   fmt.Errorf("%s sent no rows of a source that is not empty", c.link.engine),
		}
	}
	return c.classify(ctx, err)
}

// stream fetches and decodes rows while the caller stores the ones before.
func (c *Conn) stream(
	ctx context.Context, statement string, decode func([]any) ([]sqldriver.Value, error),
) iter.Seq2[[]sqldriver.Value, error] {
	return func(yield func([]sqldriver.Value, error) bool) {
		fetching, stop := context.WithCancel(ctx)
		defer stop()
		batches, done := make(chan [][]sqldriver.Value), make(chan error, 1)
		go func() {
			done <- await(fetching, func() error { return c.fetch(fetching, statement, decode, batches) })
		}()
		for {
			select {
			case batch := <-batches:
				for _, row := range batch {
					if !yield(row, nil) {
						stop()
						<-done
						return
					}
				}
			case err := <-done:
				if err != nil {
					yield(nil, c.classify(ctx, err))
				}
				return
			}
		}
	}
}

func (c *Conn) fetch(
	ctx context.Context,
	statement string,
	decode func([]any) ([]sqldriver.Value, error),
	batches chan<- [][]sqldriver.Value,
) error {
	var batch [][]sqldriver.Value
	flush := func() error {
		select {
		case batches <- batch:
			batch = nil
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	err := c.server.Query(ctx, statement, func(fields []any) error {
		row, err := decode(fields)
		if err != nil {
			return &driver.Error{Class: "ValueError", Err: err}
		}
		batch = append(batch, row)
		if len(batch) < batchSize {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}
