package driver

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"driftline/model"
)

// A StructureReader is a Conn to a database whose catalog declares constraints.
type StructureReader interface {
	// Structures answers for each table, in order, in a number of queries that does not grow with theirs.
	Structures(ctx context.Context, req StructureRequest) []StructureAnswer
}

// A StructureRequest asks what some tables on one connection declare.
type StructureRequest struct {
	Sources []model.Source
	// Counters also asks whether each sequence is behind, which reads the largest value of its column.
	Counters bool
}

// A StructureAnswer holds a table's structure, or why there is none.
type StructureAnswer struct {
	model.Structure
	Err error
}

// FailStructures gives the same error for every table of a request.
func FailStructures(req StructureRequest, err error) []StructureAnswer {
	answers := make([]StructureAnswer, len(req.Sources))
	for i := range answers {
		answers[i].Err = err
	}
	return answers
}

// ReadStructures answers for sources of any kind, on any back end. What a source cannot declare is
// Unread, and so is everything of one whose answer has an error. Files and queries cost nothing.
func ReadStructures(ctx context.Context, conn Conn, req StructureRequest) []StructureAnswer {
	tables := StructureRequest{Counters: req.Counters}
	for _, source := range req.Sources {
		if len(source.Table) > 0 {
			tables.Sources = append(tables.Sources, source)
		}
	}
	read := readTables(ctx, conn, tables)
	answers := make([]StructureAnswer, len(req.Sources))
	for i, source := range req.Sources {
		answer := &answers[i]
		if len(source.Table) > 0 {
			*answer, read = read[0], read[1:]
		}
		answer.Engine = source.Connection.Engine
		switch {
		case answer.Err != nil:
			answer.Unread = UnreadBecause("its catalog could not be read: " + source.Redact(answer.Err.Error()))
		case source.Query != "":
			answer.Unread = UnreadBecause("a query declares none")
		case len(source.Table) == 0:
			answer.Unread = UnreadBecause("a file declares none")
		case answer.Kind == model.View:
			answer.Unread = UnreadBecause("a view declares none")
		}
		sortConstraints(answer.Constraints)
	}
	return answers
}

// UnreadBecause gives one reason for every kind of constraint.
func UnreadBecause(reason string) map[model.ConstraintKind]string {
	unread := map[model.ConstraintKind]string{}
	for _, kind := range model.ConstraintKinds() {
		unread[kind] = reason
	}
	return unread
}

func readTables(ctx context.Context, conn Conn, req StructureRequest) []StructureAnswer {
	if len(req.Sources) == 0 {
		return nil
	}
	if reader, ok := conn.(StructureReader); ok {
		return reader.Structures(ctx, req)
	}
	requests := make([]model.Request, len(req.Sources))
	for i, source := range req.Sources {
		requests[i].Source = source
	}
	answers := make([]StructureAnswer, len(requests))
	for i, answer := range conn.Schemas(ctx, requests) {
		source := req.Sources[i]
		structure := model.Structure{
			Table: source.Table, Kind: answer.Kind, Schema: answer.Schema,
			Unread: UnreadBecause("driftline does not read them from " + string(source.Connection.Engine)),
		}
		if len(answer.PrimaryKey) > 0 {
			structure.Constraints = []model.Constraint{{Kind: model.PrimaryKey, Columns: answer.PrimaryKey}}
			delete(structure.Unread, model.PrimaryKey)
		}
		answers[i] = StructureAnswer{structure, answer.Err}
	}
	return answers
}

// sortConstraints gives an order that owes nothing to the catalog's.
func sortConstraints(constraints []model.Constraint) {
	kinds := model.ConstraintKinds()
	slices.SortStableFunc(constraints, func(a, b model.Constraint) int {
		if a.Kind != b.Kind {
			return slices.Index(kinds, a.Kind) - slices.Index(kinds, b.Kind)
		}
		return cmp.Or(strings.Compare(a.String(), b.String()), strings.Compare(a.Name, b.Name))
	})
}

// A StructureCache lets the tables of a migration share one reading of each catalog.
// It is safe for concurrent use. The zero value is empty.
type StructureCache struct {
	known sync.Map // from structureKey to StructureAnswer
}

type structureKey struct {
	connection, table string
	counters          bool
}

// Read is [ReadStructures], but asks conn only about the tables that it has not been told of.
// The answers are shared, and must not be changed.
func (c *StructureCache) Read(ctx context.Context, conn Conn, req StructureRequest) []StructureAnswer {
	keyOf := func(source model.Source) structureKey {
		return structureKey{source.Connection.Key(), source.Table.String(), req.Counters}
	}
	answers := make([]StructureAnswer, len(req.Sources))
	missing := StructureRequest{Counters: req.Counters}
	var places []int
	for i, source := range req.Sources {
		if answer, known := c.known.Load(keyOf(source)); known {
			answers[i] = answer.(StructureAnswer)
			continue
		}
		missing.Sources = append(missing.Sources, source)
		places = append(places, i)
	}
	for i, answer := range ReadStructures(ctx, conn, missing) {
		answers[places[i]] = answer
		if source := missing.Sources[i]; answer.Err == nil && len(source.Table) > 0 {
			c.known.Store(keyOf(source), answer)
		}
	}
	return answers
}
