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
	// A server that has none to offer only describes the table, and says that it is live.
	Snapshot(ctx context.Context, source model.Source) (digest.Snapshot, error)
}
