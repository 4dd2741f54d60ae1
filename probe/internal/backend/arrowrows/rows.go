package arrowrows

import (
	"context"
	"database/sql/driver"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"driftline/model"
	"driftline/probe/internal/embedded"
)

// Load streams a reader's records into a new table. It does not release the reader.
func Load(
	ctx context.Context, engine *embedded.Engine, reader array.RecordReader, progress func(rows int64),
) (embedded.Relation, error) {
	schema := Schema(reader.Schema())
	return engine.Load(ctx, schema, Rows(reader, schema), progress)
}

// Batches is the part of [array.RecordReader] that [Rows] needs.
type Batches interface {
	Next() bool
	RecordBatch() arrow.RecordBatch
	Err() error
}

// Rows streams the rows of batches whose [Schema] is schema.
func Rows(batches Batches, schema model.Schema) embedded.Rows {
	return func(yield func([]driver.Value, error) bool) {
		c := cursor{batches: batches, schema: schema, row: make([]driver.Value, len(schema))}
		for {
			ok, err := c.next()
			if !ok && err == nil || !yield(c.row, err) || err != nil {
				return
			}
		}
	}
}

type cursor struct {
	batches  Batches
	schema   model.Schema
	columns  []getter
	at, size int
	row      []driver.Value
}

func (c *cursor) next() (ok bool, err error) {
	defer Recover(&err)
	for c.at == c.size {
		if !c.batches.Next() {
			return false, c.batches.Err()
		}
		batch := c.batches.RecordBatch()
		c.columns, c.at, c.size = c.columns[:0], 0, int(batch.NumRows())
		for i, column := range c.schema {
			c.columns = append(c.columns, getterOf(batch.Column(i), column.Type))
		}
	}
	for i, get := range c.columns {
		c.row[i] = get(c.at)
	}
	c.at++
	return true, nil
}
