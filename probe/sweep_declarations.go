package probe

import (
	"context"
	"errors"

	"driftline/model"
	"driftline/probe/internal/driver"
)

// answerAll reads what some requests ask of one connection, in a number of queries that does not grow with its tables.
func answerAll(ctx context.Context, conn driver.Conn, reqs []model.Request) []driver.Answer {
	var ofSchemas []model.Request
	for _, req := range reqs {
		if !req.AllTables {
			ofSchemas = append(ofSchemas, req)
		}
	}
	var schemas []driver.Answer
	if len(ofSchemas) > 0 {
		schemas = conn.Schemas(ctx, ofSchemas)
	}
	answers := make([]driver.Answer, len(reqs))
	var constrained driver.StructureRequest
	var places []int
	for i, req := range reqs {
		if req.AllTables {
			answers[i] = listTables(ctx, conn, req)
			continue
		}
		answers[i], schemas = schemas[0], schemas[1:]
		if req.Constraints && answers[i].Err == nil {
			constrained.Sources, places = append(constrained.Sources, req.Source), append(places, i)
		}
	}
	for i, structure := range driver.ReadStructures(ctx, conn, constrained) {
		answers[places[i]].Declarations, answers[places[i]].Err = structure.Declarations(), structure.Err
	}
	return answers
}

func listTables(ctx context.Context, conn driver.Conn, req model.Request) driver.Answer {
	lister, canList := conn.(driver.Lister)
	if !canList {
		return driver.Answer{Err: errors.New("this source has no tables to list")}
	}
	tables, err := driver.TablesIn(ctx, lister, req.InSchema)
	lines := model.Declarations{}
	for _, table := range tables {
		if table.IsUnder(req.InSchema) {
			lines = append(lines, table.Declaration())
		}
	}
	return driver.Answer{Declarations: lines, Err: err}
}
