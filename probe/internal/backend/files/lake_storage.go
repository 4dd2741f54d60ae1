package files

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"maps"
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
	connection model.Connection
	home       store.Store
	bucket     store.Store // for a table on this disk whose files are in S3
}

// input finds a file that a table names. A table in a store never leads to this disk.
func (s *lakeStorage) input(ctx context.Context, path string) (in input, err error) {
	in = input{Entry: store.Entry{Path: path}, store: s.home}
	home, _, _ := strings.Cut(s.connection.Params["host"], "://")
	scheme, _, isURL := strings.Cut(path, "://")
	switch {
	case !isURL && home == "":
		guard.Protect(ctx, model.Source{Connection: s.connection, Paths: []string{path}}) // it may be outside the folder
	case isURL && scheme == home, isURL && store.IsS3(scheme) && store.IsS3(home):
	case isURL && store.IsS3(scheme) && home == "":
		if s.bucket == nil {
			params := map[string]string{"host": "s3://"}
			maps.Copy(params, s.connection.Params)
			s.bucket, err = store.For(ctx, model.Connection{Engine: model.Files, Params: params})
		}
		in.store = s.bucket
	default:
		err = redact.Errorf("the table names %s, which is in another kind of store", in.name())
	}
	return in, err
}

func (s *lakeStorage) List(ctx context.Context, folder string) (names []string, _ error) {
	entries, err := s.home.List(ctx, folder, "*")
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
