package duckdb

import (
	"context"
	"strings"

	"driftline/model"
	"driftline/probe/internal/driver/confine"
	"driftline/probe/internal/driver/guard"
	"driftline/probe/internal/embedded"
)

// confine keeps the file's views, and any query, to the folders that ctx allows.
func (s *session) confine(ctx context.Context) error {
	folders, confined := confine.Folders(ctx)
	if !confined {
		return nil
	}
	for i, folder := range folders {
		folders[i] = embedded.Literal(folder)
	}
	_, err := s.db.ExecContext(ctx,
		"SET allowed_directories = ["+strings.Join(folders, ", ")+"]; SET enable_external_access = false")
	return err
}

// protectViews keeps the run's outputs away from the files that the database's views read.
func (s *session) protectViews(ctx context.Context) error {
	var definition string
	return s.each(ctx, "SELECT sql FROM duckdb_views() WHERE NOT internal", []any{&definition}, func() {
		guard.Protect(ctx, model.Source{Connection: model.Connection{Engine: model.DuckDB}, Query: definition})
	})
}
