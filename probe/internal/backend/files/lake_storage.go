package files

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"driftline/model"
	"driftline/probe/internal/backend/files/store"
	"driftline/probe/internal/driver/guard"

	"driftline/model/redact"
)

// mostLogBytes bounds a log or metadata file, which is read whole.
const mostLogBytes = 1 << 30

// lakeStorage is a [lake.Storage].
type lakeStorage struct {
	// storeOf returns the store of a path that the table names, or nil if the table may not lead there.
	storeOf func(path string) store.Store
	// origin is equal for two storages in which a path means the same file. It may hold secrets.
	origin string
}

// storageAround serves a table that is named by its path. One in a store never leads to this disk, or another store.
func storageAround(connection model.Connection, home store.Store) *lakeStorage {
	host, elsewhere := connection.Params["host"], store.Objects(connection.Params, nil)
	homeScheme, _, _ := strings.Cut(host, "://")
	return &lakeStorage{origin: connection.Key(), storeOf: func(path string) store.Store {
		switch scheme, _, isURL := strings.Cut(path, "://"); {
		case !isURL && host == "", isURL && strings.EqualFold(scheme, homeScheme), store.InOneCloud(path, host):
			return home
		case store.InCloud(path) && host == "":
			return elsewhere
		}
		return nil
	}}
}

// input finds a file that a table names.
func (s *lakeStorage) input(ctx context.Context, path string) (input, error) {
	in := input{Entry: store.Entry{Path: path}, store: s.storeOf(path)}
	if in.store == nil {
		return in, redact.Errorf("the table names %s, which is in another kind of store", in.name())
	}
	if !strings.Contains(path, "://") { // it may be outside the table's folder
		guard.Protect(ctx, model.Source{Connection: model.Connection{Engine: model.Files}, Paths: []string{path}})
	}
	return in, nil
}

func (s *lakeStorage) List(ctx context.Context, folder, after string) (names []string, _ error) {
	in, err := s.input(ctx, folder)
	if err != nil {
		return nil, err
	}
	entries, err := store.ListAfter(ctx, in.store, folder, "*", after)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		names = append(names, entry.Key)
	}
	return names, err
}

func (s *lakeStorage) Read(ctx context.Context, path string) ([]byte, error) {
	in, err := s.input(ctx, path)
	if err != nil {
		return nil, err
	}
	stream, err := in.stream(ctx)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	content, err := io.ReadAll(io.LimitReader(stream, mostLogBytes))
	if len(content) == mostLogBytes {
		err = redact.Errorf("the file is 1 GiB or more")
	}
	return content, in.wrap(err)
}

func (s *lakeStorage) ReadRange(ctx context.Context, path string, offset, length int64) ([]byte, error) {
	in, err := s.input(ctx, path)
	if err != nil {
		return nil, err
	}
	opened, err := in.open(ctx)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	if offset < 0 || length < 0 || length > opened.Size()-offset {
		return nil, in.wrap(redact.Errorf("the file is cut short"))
	}
	content, err := io.ReadAll(io.NewSectionReader(opened, offset, length))
	return content, in.wrap(err)
}

func (s *lakeStorage) ParquetJSON(ctx context.Context, path string, columns ...string) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		in, err := s.input(ctx, path)
		if err == nil {
			err = in.withParquet(ctx, func(reader *file.Reader, _ store.File) error {
				return eachBatchAsJSON(ctx, reader, columns, func(lines []byte) bool { return yield(lines, nil) })
			}, asThreeLevelLists)
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

func eachBatchAsJSON(ctx context.Context, reader *file.Reader, columns []string, visit func([]byte) bool) error {
	var leaves []int
	for i, all := 0, reader.MetaData().Schema; i < all.NumColumns(); i++ {
		if slices.ContainsFunc(columns, func(name string) bool {
			return strings.HasPrefix(all.Column(i).Path()+".", name+".")
		}) {
			leaves = append(leaves, i)
		}
	}
	if leaves == nil {
		return redact.Errorf("it has none of the columns %q", columns)
	}
	arrowReader, err := pqarrow.NewFileReader(reader, pqarrow.ArrowReadProperties{BatchSize: batchRows},
		memory.DefaultAllocator)
	if err != nil {
		return err
	}
	batches, err := arrowReader.GetRecordReader(ctx, leaves, nil)
	if err != nil {
		return err
	}
	defer batches.Release()
	var lines bytes.Buffer
	for batches.Next() {
		lines.Reset()
		if err := array.RecordToJSON(batches.RecordBatch(), &lines); err != nil || !visit(lines.Bytes()) {
			return err
		}
	}
	return batches.Err()
}
