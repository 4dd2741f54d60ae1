package files

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"driftline/model"
	"driftline/probe/internal/arrowrows"
	"driftline/probe/internal/files/store"
	"driftline/probe/internal/local"
)

const batchRows = 8192

// withParquet opens a file for Arrow's reader, which may panic on a damaged one.
func (in input) withParquet(ctx context.Context, use func(*file.Reader, store.File) error) (err error) {
	opened, err := in.seekable(ctx)
	if err != nil {
		return err
	}
	defer opened.Close()
	defer arrowrows.Recover(&err)
	reader, err := file.NewParquetReader(store.Reader(opened), streamingPages())
	if err != nil {
		return fmt.Errorf("not a whole Parquet file: %w", err)
	}
	return use(reader, opened)
}

func streamingPages() file.ReadOption {
	properties := parquet.NewReaderProperties(memory.DefaultAllocator)
	properties.BufferedStreamEnabled = true
	return file.WithReadProps(properties)
}

func (f parquetFile) arrowRows(ctx context.Context) local.Rows {
	return func(yield func([]driver.Value, error) bool) {
		err := f.withParquet(ctx, func(reader *file.Reader, opened store.File) error {
			reader, err := withInt96AsBytes(ctx, reader, opened)
			if err != nil {
				return err
			}
			columns, err := pqarrow.NewFileReader(reader, pqarrow.ArrowReadProperties{BatchSize: batchRows}, memory.DefaultAllocator)
			if err != nil {
				return err
			}
			batches, err := columns.GetRecordReader(ctx, nil, nil)
			if err != nil {
				return err
			}
			defer batches.Release()
			arrowrows.Rows(batches, f.schema)(yield)
			return nil
		})
		if err != nil {
			yield(nil, err)
		}
	}
}

// withInt96AsBytes reopens a file with INT96 declared as twelve plain bytes,
// which are stored alike. Arrow would wrap far dates around.
func withInt96AsBytes(ctx context.Context, reader *file.Reader, opened store.File) (*file.Reader, error) {
	footer, found := reader.MetaData(), false
	for _, element := range footer.FileMetaData.Schema {
		if element.Type != nil && parquet.Type(*element.Type) == parquet.Types.Int96 {
			*(*parquet.Type)(element.Type), element.TypeLength, found = parquet.Types.FixedLenByteArray, new(int32(parquet.Int96SizeBytes)), true
		}
	}
	if !found {
		return reader, nil
	}
	for _, group := range footer.RowGroups {
		for _, chunk := range group.Columns {
			if physical := (*parquet.Type)(&chunk.MetaData.Type); *physical == parquet.Types.Int96 {
				*physical, chunk.MetaData.Statistics = parquet.Types.FixedLenByteArray, nil
			}
		}
	}
	footer.FileMetaData.KeyValueMetadata = nil // Arrow's own schema would undo the change
	encoded, err := footer.Serialize(ctx)
	if err != nil {
		return nil, err
	}
	if footer, err = metadata.NewFileMetaData(encoded, nil); err != nil {
		return nil, err
	}
	return file.NewParquetReader(store.Reader(opened), streamingPages(), file.WithMetadata(footer))
}

// int96Facts say which unit can hold the values of an INT96 column.
type int96Facts struct{ hasNanos, isFar, isVeryFar bool }

// fitInt96 gives each INT96 column nanoseconds, or microseconds if some value,
// such as 9999-12-31, is beyond their range in any file.
func fitInt96(ctx context.Context, files []parquetFile) error {
	byPath := map[string]int96Facts{}
	for _, f := range files {
		for leaf := range f.int96 {
			path := f.leaves.Column(leaf).Path()
			facts := byPath[path]
			if err := f.withParquet(ctx, func(r *file.Reader, _ store.File) error { return facts.gather(r, leaf) }); err != nil {
				return f.blame(err)
			}
			if byPath[path] = facts; facts.hasNanos && facts.isFar {
				return f.blame(errors.New("the column " + path + " has both nanoseconds and dates outside 1677 to 2262, which no timestamp type holds together"))
			}
		}
	}
	for i := range files {
		f, all := &files[i], []int96Facts(nil)
		for leaf, t := range f.int96 {
			facts := byPath[f.leaves.Column(leaf).Path()]
			if all = append(all, facts); facts.isFar {
				*t, f.int96InMicros = model.Type{Kind: model.Timestamp, NotNull: t.NotNull, Scale: 6, HasScale: true}, true
			}
		}
		// DuckDB reads all of a file's INT96 columns in one unit.
		f.needsArrow = f.needsArrow || slices.ContainsFunc(all, func(c int96Facts) bool { return c.isVeryFar || c.hasNanos && f.int96InMicros })
	}
	return nil
}

func (facts *int96Facts) gather(reader *file.Reader, leaf int) error {
	values, levels, repeats := make([]parquet.Int96, batchRows), make([]int16, batchRows), make([]int16, batchRows)
	earliest, latest := time.Unix(0, -math.MaxInt64+1), time.Unix(0, math.MaxInt64-1)
	for group := range reader.NumRowGroups() {
		column, err := reader.RowGroup(group).Column(leaf)
		if err != nil {
			return err
		}
		for column.HasNext() {
			_, n, err := column.(*file.Int96ColumnChunkReader).ReadBatch(batchRows, values, levels, repeats)
			if err != nil {
				return err
			}
			for i := range values[:n] {
				moment := arrowrows.Int96(values[i][:])
				facts.hasNanos = facts.hasNanos || moment.Nanosecond()%1000 != 0
				if moment.Before(earliest) || moment.After(latest) {
					facts.isFar, facts.isVeryFar = true, facts.isVeryFar || moment.Year() < 0 || moment.Year() > 99_999
				}
			}
		}
		if err := column.Err(); err != nil {
			return err
		}
	}
	return nil
}
