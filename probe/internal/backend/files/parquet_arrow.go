package files

import (
	"context"
	"database/sql/driver"
	"math"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"driftline/model"
	"driftline/probe/internal/backend/arrowrows"
	"driftline/probe/internal/backend/files/store"
	"driftline/probe/internal/embedded"

	"driftline/model/redact"
)

const batchRows = 8192

func (f parquetFile) arrowRows(ctx context.Context) embedded.Rows {
	return func(yield func([]driver.Value, error) bool) {
		err := f.withParquet(ctx, func(reader *file.Reader, _ store.File) error {
			columns, err := pqarrow.NewFileReader(reader, pqarrow.ArrowReadProperties{BatchSize: batchRows},
				memory.DefaultAllocator)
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
		}, asThreeLevelLists, int96AsBytes)
		if err != nil {
			yield(nil, err)
		}
	}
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
			if err := f.withParquet(ctx, func(r *file.Reader, _ store.File) error {
				return facts.gather(r, leaf)
			}); err != nil {
				return f.wrap(err)
			}
			byPath[path] = facts
			if facts.hasNanos && facts.isFar {
				return f.wrap(redact.Errorf("the column %s has both nanoseconds and dates outside 1677 to 2262, "+
					"which no timestamp type holds together", path))
			}
		}
	}
	for i := range files {
		f, all := &files[i], []int96Facts(nil)
		for leaf, t := range f.int96 {
			facts := byPath[f.leaves.Column(leaf).Path()]
			all = append(all, facts)
			if facts.isFar {
				*t, f.int96InMicros = model.Type{
					Kind:     model.Timestamp,
					NotNull:  t.NotNull,
					Scale:    6,
					HasScale: true,
				}, true
			}
		}
		// DuckDB reads all of a file's INT96 columns in one unit.
		f.needsArrow = f.needsArrow || slices.ContainsFunc(all, func(c int96Facts) bool {
			return c.isVeryFar || c.hasNanos && f.int96InMicros
		})
	}
	return nil
}

func (facts *int96Facts) gather(reader *file.Reader, leaf int) error {
	values := make([]parquet.Int96, batchRows)
	levels := make([]int16, batchRows)
	repeats := make([]int16, batchRows)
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
					facts.isFar = true
					facts.isVeryFar = facts.isVeryFar || moment.Year() < 0 || moment.Year() > 99_999
				}
			}
		}
		if err := column.Err(); err != nil {
			return err
		}
	}
	return nil
}
