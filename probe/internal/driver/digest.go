package driver

import (
	"context"

	"driftline/model"
	"driftline/probe/internal/rows/digest"
)

// A Digester is a Conn to a server that can digest a table's rows.
type Digester interface {
	RowSource
	// Snapshot starts a transaction, which has the Conn to itself until it is closed.
	Snapshot(ctx context.Context, source model.Source) (digest.Snapshot, error)
}
