package files

import (
	"cmp"
	"context"
	"database/sql/driver"

	"golang.org/x/sync/errgroup"

	"driftline/model"
	"driftline/probe/internal/embedded"

	"driftline/model/redact"
)

// A table is one file whose rows Go decodes.
type table struct {
	input
	schema model.Schema
	rows   embedded.Rows
}

var errChanged = redact.Errorf("the file changed while it was read")

// load streams up to limit rows of tables into one table of the engine's, pairing columns by name.
func (j *job) load(ctx context.Context, tables []table, schema model.Schema, limit int64) (d dataset, err error) {
	if j.depth != everyRow {
		return datasetOf(schema), nil
	}
	d.position, d.counts = "rowid", make([]int64, len(tables))
	d.Relation, err = j.engine.Load(ctx, schema, func(yield func([]driver.Value, error) bool) {
		united, places := make([]driver.Value, len(schema)), make([]int, len(schema))
		for i, t := range tables {
			if limit == 0 {
				return
			}
			for n, column := range schema {
				places[n] = t.schema.Index(column.Name)
			}
			for row, err := range t.rows {
				if err = cmp.Or(t.wrap(err), ctx.Err()); err != nil { // a row of thousands of fields takes long
					yield(nil, err)
					return
				}
				for n, place := range places {
					united[n] = nil
					if place >= 0 {
						united[n] = row[place]
					}
				}
				d.counts[i]++
				limit--
				if !yield(united, nil) || limit == 0 {
					return
				}
			}
		}
	}, j.progress)
	return d, err
}

// A decoder opens a file of a typed format, whose rows can be read for as long as use runs.
type decoder func(ctx context.Context, in input, use func(model.Schema, embedded.Rows)) error

// tableOf reads a file's schema now, and opens it again for its rows.
func (decode decoder) tableOf(ctx context.Context, in input) (t table, _ error) {
	t.input = in
	t.rows = func(yield func([]driver.Value, error) bool) {
		err := decode(ctx, in, func(schema model.Schema, rows embedded.Rows) {
			if schema.Equal(t.schema) {
				rows(yield)
			} else {
				yield(nil, errChanged)
			}
		})
		if err != nil {
			yield(nil, err)
		}
	}
	err := decode(ctx, in, func(schema model.Schema, _ embedded.Rows) { t.schema = schema })
	return t, err
}

// readTables is the reader of a typed format that Go decodes.
func (j *job) readTables(decode decoder) reader {
	return func(ctx context.Context, inputs []input) (dataset, error) {
		tables, schemas := make([]table, len(inputs)), make([]model.Schema, len(inputs))
		err := forEach(ctx, len(inputs), func(i int) (err error) {
			tables[i], err = decode.tableOf(ctx, inputs[i])
			schemas[i] = tables[i].schema
			return inputs[i].wrap(err)
		})
		if err != nil {
			return dataset{}, err
		}
		d, err := j.unite(inputs, schemas)
		if err != nil || j.depth != everyRow {
			return d, err
		}
		return j.load(ctx, tables, d.Schema(), j.limit)
	}
}

// filesAtOnce bounds how many files of a source are open together.
const filesAtOnce = 8

// forEach calls do for 0 to n-1, several at once, and stops starting calls
// after a failure. It returns the first error in order, not in time.
func forEach(ctx context.Context, n int, do func(i int) error) error {
	errs := make([]error, n)
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(filesAtOnce)
	for i := 0; i < n && running.Err() == nil; i++ {
		group.Go(func() error { errs[i] = do(i); return errs[i] })
	}
	_ = group.Wait() // errs has it
	return cmp.Or(append(errs, ctx.Err())...)
}
