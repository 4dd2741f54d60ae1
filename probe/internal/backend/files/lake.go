package files

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"

	"driftline/model"
	"driftline/probe/internal/backend/files/delta"
	"driftline/probe/internal/backend/files/iceberg"
	"driftline/probe/internal/backend/files/lake"
	"driftline/probe/internal/backend/files/store"
	probedriver "driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"

	"driftline/model/redact"
)

// readLake reads a Delta Lake or Iceberg table.
func (j *job) readLake(ctx context.Context, from store.Store, format model.Format) (dataset, error) {
	read, state := delta.Read, "version"
	if format == model.FormatIceberg {
		read, state = iceberg.Read, "snapshot_id"
	}
	o := options{format: format, values: j.source.Options}
	chosen, table := o.count(state, -1), input{Entry: store.Entry{Path: j.source.Paths[0]}}
	if err := o.err(); err != nil {
		return dataset{}, err
	}
	storage := &lakeStorage{connection: j.source.Connection, home: from}
	snapshot, err := read(ctx, storage, table.Path, chosen, j.depth == everyRow)
	switch {
	case errors.Is(err, delta.ErrNoTable), errors.Is(err, iceberg.ErrNoTable):
		return dataset{}, probedriver.Missing("%v at %s", err, table.name())
	case errors.Is(err, fs.ErrNotExist) && iceberg.IsMetadata(table.name()) && j.depth == exactSchema:
		return dataset{}, probedriver.Missing("%s does not exist", table.name())
	case err != nil:
		return dataset{}, table.wrap(err)
	case j.depth != everyRow || len(snapshot.Files) == 0:
		return datasetOf(lake.Schema(snapshot.Fields)), nil
	}
	j.limit = unlimited // deleted rows are found by their place in whole files
	snapshot.Files = snapshot.Files[:j.mostFiles(len(snapshot.Files))]
	inputs := make([]input, len(snapshot.Files))
	for i, file := range snapshot.Files {
		if inputs[i], err = storage.input(ctx, file.Path); err != nil {
			return dataset{}, err
		}
	}
	return j.scanLake(ctx, inputs, snapshot)
}

func (j *job) scanLake(ctx context.Context, inputs []input, snapshot lake.Snapshot) (dataset, error) {
	if err := j.bringHere(ctx, inputs); errors.Is(err, fs.ErrNotExist) {
		return dataset{}, redact.Errorf("a data file of the table is gone, as after a vacuum: %w", err)
	} else if err != nil {
		return dataset{}, err
	}
	files, err := j.openParquet(ctx, inputs)
	if err != nil {
		return dataset{}, err
	}
	d, err := j.scanParquet(ctx, files, func(file parquetFile, columns []embedded.Column) ([]string, error) {
		return projectFields(snapshot.Fields, file.fields, columns, 0)
	}, datasetOf(lake.Schema(snapshot.Fields)))
	if err != nil {
		return dataset{}, err
	}
	for i, field := range snapshot.Fields {
		constants, needed := make([]*string, len(files)), false
		for n, file := range files {
			if constant := snapshot.Files[n].Constants[field.Name]; constant != nil &&
				findField(field, file.fields) < 0 {
				constants[n], needed = constant, true
			}
		}
		column := &d.Columns[i]
		if needed {
			column.SQL = fmt.Sprintf("coalesce(%s, %s)", column.SQL, d.byFile(column.Type, constants))
		}
	}
	return d, j.dropDeleted(ctx, &d, inputs, snapshot.Files)
}

// dropDeleted leaves out the rows whose positions are deleted.
func (j *job) dropDeleted(ctx context.Context, d *dataset, inputs []input, files []lake.File) error {
	positions := func(yield func([]driver.Value, error) bool) {
		var start int64
		for i, file := range files {
			if file.Deleted != nil {
				for position, err := range file.Deleted {
					if err == nil && position >= uint64(d.counts[i]) {
						err = redact.Errorf("row %d is deleted, but the file has only %d", position, d.counts[i])
					}
					if !yield([]driver.Value{start + int64(position)}, inputs[i].wrap(err)) {
						return
					}
				}
			}
			start += d.counts[i]
		}
	}
	deleted, err := j.engine.Load(ctx, model.Schema{{Type: model.Type{Kind: model.Int64}}}, positions, func(int64) {})
	if err == nil && deleted.Rows > 0 {
		d.From = fmt.Sprintf("(SELECT * FROM %s ANTI JOIN %s ON %s = %s)",
			d.From, deleted.From, d.position, deleted.Columns[0].SQL)
		d.counts = []int64{d.rows() - deleted.Rows}
	}
	return err
}
