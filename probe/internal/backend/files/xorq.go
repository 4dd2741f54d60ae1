package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/apache/arrow-go/v18/parquet/file"

	"driftline/model"
	"driftline/probe/internal/backend/files/store"
	"driftline/probe/internal/backend/xorqread"
	"driftline/probe/internal/driver"
)

// xorqSchema reads a source as xorq would: only the first file of a list or glob.
func xorqSchema(ctx context.Context, from store.Store, req model.Request) (model.Schema, error) {
	first, err := xorqFirst(ctx, from, req.Source.Paths)
	switch {
	case err != nil:
		return nil, err
	case req.Source.Format == model.FormatParquet && first.IsFolder:
		return xorqParquetFolder(ctx, first)
	case req.Source.Format == model.FormatParquet:
		return xorqParquet(ctx, first)
	case first.IsFolder:
		return nil, &driver.Error{
			Class: "IsADirectoryError",
			Err:   fmt.Errorf("%s is a folder, and xorq reads no folder as CSV", first.name()),
		}
	}
	if recorded, ok := req.Source.Options["unless"]; ok { // xorq may have recorded it with no options
		if plain, err := xorqCSV(ctx, first, nil, nil); err == nil && plain.String() == recorded {
			return plain, nil
		}
	}
	return xorqCSV(ctx, first, req.Source.Options, req.Declared)
}

func xorqCSV(ctx context.Context, in input, options map[string]any, declared model.Schema) (model.Schema, error) {
	text, err := in.stream(ctx)
	if err != nil {
		return nil, in.wrap(err)
	}
	defer text.Close()
	schema, err := xorqread.CSV(text, options, declared)
	return schema, in.wrap(err)
}

// xorqFirst finds the first file or folder, once every path is known to find something.
func xorqFirst(ctx context.Context, from store.Store, paths []string) (first input, _ error) {
	for i, path := range paths {
		entry, err := from.Stat(ctx, path)
		found := []input{{Entry: entry, store: from}}
		switch isURL := strings.Contains(path, "://"); {
		case err != nil && isURL && !isGlob(path): // xorq never calls a URL missing
			return input{}, err
		case errors.Is(err, fs.ErrNotExist) || err != nil && isGlob(path):
			found, err = locate(ctx, from, []string{path}, true)
		}
		if missing, ok := errors.AsType[*driver.Error](err); ok && strings.Contains(path, "://") {
			return input{}, missing.Err
		} else if err != nil {
			return input{}, err
		}
		if i == 0 {
			first = found[0]
		}
	}
	return first, nil
}

func xorqParquetFolder(ctx context.Context, folder input) (model.Schema, error) {
	entries, err := folder.store.List(ctx, folder.Path, "**/*.parquet")
	if err != nil {
		return nil, err
	}
	merged := model.Schema{}
	for _, entry := range entries {
		if entry.Size == 0 || !isUnderPartitions(entry.Key) {
			continue
		}
		in := input{Entry: entry, store: folder.store}
		schema, err := xorqParquet(ctx, in)
		if err != nil {
			return nil, err
		}
		if merged, err = xorqread.Merge(merged, schema); err != nil {
			return nil, in.wrap(err)
		}
	}
	return merged, nil
}

// isUnderPartitions reports whether every folder in a key is named like k=v.
func isUnderPartitions(key string) bool {
	segments := strings.Split(key, "/")
	for _, folder := range segments[:len(segments)-1] {
		if !strings.Contains(folder, "=") {
			return false
		}
	}
	return true
}

func xorqParquet(ctx context.Context, in input) (schema model.Schema, _ error) {
	err := in.withParquet(ctx, func(reader *file.Reader, _ store.File) (err error) {
		schema, err = xorqread.Parquet(reader.MetaData())
		return err
	})
	return schema, in.wrap(err)
}
