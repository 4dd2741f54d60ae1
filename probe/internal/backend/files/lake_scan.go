package files

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"driftline/model"
	"driftline/model/redact"
	"driftline/probe/internal/backend/files/lake"
	"driftline/probe/internal/backend/files/store"
	"driftline/probe/internal/embedded"
)

// A lakeFile is a file of a table, whose footer has been read.
type lakeFile struct {
	lake.File
	parquet parquetFile
	// gone has the positions of the rows that are deleted, by any means.
	gone *roaring64.Bitmap
}

func (j *job) openLakeFiles(ctx context.Context, storage *lakeStorage, listed []lake.File) (_ []lakeFile, err error) {
	inputs := make([]input, len(listed))
	for i, file := range listed {
		if inputs[i], err = storage.input(ctx, file.Path); err != nil {
			return nil, err
		}
		if store.InCloud(file.Path) {
			inputs[i].sharedAs = fmt.Sprintf("%q %q", storage.origin, file.Path)
		}
	}
	if err := j.bringHere(ctx, inputs); errors.Is(err, fs.ErrNotExist) {
		return nil, redact.Errorf("a data file of the table is gone, as after a vacuum: %w", err)
	} else if err != nil {
		return nil, err
	}
	opened, err := j.openParquet(ctx, inputs)
	if err != nil {
		return nil, err
	}
	files := make([]lakeFile, len(listed))
	return files, forEach(ctx, len(files), func(i int) error {
		files[i] = lakeFile{listed[i], opened[i], roaring64.New()}
		return inputs[i].wrap(files[i].readDeleted())
	})
}

func (f lakeFile) readDeleted() error {
	if f.Deleted == nil {
		return nil
	}
	for position, err := range f.Deleted {
		if err != nil {
			return err
		} else if position >= uint64(f.parquet.rows) {
			return redact.Errorf("row %d is deleted, but the file has only %d", position, f.parquet.rows)
		}
		f.gone.Add(position)
	}
	return nil
}

// scanFields makes some of a table's fields visible, in every row of its files, deleted or not.
func (j *job) scanFields(ctx context.Context, fields []lake.Field, files []lakeFile) (dataset, error) {
	stored := make([]parquetFile, len(files))
	for i, file := range files {
		stored[i] = file.parquet
	}
	d, err := j.scanParquet(ctx, stored, func(file parquetFile, columns []embedded.Column) ([]string, error) {
		return projectFields(fields, file.fields, columns, 0)
	}, datasetOf(lake.Schema(fields)))
	if err != nil {
		return dataset{}, err
	}
	for i, field := range fields {
		constants, needed := make([]*string, len(files)), false
		for n, file := range files {
			if constant := file.Constants[field.Name]; constant != nil && findField(field, file.parquet.fields) < 0 {
				constants[n], needed = constant, true
			}
		}
		if column := &d.Columns[i]; needed {
			column.SQL = fmt.Sprintf("coalesce(%s, %s)", column.SQL, d.byFile(column.Type, constants))
		}
	}
	return d, nil
}

// scanLive is [job.scanFields] without the rows that are deleted.
func (j *job) scanLive(ctx context.Context, fields []lake.Field, files []lakeFile) (dataset, error) {
	d, err := j.scanFields(ctx, fields, files)
	if err != nil {
		return dataset{}, err
	}
	positions := func(yield func([]driver.Value, error) bool) {
		var start int64
		for _, file := range files {
			for gone := file.gone.Iterator(); gone.HasNext(); {
				if !yield([]driver.Value{start + int64(gone.Next())}, nil) {
					return
				}
			}
			start += file.parquet.rows
		}
	}
	deleted, err := j.engine.Load(ctx, model.Schema{{Type: model.Type{Kind: model.Int64}}}, positions, func(int64) {})
	if err == nil && deleted.Rows > 0 {
		d.From = fmt.Sprintf("(SELECT * FROM %s ANTI JOIN %s ON %s = %s)",
			d.From, deleted.From, d.position, deleted.Columns[0].SQL)
		d.counts = []int64{d.rows() - deleted.Rows}
	}
	return d, err
}
