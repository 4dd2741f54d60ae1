package probe

import (
	"context"
	"time"

	"driftline/model"
	"driftline/probe/internal/rows"
)

// Newest returns the greatest instant in a column of a source, or the zero time if it has none. A time with
// no zone is taken as UTC. It reads every row, so give a database a query. Errors are as for [Prober.Compare].
func (p *Prober) Newest(ctx context.Context, source model.Source, column string) (time.Time, error) {
	return rows.Newest(ctx, source, column, p.rowOptions(CompareOptions{}))
}
