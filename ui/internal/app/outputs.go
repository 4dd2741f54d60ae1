package app

import (
	"context"

	"driftline/catalog"
	"driftline/probe"
)

// WriteOutput writes a file that the user asked for, atomically, unless a source of the run reads that place.
func WriteOutput(ctx context.Context, path string, data []byte) error {
	if err := probe.CheckOutput(ctx, path); err != nil {
		return err
	}
	return catalog.SaveReport(path, data)
}
