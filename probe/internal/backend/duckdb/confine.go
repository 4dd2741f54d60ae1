package duckdb

import (
	"context"
	"strings"

	"driftline/probe/internal/driver/confine"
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
