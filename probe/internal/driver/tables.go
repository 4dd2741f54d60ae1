package driver

import (
	"context"

	"driftline/model"
)

// A SchemaLister is a [Lister] for which one schema costs much less than all.
type SchemaLister interface {
	TablesIn(ctx context.Context, schema string) ([]model.Table, error)
}

// TablesIn lists at least the tables of one schema, or with "" of all.
func TablesIn(ctx context.Context, lister Lister, schema string) ([]model.Table, error) {
	if bySchema, ok := lister.(SchemaLister); ok {
		return bySchema.TablesIn(ctx, schema)
	}
	return lister.Tables(ctx)
}
