package probe

import (
	"context"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/rows"
)

// Peek returns the columns and up to limit of the first rows of a table, or of files. A server is
// asked with LIMIT, and a text file's types are those of these rows. Errors are as for [Prober.Compare].
func (p *Prober) Peek(ctx context.Context, source model.Source, limit int64) (model.Schema, [][]compare.Value, error) {
	return rows.Peek(ctx, source, limit, p.rowOptions(CompareOptions{}))
}

// Constraints returns the keys and other constraints of some tables of one database, in order. It reads no
// row, and its queries do not grow with the tables. It returns nil for an engine whose constraints
// driftline does not read. An error is a [*model.Fault].
func (p *Prober) Constraints(
	ctx context.Context, database model.Connection, tables []model.TableName,
) ([][]model.Constraint, error) {
	var request driver.StructureRequest
	for _, table := range tables {
		request.Sources = append(request.Sources, model.Source{Connection: database, Table: table})
	}
	constraints, err := withDeadline(ctx, p.timeout, func(ctx context.Context) (all [][]model.Constraint, _ error) {
		conn, err := p.open(ctx, database)
		if err != nil {
			return nil, err
		}
		defer conn.Close()
		if _, declares := conn.(driver.StructureReader); !declares {
			return nil, nil
		}
		for _, answer := range driver.ReadStructures(ctx, conn, request) {
			if answer.Err != nil {
				return nil, answer.Err
			}
			all = append(all, answer.Constraints)
		}
		return all, nil
	})
	if err != nil {
		return nil, driver.FaultOf(err, model.Source{Connection: database})
	}
	return constraints, nil
}
