package probe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"driftline/model"
	"driftline/probe/internal/backend/files"
	"driftline/probe/internal/backend/files/store"
)

// maxSmallFile bounds a file that is read whole, such as a loader's marker.
const maxSmallFile = 64 << 20

// A fileStore is where a files target keeps its tables. It is safe for concurrent use.
type fileStore struct{ store store.Store }

func openFileStore(ctx context.Context, connection model.Connection) (fileStore, error) {
	opened, err := store.For(ctx, connection)
	return fileStore{opened}, err
}

// list returns every file below folder, sorted by key. A missing folder holds none.
func (s fileStore) list(ctx context.Context, folder string) ([]store.Entry, error) {
	entries, err := s.store.List(ctx, folder, "**")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}

// readSmall reads a whole file.
func (s fileStore) readSmall(ctx context.Context, path string) ([]byte, error) {
	file, err := s.store.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if file.Size() > maxSmallFile {
		return nil, fmt.Errorf("%s is larger than %d MiB", model.PublicPath(path), maxSmallFile>>20)
	}
	return io.ReadAll(store.Reader(file))
}

// footer reads a Parquet file's columns, with Arrow's name for each type as Native.
func (s fileStore) footer(ctx context.Context, path string) (model.Schema, error) {
	return files.LoadedSchema(ctx, s.store, path)
}
