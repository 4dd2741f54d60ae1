package files

import (
	"context"
	"strings"

	"driftline/model"
	"driftline/model/redact"
	"driftline/probe/internal/backend/files/store"
)

// An input is one file of a source.
type input struct {
	store.Entry
	store    store.Store
	copy     string // where DuckDB can read it, once that is asked for
	inFolder bool   // found by naming its folder, not by its own name or a glob
	// sharedAs names a file that is never rewritten, so that two snapshots of a lake fetch it once.
	sharedAs string
}

// name is the file's path with no credential in it.
func (in input) name() string { return model.PublicPath(in.Path) }

func (in input) open(ctx context.Context) (store.File, error) {
	if in.copy != "" {
		return store.Disk{}.Open(ctx, in.copy)
	}
	return in.store.Open(ctx, in.Path)
}

// bringHere copies files from a store to the engine's folder, so that each crosses the network once.
func (j *job) bringHere(ctx context.Context, inputs []input) error {
	if j.peek > 0 { // it reads only the start of each, where that lies
		return nil
	}
	return forEach(ctx, len(inputs), func(i int) (err error) {
		in := &inputs[i]
		if path, ok := j.copies.Load(in.Path); ok {
			in.copy = path.(string)
			return nil
		}
		fetch := func(scratch string) (string, error) { return in.store.LocalPath(ctx, in.Path, scratch) }
		if in.sharedAs != "" {
			in.copy, err = j.engine.CopyOf(in.sharedAs, fetch)
			return err
		}
		if in.copy, err = fetch(j.engine.TempPath("")); err == nil {
			j.copies.Store(in.Path, in.copy)
		}
		return err
	})
}

// wrap puts the file's name before an error, if there is one.
func (in input) wrap(err error) error {
	if err == nil || strings.Contains(err.Error(), in.name()+":") {
		return err
	}
	return redact.Errorf("%s: %w", in.name(), err)
}
