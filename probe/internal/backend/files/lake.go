package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"driftline/model"
	"driftline/probe/internal/backend/files/delta"
	"driftline/probe/internal/backend/files/iceberg"
	"driftline/probe/internal/backend/files/lake"
	"driftline/probe/internal/backend/files/store"
	"driftline/probe/internal/driver"
)

// readLake reads a Delta Lake or Iceberg table by its path.
func (j *job) readLake(ctx context.Context, from store.Store, format model.Format) (dataset, error) {
	read, state := delta.Read, "version"
	if format == model.FormatIceberg {
		read, state = iceberg.Read, "snapshot_id"
	}
	o := options{format: format, values: j.source.Options}
	chosen, table := o.count(state, -1), input{Entry: store.Entry{Path: j.source.Paths[0]}}
	zone := partitionZone(&o)
	if err := o.err(); err != nil {
		return dataset{}, err
	}
	storage := storageAround(j.source.Connection, from)
	snapshot, err := read(ctx, storage, table.Path, chosen, j.depth == everyRow)
	switch {
	case errors.Is(err, delta.ErrNoTable), errors.Is(err, iceberg.ErrNoTable):
		return dataset{}, driver.Missing("%v at %s", err, table.name())
	case errors.Is(err, fs.ErrNotExist) && iceberg.IsMetadata(table.name()) && j.depth == exactSchema:
		return dataset{}, driver.Missing("%s does not exist", table.name())
	case err != nil:
		return dataset{}, table.wrap(err)
	}
	var guessed []string
	if format == model.FormatDelta {
		guessed = delta.PlacePartitionTimes(snapshot, zone)
	}
	d, err := j.readSnapshot(ctx, storage, snapshot)
	for _, column := range guessed {
		d.Notes = append(d.Notes, fmt.Sprintf("took the partitions of %q to be in UTC, as the log names no zone; "+
			"if their writer had another, set partition_time_zone", column))
	}
	return d, err
}

// partitionZone is nil unless the source names one.
func partitionZone(o *options) *time.Location {
	if o.format != model.FormatDelta || o.text("partition_time_zone") == "" {
		return nil
	}
	zone, err := time.LoadLocation(o.text("partition_time_zone"))
	if err != nil {
		o.fail("partition_time_zone", "the name of a zone, such as Europe/Paris")
	}
	return zone
}

func (j *job) readSnapshot(ctx context.Context, storage *lakeStorage, snapshot lake.Snapshot) (dataset, error) {
	if j.depth != everyRow || len(snapshot.Files) == 0 {
		return datasetOf(lake.Schema(snapshot.Fields)), nil
	}
	j.limit = unlimited // deleted rows are found by their place in whole files
	files, err := j.openLakeFiles(ctx, storage, snapshot.Files[:j.mostFiles(len(snapshot.Files))])
	if err != nil {
		return dataset{}, err
	}
	for _, deletes := range snapshot.Equalities {
		if err := j.deleteByKeys(ctx, storage, files, deletes); err != nil {
			return dataset{}, err
		}
	}
	d, err := j.scanLive(ctx, snapshot.Fields, files)
	if j.mayBeStored {
		d.Stored = storedLake{j, storage.origin, snapshot.Fields, files}
	}
	return d, err
}
