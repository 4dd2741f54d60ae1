package files

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"driftline/model"
	"driftline/probe/internal/backend/files/store"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/driver/guard"
)

// locate expands files, folders and globs into files, in order. A path that
// exists is never taken as a glob, and each path must find a file.
func locate(ctx context.Context, from store.Store, paths []string, globs bool) ([]input, error) {
	var inputs []input
	for _, path := range paths {
		found, err := locateOne(ctx, from, path, globs)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, driver.Missing("%s does not exist", model.PublicPath(path))
		} else if err != nil {
			return nil, err
		} else if len(found) == 0 {
			return nil, driver.Missing("no file matches %s", model.PublicPath(path))
		}
		inputs = append(inputs, found...)
	}
	return inputs, nil
}

func locateOne(ctx context.Context, from store.Store, path string, globs bool) ([]input, error) {
	entry, err := from.Stat(ctx, path)
	folder, glob := path, "**"
	switch {
	case err == nil && !entry.IsFolder:
		return []input{{Entry: entry, store: from}}, nil
	case err != nil && globs && isGlob(path):
		folder, glob = doublestar.SplitPattern(filepath.ToSlash(path))
	case err != nil:
		return nil, err
	}
	entries, err := from.List(ctx, folder, glob)
	if err == nil && entry.IsFolder {
		entries, err = liveFiles(ctx, from, path, entries)
	}
	var inputs []input
	for _, found := range entries {
		if !entry.IsFolder || !guard.IsBookkeeping(found.Key) {
			inputs = append(inputs, input{Entry: found, store: from, inFolder: entry.IsFolder})
		}
	}
	return inputs, err
}

func isGlob(path string) bool { return strings.ContainsAny(model.PublicPath(path), "*?[{") }
