package files

import (
	"context"

	"driftline/model"
	"driftline/probe/internal/files/store"
)

// An input is one file of a source.
type input struct {
	store.Entry
	store    store.Store
	inFolder bool // found by naming its folder, not by its own name or a glob
}

// name is the file's path with no credential in it.
func (in input) name() string { return model.PublicPath(in.Path) }

func (in input) open(ctx context.Context) (store.File, error) { return in.store.Open(ctx, in.Path) }
