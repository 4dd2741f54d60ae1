package files

import (
	"context"
	"fmt"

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

// blame puts the file's name before an error, if there is one.
func (in input) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", in.name(), err)
}
