package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/driver"
)

func (c *conn) Schemas(ctx context.Context, reqs []model.Request) []driver.Answer {
	sources := make([]model.Source, len(reqs))
	for i, req := range reqs {
		sources[i] = req.Source
	}
	var tables *catalog
	err := c.read(ctx, func(s *session) (err error) {
		tables, err = s.readCatalog(ctx, tableNames(sources...))
		return err
	})
	if err != nil {
		return driver.AnswerAll(len(reqs), err)
	}
	answers := make([]driver.Answer, len(reqs))
	for i, req := range reqs {
		if req.Source.Query == "" {
			r, err := tables.find(req.Source, req.Reading)
			answers[i] = sqldb.AnswerOf(r.typed(tables.types, req.Reading), err)
			continue
		}
		// An error ends a transaction, so each query has its own.
		answers[i].Err = c.read(ctx, func(s *session) error {
			r, types, err := s.describeQuery(ctx, req.Source.Query)
			if err == nil {
				answers[i].Schema = r.typed(types, req.Reading).Schema
			}
			return err
		})
	}
	return answers
}

func (c *conn) Tables(ctx context.Context) (tables []model.Table, err error) {
	err = c.read(ctx, func(s *session) error {
		all, err := s.readCatalog(ctx, nil)
		if err == nil {
			tables = all.list()
		}
		return err
	})
	return tables, err
}

// describeQuery finds a query's columns without running it.
func (s *session) describeQuery(ctx context.Context, query string) (relation, typeSet, error) {
	r, types, err := s.resultOf(ctx, query)
	if err == nil {
		err = types.describe(ctx, s)
	}
	return r, types, err
}

// resultOf is describeQuery, but leaves the types to be described.
func (s *session) resultOf(ctx context.Context, query string) (relation, typeSet, error) {
	// A read-only transaction still allows COPY TO a file or a program. A cursor allows only a SELECT.
	if _, err := s.db.PgConn().Prepare(ctx, "", "DECLARE driftline CURSOR FOR "+query, nil); err != nil {
		if answer, ok := errors.AsType[*pgconn.PgError](err); ok && (answer.Code == "42601" || answer.Code == "0A000") {
			err = fmt.Errorf("%w: %w", sqldb.ErrNotOneSelect, err)
		}
		return relation{}, nil, err
	}
	description, err := s.db.PgConn().Prepare(ctx, "", query, nil)
	if err != nil {
		return relation{}, nil, err
	}
	var r relation
	types := typeSet{}
	for _, field := range description.Fields {
		ref := typeRef{field.DataTypeOID, field.TypeModifier}
		r.Schema = append(r.Schema, model.Column{Name: field.Name})
		r.types = append(r.types, ref)
		types[ref] = nil
	}
	r.Schema = r.Schema.WithDistinctNames()
	return r, types, nil
}
