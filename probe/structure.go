package probe

import (
	"context"
	"slices"
	"sync"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/rows"
)

// Catalogs holds the structure of a migration's tables, for their comparisons to share.
type Catalogs rows.Catalogs

// ReadCatalogs reads the structure of every table that configs compare, in a fixed number of queries
// for each database. A table that it cannot read is left for its own comparison to try.
// The migration's pairs that are leftOut are not read, and only say where a foreign key should lead.
func (p *Prober) ReadCatalogs(ctx context.Context, configs []compare.Config, leftOut ...compare.Config) *Catalogs {
	type group struct {
		side       compare.Side
		connection string
	}
	tables := map[group][]model.Source{}
	for _, config := range configs {
		for side, source := range map[compare.Side]model.Source{compare.Source: config.Source, compare.Target: config.Target} {
			if len(source.Table) > 0 {
				key := group{side, source.Connection.Key()}
				tables[key] = append(tables[key], source)
			}
		}
	}
	catalogs := rows.NewCatalogs(slices.Concat(configs, leftOut))
	var readers sync.WaitGroup
	for key, sources := range tables {
		readers.Go(func() {
			_, _ = withDeadline(ctx, p.timeout, func(ctx context.Context) ([]driver.StructureAnswer, error) {
				conn, err := p.open(ctx, sources[0].Connection)
				if err != nil {
					return nil, err
				}
				defer conn.Close()
				return catalogs.Read(ctx, conn, key.side, sources...), nil
			})
		})
	}
	readers.Wait()
	return (*Catalogs)(catalogs)
}
